model: coin
seeds:
  A: {from: 0, count: 30}
  B: {from: 1000, count: 30, step: 7, run: finalists}
arms:
  fair: {}
  bent: {grid: {p: [0.1, 0.9]}}
metrics:
  value: {cap: 0.9, unit: s}
  low: {expr: value < 0.25}
baseline: fair
show: [rate(win), median(value), rate(low)]
gates: [{check: rate(win) > fair, arms: bent}]
accept: any
