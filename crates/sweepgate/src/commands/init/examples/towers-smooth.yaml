# A difficulty setting that a designer can steer. One linked knob sends more enemies, makes them
# tougher and has them pay less. Look for a curve that passes through every level on its way
# down, where towers-cliff.yaml has one step.
# To check that it hides no cliff, and to find the setting that is won half the time:
#   sweepgate cliff experiments/towers-smooth.yaml --knob hardness --between 0 0.5 --stat 'mean(waves_cleared)'
#   sweepgate solve experiments/towers-smooth.yaml --knob hardness --between 0 0.5 --target 'rate(won) = 50%'
model: towers

linked:
  hardness:
    enemy_count: 1 + hardness
    enemy_health: 1 + hardness
    essence: 1 - hardness / 2

seeds:
  A: {from: 1000, count: 60}
  B: {from: 2000, count: 60}

metrics:
  waves_cleared: {range: [0, 30]}

grid:
  hardness: {from: 0, to: 0.5, step: 0.05}

show:
  - mean(waves_cleared)
  - rate(won)

targets:
  plan: {hardness: {0: 30, 0.1: 30, 0.5: 9}}

gates:
  - {name: the game follows the plan, check: mean(waves_cleared) within 5 of plan}
  - {name: no step is a wall, check: mean(waves_cleared) never falls by 30%, along: hardness}
