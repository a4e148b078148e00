# yaml-language-server: $schema=../schema/career.json
# How does gold a minute follow the gold multiplier? economy.ipynb joins these careers to those of
# experiments/economy.yaml, so the seeds must be the same.
model: career

set: {difficulty: normal}

seeds:
  A: {from: 10000, count: 12, step: 1000}
  B: {from: 30000, count: 12, step: 1000}

grid:
  gold_mult_normal: [1.25, 1.5, 1.75, 2]

show:
  - ratio(gold, minutes)
