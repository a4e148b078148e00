# yaml-language-server: $schema=../schema/towers.json
# Which build wins on every map? Lightning jumps from wet enemies, and only the woods have a
# ford. Look for the storms going to zero on the glade, and the lightning build's wins with them.
model: towers

seeds:
  A: {from: 1000, count: 60}
  B: {from: 2000, count: 60}

grid:
  strategy: [lightning, balanced]
  map: [woods, glade]
across: [map]

show:
  - rate(won)
  - mean(waves_cleared)
  - mean(storms)

gates:
  - {name: the build wins, check: rate(won) >= 90%}
  - {name: storms need water, check: max(storms) <= 0, where: map == "glade"}

accept: any
