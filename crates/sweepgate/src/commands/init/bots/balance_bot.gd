# Plays the game without a person, for sweepgate.
# With `-- --seed=N` it plays one game. Without, it plays one for each line of its input
# (`serve: true`, which needs Godot 4.4).
extends SceneTree


# Plays one game from a fresh state. Each field of the result becomes a metric.
#
# Use load("res://...") here, and not preload or class names: autoloads do not exist yet when this
# script is compiled. Reach one with root.get_node("Name"), and reset it for each game. To play a
# scene, add it to root, `await process_frame` until it ends, and pass --fixed-fps 60 to Godot.
func play(run_seed: int, knobs: Dictionary) -> Dictionary:
	seed(run_seed)
	# A stand-in. Replace it: load your game, start a new one, and choose moves until it ends.
	var hero := 20
	var enemy := int(knobs.get("enemy_hp", 20))
	var turns := 0
	while hero > 0 and enemy > 0:
		enemy -= randi_range(1, 6)
		hero -= randi_range(1, 6)
		turns += 1
	return {"won": hero > 0, "turns": turns}


func _initialize() -> void:
	# Autoloads are ready from the first frame on.
	await process_frame
	var options := {}
	for word in OS.get_cmdline_user_args():
		var value := word.substr(word.find("=") + 1)
		var json := JSON.new()
		options[word.get_slice("=", 0).trim_prefix("--")] = json.data if json.parse(value) == OK else value
	if options.has("seed"):
		await report(int(options["seed"]), options)
	else:
		var line := OS.read_string_from_stdin()
		while line != "":
			var request: Dictionary = JSON.parse_string(line)
			await report(int(request["seed"]), request["knobs"])
			line = OS.read_string_from_stdin()
	quit()


func report(run_seed: int, knobs: Dictionary) -> void:
	@warning_ignore("redundant_await")
	var row: Dictionary = await play(run_seed, knobs)
	row["seed"] = run_seed
	print("RESULT ", JSON.stringify(row))
