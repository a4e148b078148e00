# A yes or no whose chance peaks inside the ranges of three of six knobs.
model: hill
seeds:
  A: {from: 0, count: 100}
  B: {from: 100, count: 100}
gates:
  - check: rate(won) between 55% and 88%
tune:
  budget: 4000
  knobs:
    a: {from: 0, to: 1}
    b: {from: 0, to: 1}
    c: {from: 0, to: 1}
    d: {from: 0, to: 1}
    e: {from: 0, to: 1}
    f: {from: 0, to: 1}
