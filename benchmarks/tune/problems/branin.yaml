# Held out. Two of six knobs matter; the band rings the three minima.
model: branin
seeds:
  A: {from: 0, count: 40}
  B: {from: 40, count: 40}
gates:
  - check: mean(score) between 2 and 9
tune:
  budget: 4000
  knobs:
    a: {from: 0, to: 1}
    b: {from: 0, to: 1}
    c: {from: 0, to: 1}
    d: {from: 0, to: 1}
    e: {from: 0, to: 1}
    f: {from: 0, to: 1}
