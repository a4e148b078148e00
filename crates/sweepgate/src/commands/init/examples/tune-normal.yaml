# What is the least change that makes Normal pass? The Dark Cosmos study took 18 guesses and 840 runs.
# Run it with `sweepgate tune`. Under `sweepgate run`, n1 is judged as it stands, and fails.
model: survival

seeds:
  A: {from: 5000, count: 40}
  B: {from: 5040, count: 40}

arms:
  # The study's starting values.
  n1:
    set:
      biomass_start_frac: 0.5
      biomass_ramp_s: 120
      shot_dmg_mult: 0.7
      charger_dmg_mult: 0.75
      charger_telegraph_mult: 1.33
      hit_grace_mult: 1.5

gates:
  - {name: new players last, check: median(survival_s) >= 150}
  - {name: most meet the boss, check: rate(boss_seen) > 50%}

tune:
  arm: n1
  budget: 1000
  knobs:
    biomass_start_frac: {from: 0.1, to: 0.5}
    biomass_ramp_s: {from: 120, to: 600}
    shot_dmg_mult: {from: 0.4, to: 0.7}
    charger_dmg_mult: {from: 0.4, to: 0.75}
    charger_telegraph_mult: {from: 1.33, to: 2.2}
    hit_grace_mult: {from: 1.5, to: 2.2}
