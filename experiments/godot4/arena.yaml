# yaml-language-server: $schema=../../schema/spec.json
# Is the arena a contest? The game and its bot, in game/, take no options and know nothing of
# sweepgate: the knobs and the seed are written into a private copy of their files.
# Needs Godot 4 on the PATH, as `godot`.
name: godot4

command:
  run: [godot, --headless, -s, tools/bot.gd]
  dir: game
  seed: {file: tools/bot.gd, at: FIRST_SEED}
  batch: 100                      # the bot plays 100 seeds, from FIRST_SEED on
  timeout: 60s
  knobs:
    boss_hp: {file: data/enemies.json, at: boss.hp}
    enemy_damage: {file: data/enemies.json, at: "*.damage", scale: true}
    sword_damage: {file: items/sword.tres, at: damage}
    potions: {file: rules.gd, at: POTIONS}

seeds:
  A: {from: 1, count: 200}
  B: {from: 201, count: 200}

grid:
  boss_hp: [60, 90, 120]

show:
  - mean(turns)

gates:
  - {name: A contest, check: rate(won) between 40% and 70%}

accept: any
