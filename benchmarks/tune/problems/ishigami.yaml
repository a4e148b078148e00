# Held out. Three of six knobs matter, in waves, and a run says only yes or no.
model: ishigami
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
