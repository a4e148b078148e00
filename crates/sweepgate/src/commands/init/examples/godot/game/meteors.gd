# Meteors: steer a ship along the bottom of the screen until the storm has passed.
extends Reference

const WIDTH = 320.0
const HEIGHT = 240.0
const TICK_S = 0.05
const STORM_S = 60.0
const SHIP_RADIUS = 10.0
const GRACE_S = 1.0

# The knobs.
var meteors_per_s = 3.0
var ship_speed = 120.0
var shields = 3

var ship_x = WIDTH / 2
var meteors = []
var ticks = 0
var hits = 0

var _safe_until_s = 0.0
var _sky = RandomNumberGenerator.new()


class Meteor:
	var position = Vector2()
	var velocity = Vector2()
	var radius = 0.0


func _init(run_seed):
	# Neighbouring seeds start Godot 3's generator on similar numbers, so they are spread first.
	_sky.seed = ("sky %d" % run_seed).md5_text().hash()


func time_s():
	return ticks * TICK_S


func is_won():
	return hits < shields and time_s() >= STORM_S


func is_over():
	return hits >= shields or is_won()


# `steering` runs from -1, full left, to 1.
func step(steering):
	ticks += 1
	ship_x = clamp(ship_x + steering * ship_speed * TICK_S, 0, WIDTH)
	# The storm doubles in strength from its start to its end.
	if _sky.randf() < meteors_per_s * (1 + time_s() / STORM_S) * TICK_S:
		meteors.append(_new_meteor())
	var falling = []
	for meteor in meteors:
		meteor.position += meteor.velocity * TICK_S
		if meteor.position.distance_to(Vector2(ship_x, HEIGHT)) < meteor.radius + SHIP_RADIUS:
			_take_hit()
		elif meteor.position.y < HEIGHT + meteor.radius:
			falling.append(meteor)
	meteors = falling


func _new_meteor():
	var meteor = Meteor.new()
	meteor.position = Vector2(_sky.randf_range(0, WIDTH), 0)
	meteor.velocity = Vector2(_sky.randf_range(-20, 20), _sky.randf_range(100, 200))
	meteor.radius = _sky.randf_range(6, 16)
	return meteor


func _take_hit():
	if time_s() >= _safe_until_s:
		hits += 1
		_safe_until_s = time_s() + GRACE_S
