# Which knobs matter? Four of them are crossed, over steps that the study took from its starting
# values. Look for the two biomass knobs at the top of the ranking, and for XP as noise at the bottom.
# A ranking holds for these ranges only.
model: survival

set:
  shot_dmg_mult: 0.7
  charger_dmg_mult: 0.75
  charger_telegraph_mult: 1.33
  hit_grace_mult: 1.5

seeds:
  A: {from: 5000, count: 40}
  B: {from: 5040, count: 40}

grid:
  biomass_start_frac: [0.15, 0.3, 0.5]
  biomass_ramp_s: [120, 360, 600]
  max_hp_mult: [1.25, 1.5]
  xp_mult: [1.5, 2]

show:
  - median(survival_s)
  - rate(boss_seen)
