# How many potions make the ogre a fair fight? The game is duel.py.
name: python

command:
  run: [python3, duel.py, --seed, "{seed}", "{knobs}"]

seeds:
  A: {from: 0, count: 30}
  B: {from: 30, count: 30}

grid:
  potions: [0, 1, 3]

show:
  - rate(won)
  - median(rounds)

gates:
  - {name: a stocked knight mostly wins, check: rate(won) > 50%, where: potions == 3}
