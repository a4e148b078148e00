# The start and ranges of experiments/tune-normal.yaml, with four bands around one setting's stats.
model: survival
seeds:
  A: {from: 0, count: 200}
  B: {from: 200, count: 200}
set:
  biomass_start_frac: 0.5
  biomass_ramp_s: 120
  shot_dmg_mult: 0.7
  charger_dmg_mult: 0.75
  charger_telegraph_mult: 1.33
  hit_grace_mult: 1.5
gates:
  - rate(boss_seen) between 50% and 80%
  - mean(gold) between 151 and 183
  - rate(death_cause == "charger") between 28% and 58%
  - rate(death_cause == "shooter") between 3% and 23%
tune:
  knobs:
    biomass_start_frac: {from: 0.1, to: 0.5}
    biomass_ramp_s: {from: 120, to: 600}
    shot_dmg_mult: {from: 0.4, to: 0.7}
    charger_dmg_mult: {from: 0.4, to: 0.75}
    charger_telegraph_mult: {from: 1.33, to: 2.2}
    hit_grace_mult: {from: 1.5, to: 2.2}
