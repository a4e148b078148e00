# Held out. Three of eight knobs matter; the band lies near the top of the highest bumps.
model: hartmann
seeds:
  A: {from: 0, count: 60}
  B: {from: 60, count: 60}
gates:
  - check: median(score) between 2.8 and 3.5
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
