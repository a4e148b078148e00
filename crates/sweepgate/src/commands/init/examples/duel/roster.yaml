# Is any hero too strong, is any matchup hopeless, and does it pay to strike first?
name: duel
command:
  run: [python3, game.py, --seed, "{seed}", --runs, "{count}", "{knobs}"]
  batch: 500
  knobs:
    p1: knight
    p2: knight
    knight_hp: {default: 60, integer: true}
    rogue_hp: {default: 55, integer: true}
    mage_hp: {default: 55, integer: true}
    berserker_hp: {default: 60, integer: true}
    armour: {default: 2, integer: true}
    rage: {default: 8, integer: true}
    second_shield: {default: 0, integer: true}
seeds:
  A: {from: 0, count: 500}
  B: {from: 500, count: 500}
grid:
  p1: [knight, rogue, mage, berserker]
  p2: [knight, rogue, mage, berserker]
versus: {sides: [p1, p2], score: winner == 1}
gates:
  - {name: no hero is too strong or too weak, check: mean(score) between 45% and 55%, by: player}
  - {name: no matchup is hopeless, check: mean(score) > 30%, by: [player, rival]}
  - {name: striking first is no edge, check: mean(score where first) between 47% and 53%}
tune:
  knobs:
    knight_hp: {from: 40, to: 80}
    rogue_hp: {from: 40, to: 80}
    mage_hp: {from: 40, to: 80}
    berserker_hp: {from: 40, to: 80}
    armour: {from: 0, to: 3}
    rage: {from: 0, to: 10}
    second_shield: {from: 0, to: 12}
