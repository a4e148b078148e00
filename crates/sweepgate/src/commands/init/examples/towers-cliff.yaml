# A 3% change that decides the game. Under flat armour nearly every run wins at 95% tower damage,
# and most die on wave 6 at 92%. Under percentage armour the same step does next to nothing.
# Look for the steep step in the flat arm, and for the level ground on each side of it.
# To narrow the step down:
#   sweepgate cliff experiments/towers-cliff.yaml --arm flat --knob tower_damage --between 0.8 1.1 --stat 'rate(won)'
model: towers

seeds:
  A: {from: 1000, count: 60}
  B: {from: 2000, count: 60}

arms:
  flat: {set: {armour_rule: flat}}
  percent: {set: {armour_rule: percent}}

grid:
  tower_damage: {from: 0.86, to: 1.01, step: 0.03}

metrics:
  died_on_wave_6: {expr: waves_cleared == 5}

show:
  - rate(won)
  - rate(died_on_wave_6)
  - mean(waves_cleared)

gates:
  - name: wins at 95% and above
    check: rate(won) >= 90%
    arms: [flat]
    where: tower_damage >= 0.95
  - name: dies on wave 6 at 92% and below
    check: rate(died_on_wave_6) >= 50%
    arms: [flat]
    where: tower_damage <= 0.92
  - name: percentage armour still wins at 92%
    check: rate(won) >= 90%
    arms: [percent]
    where: tower_damage >= 0.92
  - name: percentage armour has no wall at wave 6
    check: rate(died_on_wave_6) < 10%
    arms: [percent]
