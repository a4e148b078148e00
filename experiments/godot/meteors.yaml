# yaml-language-server: $schema=../../schema/spec.json
# How dense a storm can a new player survive? The game and its bot are GDScript, in game/.
# Needs Godot 3 without a window: `apt install godot3-server`.
name: godot

command:
  run: [godot3-server, -s, bot.gd, "--seed={seed}", "--runs={count}", "{knobs}"]
  dir: game
  batch: 20                       # seeds per start of the engine
  timeout: 60s                    # for each start of the engine
  output: {prefix: "RESULT "}
  knobs:
    meteors_per_s: {default: 3, min: 0, max: 10}
    ship_speed: {default: 120, min: 0}
    shields: {default: 3, min: 1, integer: true}

seeds:
  A: {from: 0, count: 60}
  B: {from: 60, count: 60}

arms:
  easy: {set: {meteors_per_s: 2}}
  normal: {}
  hard: {set: {meteors_per_s: 5}}

metrics:
  survival_s: {unit: s, cap: 60}

baseline: normal

show:
  - rate(won)
  - mean(hits)

gates:
  - {name: Easy is won, check: rate(won) >= 80%, arms: [easy]}
  - {name: Normal is a contest, check: rate(won) between 40% and 80%, arms: [normal]}
  - {name: Hard is harder, check: rate(won) < normal - 20%, arms: [hard]}
