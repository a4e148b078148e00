# Does the gentler mode pay less? A run here is a whole career, from an empty save to a complete shop.
# Normal's runs are longer and its field is thinner, so it pays about the same a run but less a minute.
# To find the multiplier at which both pay the same a minute:
#   sweepgate solve experiments/economy.yaml --arm normal --knob gold_mult_normal --between 1 2.5 --target 'ratio(gold, minutes) = hard'
model: career

seeds:
  A: {from: 10000, count: 12, step: 1000}
  B: {from: 30000, count: 12, step: 1000}

arms:
  hard: {set: {difficulty: hard}}
  normal: {set: {difficulty: normal}}

baseline: hard

show:
  - ratio(gold, minutes)
  - ratio(gold, runs)
  - mean(runs_to_half_shop)
  - mean(runs)
  - mean(hours)

gates:
  - name: Normal pays half to three quarters of Hard's gold a minute
    check: ratio(gold, minutes) between 0.5 * hard and 0.75 * hard
    arms: [normal]
  - name: a run pays about the same in both modes
    check: ratio(gold, runs) within 30% of hard
    arms: [normal]
  - name: the shop takes 12 to 25 runs
    check: mean(runs) between 12 and 25
