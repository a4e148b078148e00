# Thirty levels must follow a curve. Each has a knob for its time limit.
model: time-limits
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
    x5: {from: 0.5, to: 2}
    x6: {from: 0.5, to: 2}
    x7: {from: 0.5, to: 2}
    x8: {from: 0.5, to: 2}
    x9: {from: 0.5, to: 2}
    x10: {from: 0.5, to: 2}
    x11: {from: 0.5, to: 2}
    x12: {from: 0.5, to: 2}
    x13: {from: 0.5, to: 2}
    x14: {from: 0.5, to: 2}
    x15: {from: 0.5, to: 2}
    x16: {from: 0.5, to: 2}
    x17: {from: 0.5, to: 2}
    x18: {from: 0.5, to: 2}
    x19: {from: 0.5, to: 2}
    x20: {from: 0.5, to: 2}
    x21: {from: 0.5, to: 2}
    x22: {from: 0.5, to: 2}
    x23: {from: 0.5, to: 2}
    x24: {from: 0.5, to: 2}
    x25: {from: 0.5, to: 2}
    x26: {from: 0.5, to: 2}
    x27: {from: 0.5, to: 2}
    x28: {from: 0.5, to: 2}
    x29: {from: 0.5, to: 2}
