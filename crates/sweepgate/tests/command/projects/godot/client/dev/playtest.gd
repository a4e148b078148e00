extends Node

const WAVE_HEALTH = 130


func _ready() -> void:
	for word in OS.get_cmdline_user_args():
		if word.begins_with("--seed="):
			Dice.rng.seed = int(word.trim_prefix("--seed="))
	var tower: Tower = load("res://towers/archer.tres")
	var left := WAVE_HEALTH
	for shot in 20:
		left -= Dice.rng.randi_range(1, tower.damage)
	var file := FileAccess.open("user://playtest.json", FileAccess.WRITE)
	file.store_line(JSON.stringify({"won": left <= 0, "left": left}))
	file.close()
	get_tree().quit()
