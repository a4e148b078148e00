# Which cards are broken, and where do runs end?
name: deck
command:
  run: [python3, game.py, --seed, "{seed}", --runs, "{count}", "{knobs}"]
  batch: 1000
seeds:
  A: {from: 0, count: 2000}
  B: {from: 2000, count: 2000}
items:
  cards: {taken: picked, offered: offered, outcome: won, ban: banned}
show: [rate(won), "dropoff(floor, not won)", share(death_cause), mean(hp.*)]
gates:
  - {name: the tower is a contest, check: rate(won) between 30% and 60%}
  - {name: every card gets played, check: rate(item in picked) > 5%, by: offered}
  - {name: no card kills its player, check: rate(not won and death_cause == "frenzy") < 2%}
