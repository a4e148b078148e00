# Four of twelve knobs matter, two of them only together, and two gates pull apart.
model: trade
seeds:
  A: {from: 0, count: 40}
  B: {from: 40, count: 40}
gates:
  - check: mean(score) between 24 and 28
  - check: mean(price) <= 22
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
    i: {from: 0, to: 1}
    j: {from: 0, to: 1}
    k: {from: 0, to: 1}
    l: {from: 0, to: 1}
