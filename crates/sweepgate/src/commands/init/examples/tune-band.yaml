# tune-normal.yaml with an upper gate: Normal may not be a walkover either. A band has to be cleared
# at both ends, so the blocks are larger. Run it with `sweepgate tune`.
model: survival

seeds:
  A: {from: 5000, count: 80}
  B: {from: 5080, count: 80}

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
  - {name: most meet the boss but not all, check: rate(boss_seen) between 55% and 90%}

tune:
  arm: n1
  budget: 1500
  knobs:
    biomass_start_frac: {from: 0.1, to: 0.5}
    biomass_ramp_s: {from: 120, to: 600}
    shot_dmg_mult: {from: 0.4, to: 0.7}
    charger_dmg_mult: {from: 0.4, to: 0.75}
    charger_telegraph_mult: {from: 1.33, to: 2.2}
    hit_grace_mult: {from: 1.5, to: 2.2}
