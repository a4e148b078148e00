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

grid:
  hardness: {from: 0, to: 0.5, step: 0.05}

show:
  - mean(waves_cleared)
  - rate(won)

gates:
  - name: the usual game is won
    check: rate(won) >= 90%
    where: hardness == 0
  - name: a harder one is won about half the time
    check: rate(won) between 20% and 80%
    where: hardness == 0.2
  - name: a harder one still ends midway
    check: mean(waves_cleared) between 15 and 23
    where: hardness == 0.3
  - name: the hardest ends early
    check: mean(waves_cleared) < 13
    where: hardness == 0.5
