# Thirty levels must follow a curve. They share five knobs.
model: hazard-curve
seeds:
  A: {from: 0, count: 400}
  B: {from: 400, count: 400}
grid: {p1: {from: 0, to: 29, step: 1}}
across: p1
targets:
  goal: {p1: {0: 85%, 29: 45%}}
gates:
  - rate(won) within 10% of goal
tune:
  knobs:
    x0: {from: 0.5, to: 2}
    x1: {from: 0.5, to: 2}
    x2: {from: 0.5, to: 2}
    x3: {from: 0.5, to: 2}
    x4: {from: 0.5, to: 2}
