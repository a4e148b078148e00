# yaml-language-server: $schema=../../schema/spec.json
# How often does the caravan cross the desert? Its numbers are nested constants, so each job
# compiles a private copy of game/ for each setting.
# Needs Node and `tsc` on the PATH: `npm install --global typescript`.
name: typescript

command:
  prepare: [tsc]
  run: [node, dist/bot.js]
  dir: game
  seed: {file: src/bot.ts, at: FIRST_SEED}
  batch: 200                      # the bot plays 200 seeds, from FIRST_SEED on
  knobs:
    water: {file: src/balance.ts, at: CARAVAN.supplies.water}
    storm_chance: {file: src/balance.ts, at: HAZARDS.storm.chance}
    losses: {file: src/balance.ts, at: HAZARDS.*.waterLost, scale: true}

seeds:
  A: {from: 1, count: 200}

grid:
  water: [40, 50, 60]

show:
  - median(days)

gates:
  - {name: Most arrive, check: rate(arrived) between 55% and 85%}

accept: any
