extends SceneTree
## The Godot 4 example's bot, playing a game for each line of its input.


func _initialize() -> void:
	var arena_script: GDScript = load("res://arena.gd")
	var line := OS.read_string_from_stdin()
	while line != "":
		var game_seed := int(JSON.parse_string(line).seed)
		var arena = arena_script.new(game_seed)
		while not arena.is_over():
			if arena.hp < 25 and arena.potions > 0:
				arena.drink()
			else:
				arena.attack()
		print(JSON.stringify({"seed": game_seed, "won": arena.hp > 0, "turns": arena.turns}))
		line = OS.read_string_from_stdin()
	quit()
