# Which settings make Normal gentle enough for a new player? These are the 18 arms of the Dark Cosmos
# study, with its seeds and its gates. n1 is where the study began, and n20 is what it shipped.
# Hard must stay as it was: near an older build's median, and deaf to every knob of Normal.
model: survival

# The study's starting values. The game's defaults are the shipped ones.
set:
  difficulty: normal
  profile: median
  biomass_start_frac: 0.5
  biomass_ramp_s: 120
  shot_dmg_mult: 0.7
  charger_dmg_mult: 0.75
  charger_telegraph_mult: 1.33
  hit_grace_mult: 1.5

seeds:
  A: {from: 5000, count: 40}
  B: {from: 5040, count: 40, run: finalists}

arms:
  hard: {set: {difficulty: hard}}
  # Hard again, with every knob of Normal moved.
  identity:
    extends: hard
    set:
      biomass_start_frac: 0.15
      biomass_ramp_s: 600
      shot_dmg_mult: 0.5
      charger_dmg_mult: 0.5
      charger_telegraph_mult: 2
      hit_grace_mult: 2
      xp_mult: 2
      xp_boost_levels: 12
      boss_hp_mult: 0.5
      boss_dmg_mult: 0.5
      max_hp_mult: 2
      gold_mult_normal: 2
  n1: {}
  n2: {set: {biomass_start_frac: 0.35, biomass_ramp_s: 240}}
  n3: {set: {max_hp_mult: 1.5, hit_grace_mult: 2}}
  n4: {set: {xp_mult: 2, xp_boost_levels: 12}}
  n5: {set: {biomass_ramp_s: 240, max_hp_mult: 1.5}}
  n6: {extends: n5, set: {biomass_start_frac: 0.3, charger_dmg_mult: 0.5}}
  n7: {set: {biomass_ramp_s: 360, max_hp_mult: 2}}
  n8: {extends: n5, set: {biomass_start_frac: 0.3, shot_dmg_mult: 0.5}}
  n9: {set: {biomass_start_frac: 0.25, biomass_ramp_s: 360}}
  n10: {set: {biomass_start_frac: 0.15, biomass_ramp_s: 600}}
  n11: {extends: n9, set: {max_hp_mult: 1.75, hit_grace_mult: 2}}
  n12: {extends: n9, set: {xp_mult: 1}}
  n13: {set: {biomass_start_frac: 0.25, biomass_ramp_s: 600}}
  n14: {extends: n10, set: {max_hp_mult: 1.75, hit_grace_mult: 2}}
  n15: {set: {biomass_start_frac: 0.1, biomass_ramp_s: 600}}
  n16: {extends: n10, set: {shot_dmg_mult: 0.5, charger_dmg_mult: 0.5}}
  n19: {extends: n16, set: {biomass_start_frac: 0.1}}
  n20: {extends: n16, set: {hit_grace_mult: 2, charger_telegraph_mult: 2}}

baseline: n1

show:
  - median(survival_s)
  - rate(boss_seen)

gates:
  - name: new players last
    check: median(survival_s) >= 150
    except: [hard, identity]
  - name: most meet a boss
    check: rate(boss_seen) > 50%
    except: [hard, identity]
  - name: Hard is as it was
    check: median(survival_s) within 15 of 59.1
    arms: [hard]
  - name: Normal's knobs do not leak into Hard
    check: identical to hard
    arms: [identity]

accept: [hard, identity, n20]
