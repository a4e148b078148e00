# Every hero must score 45% to 55% against the field. Each has a knob for its attack.
model: roster-20
seeds:
  A: {from: 0, count: 50}
  B: {from: 50, count: 50}
grid: {p1: {from: 0, to: 19, step: 1}, p2: {from: 0, to: 19, step: 1}}
where: p1 != p2
versus: {sides: [p1, p2], score: won}
gates:
  - {check: mean(score) between 45% and 55%, by: player}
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
