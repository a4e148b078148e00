# Which setting ends one-shot deaths at level 1, and where does the old level table jump?
# For the trend lines themselves: sweepgate fit experiments/data/zombie-levels.csv --x level
name: zombies
model: zombies

set: {difficulty: survival}

seeds:
  A: {from: 20000, count: 200}
  B: {from: 20200, count: 200}

arms:
  # Level 1. The `option` cells that fail are the multipliers that still kill in one hit.
  old: {set: {scaling: stepped, survival_damage_mult: 4}}
  option: {grid: {survival_damage_mult: [1.5, 2, 2.5, 3, 4]}}

  # Levels on either side of each row of the table: a sawtooth against a smooth line.
  stepped:
    set: {scaling: stepped}
    grid: {level: [8, 9, 14, 15, 21, 22, 31, 32, 41, 42, 51, 52, 61, 62]}
  linear:
    grid: {level: [8, 9, 14, 15, 21, 22, 31, 32, 41, 42, 51, 52, 61, 62]}
  stepped_51: {set: {scaling: stepped, level: 51}}
  linear_51: {set: {level: 51}}

show:
  - rate(one_shot)
  - mean(hits_to_kill)
  - mean(xp)

gates:
  - name: the old scheme kills many in one hit
    check: rate(one_shot) > 25%
    arms: [old]
  - name: one-shot deaths end
    check: rate(one_shot) < 2%
    arms: [option]
  - name: the table jumps at level 52
    check: mean(hits_to_kill) > 1.5 * stepped_51
    arms: [stepped]
    where: level == 52
  - name: the lines do not
    check: mean(hits_to_kill) within 5% of linear_51
    arms: [linear]
    where: level == 52

accept: {all: [old, stepped, linear], any: [option]}
