# How much does skill matter? Three bots play both modes on the shipped values. There are no gates.
# On Normal, look at the distributions: a ship dies late in the first wave or lives into the second.
model: survival

seeds:
  A: {from: 5000, count: 200}

arms:
  hard: {set: {difficulty: hard}}
  normal: {set: {difficulty: normal}}

grid:
  profile: [weak, median, strong]

metrics:
  dead_before_30: {expr: survival_s < 30}
  alive_at_180: {expr: survival_s >= 180}

show:
  - median(survival_s)
  - rate(boss_seen)
  - rate(dead_before_30)
  - rate(alive_at_180)
