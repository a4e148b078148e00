# Does difficulty follow the planned curve, without a spike for any kind of player?
name: puzzle
command:
  run: [python3, game.py]
  serve: true
  knobs: {level: {integer: true}, bot: average, moves: {integer: true}, limits: ""}
seeds:
  A: {from: 0, count: 200}
  B: {from: 200, count: 200}
grid: {level: {from: 1, to: 30, step: 1}, bot: [novice, average, expert]}
across: [level, bot]
targets:
  goal: {level: {1: 90%, 10: 80%, 30: 50%}}
gates:
  - {name: levels follow the curve, check: rate(won) within 10% of goal, where: bot == "average"}
  - {name: no spike, check: rate(won) never falls by 20%, along: level}
  - {name: skill matters, check: rate(won) rises, along: bot, over: level}
