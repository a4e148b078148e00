# A build that works on one map only. Lightning jumps from wet enemies, and only the woods have a
# ford. Look for the storms going to zero on the glade, and the lightning build's wins with them.
model: towers

seeds:
  A: {from: 1000, count: 60}
  B: {from: 2000, count: 60}

arms:
  lightning_woods: {set: {strategy: lightning, map: woods}}
  lightning_glade: {set: {strategy: lightning, map: glade}}
  balanced_woods: {set: {strategy: balanced, map: woods}}
  balanced_glade: {set: {strategy: balanced, map: glade}}

baseline: lightning_woods

show:
  - rate(won)
  - mean(waves_cleared)
  - mean(storms)

gates:
  - name: lightning wins in the woods, and a mixed build anywhere
    check: rate(won) >= 90%
    except: [lightning_glade]
  - name: lightning fails on the glade
    check: rate(won) < 10%
    arms: [lightning_glade]
  - name: no water, no storms
    check: max(storms) <= 0
    arms: [lightning_glade, balanced_glade]
