extends SceneTree
## Plays a few games and prints a line for each: godot --headless -s tools/bot.gd

const FIRST_SEED := 1
const GAMES := 100


# Autoloads exist only from here on, so a script that uses one cannot be preloaded above.
func _initialize() -> void:
	var arena_script: GDScript = load("res://arena.gd")
	for game_seed in range(FIRST_SEED, FIRST_SEED + GAMES):
		var arena = arena_script.new(game_seed)
		while not arena.is_over():
			if arena.hp < 25 and arena.potions > 0:
				arena.drink()
			else:
				arena.attack()
		print(JSON.stringify({"seed": game_seed, "won": arena.hp > 0, "turns": arena.turns}))
	quit()
