# Every hero must score 45% to 55% against the field. Each has a knob for its attack.
model: roster-5
seeds:
  A: {from: 0, count: 200}
  B: {from: 200, count: 200}
grid: {p1: {from: 0, to: 4, step: 1}, p2: {from: 0, to: 4, step: 1}}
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
