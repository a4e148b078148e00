extends RefCounted
## One hero fights each enemy in turn.

const SWORD := preload("res://items/sword.tres")

var hp: int = Rules.HERO_HP
var potions: int = Rules.POTIONS
var turns := 0
var enemies: Array
var rng := RandomNumberGenerator.new()


func _init(game_seed: int) -> void:
	rng.seed = game_seed
	enemies = JSON.parse_string(FileAccess.get_file_as_string("res://data/enemies.json")).values()


func is_over() -> bool:
	return hp <= 0 or enemies.is_empty()


func attack() -> void:
	var is_critical := rng.randf() < SWORD.crit_chance
	enemies[0].hp -= rng.randi_range(1, SWORD.damage) * (2 if is_critical else 1)
	_end_turn()


func drink() -> void:
	potions -= 1
	hp = mini(hp + Rules.POTION_HEALS, Rules.HERO_HP)
	_end_turn()


func _end_turn() -> void:
	turns += 1
	if enemies[0].hp <= 0:
		enemies.pop_front()
	else:
		hp -= rng.randi_range(0, int(enemies[0].damage))
