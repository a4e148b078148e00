# How much health may the troll have, if the knight is to win two fights in three?
model: duel

seeds:
  A: {from: 0, count: 500}
  B: {from: 500, count: 500, run: finalists}

grid:
  troll_hp: {from: 60, to: 120, step: 10}

show: [rate(won), median(rounds)]

gates:
  - rate(won) between 55% and 80%

accept: any
