# Plays Meteors without a window, and prints one line of JSON for each seed.
#
#   godot3-server -s bot.gd --seed=1 --runs=3 --shields=5
extends SceneTree

const Meteors = preload("res://meteors.gd")

# The bot decides as seldom, and looks as little ahead, as a new player.
const TICKS_PER_DECISION = 5
const FORESIGHT_S = 0.8


func _init():
	var options = _options()
	var first_seed = int(options.get("seed", 0))
	for run_seed in range(first_seed, first_seed + int(options.get("runs", 1))):
		print("RESULT ", to_json(_play(run_seed, options)))
	quit()


func _options():
	var options = {}
	for argument in OS.get_cmdline_args():
		var parts = argument.trim_prefix("--").split("=")
		if parts.size() == 2:
			options[parts[0]] = parts[1]
	return options


func _play(run_seed, options):
	var game = Meteors.new(run_seed)
	for knob in ["meteors_per_s", "ship_speed", "shields"]:
		if options.has(knob):
			game.set(knob, float(options[knob]))
	var steering = 0
	while not game.is_over():
		if game.ticks % TICKS_PER_DECISION == 0:
			steering = _safest_steering(game)
		game.step(steering)
	return {"seed": run_seed, "won": game.is_won(), "survival_s": game.time_s(), "hits": game.hits}


func _safest_steering(game):
	var best = 0
	var least_danger = INF
	for steering in [0, -1, 1]:
		var danger = _danger(game, steering)
		if danger < least_danger:
			best = steering
			least_danger = danger
	return best


func _danger(game, steering):
	# A corner leaves only one way out, so the middle is a little safer.
	var danger = abs(game.ship_x + 20 * steering - Meteors.WIDTH / 2) / 10000
	for meteor in game.meteors:
		var arrival_s = max(0, (Meteors.HEIGHT - meteor.position.y) / meteor.velocity.y)
		if arrival_s < FORESIGHT_S:
			var ship_x = clamp(game.ship_x + steering * game.ship_speed * arrival_s, 0, Meteors.WIDTH)
			var gap = abs(meteor.position.x + meteor.velocity.x * arrival_s - ship_x)
			danger += max(0, meteor.radius + 2 * Meteors.SHIP_RADIUS - gap) / (0.1 + arrival_s)
	return danger
