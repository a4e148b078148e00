# A first sweep: is a coin fair, and can a loaded one be told from it?
# For a game of your own, try `sweepgate init my-game.yaml -- PROGRAM ARGS...`.
model: coin # `sweepgate models coin` lists its knobs and metrics

# Every arm plays the same seeds. The second block shows whether the first was luck.
seeds:
  A: {from: 0, count: 400}
  B: {from: 400, count: 400}

# An arm is a named set of knob values.
arms:
  fair: {set: {p: 0.5}}
  loaded: {set: {p: 0.65}}

baseline: fair

# A gate is a check on a stat. Change a number, and run the spec again: no seed is played twice.
gates:
  - {name: the fair coin is fair, check: rate(win) between 40% and 60%, arms: [fair]}
  - {name: the loaded coin wins more, check: rate(win) > fair + 5%, arms: [loaded]}
