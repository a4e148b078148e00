# Four of eight knobs lengthen a skewed time.
model: slopes
seeds:
  A: {from: 0, count: 100}
  B: {from: 100, count: 100}
gates:
  - check: median(score) >= 200
  - check: rate(reached) between 55% and 85%
tune:
  budget: 4000
  knobs:
    a: {from: 0, to: 1}
    b: {from: 0, to: 1}
    c: {from: 0, to: 1}
    d: {from: 0, to: 1}
    e: {from: 0, to: 1}
    f: {from: 0, to: 1}
    g: {from: 0, to: 1}
    h: {from: 0, to: 1}
