# yaml-language-server: $schema=../schema/towers.json
# A harsher setting that is easier. With towers at 92%, most runs die on wave 6. Add 60% more
# enemies and hardly any do: the extra kills pay for a storm oak just before the brutes come.
# Look for a response that falls, rises and falls again.
model: towers

set: {tower_damage: 0.92}

seeds:
  A: {from: 1000, count: 60}
  B: {from: 2000, count: 60}

grid:
  enemy_count: [0.6, 0.8, 1, 1.2, 1.4, 1.6, 2, 2.5, 3]

metrics:
  died_on_wave_6: {expr: waves_cleared == 5}

show:
  - mean(waves_cleared)
  - rate(died_on_wave_6)
  - rate(won)

gates:
  - name: up to the usual number, more enemies are harder
    check: mean(waves_cleared) falls
    along: enemy_count
    where: enemy_count <= 1
  - name: then they pay for themselves
    check: mean(waves_cleared) rises
    along: enemy_count
    where: enemy_count >= 1.2 and enemy_count <= 1.6
  - name: until they outgrow what they pay for
    check: mean(waves_cleared) falls
    along: enemy_count
    where: enemy_count >= 2
