# Does generation stay near its target? Does dynamic difficulty narrow the gap between weak and
# strong players? Does skipping threats cost more than it saves?
name: dungeon
model: dungeon

seeds:
  A: {from: 20000, count: 200}
  B: {from: 20200, count: 200}

arms:
  weak: {set: {profile: weak}}
  middling: {}
  strong: {set: {profile: strong}}
  speedrunner: {set: {profile: speedrunner}}

  # The same players without dynamic difficulty. Look at how little skipping costs here.
  weak_fixed: {extends: weak, set: {dynamic: false}}
  middling_fixed: {extends: middling, set: {dynamic: false}}
  strong_fixed: {extends: strong, set: {dynamic: false}}
  speedrunner_fixed: {extends: speedrunner, set: {dynamic: false}}

  no_modifiers: {set: {modifiers: false}}

baseline: middling

show:
  - mean(floors_cleared)
  - mean(target_miss)
  - mean(uncleared_share)
  - ratio(minutes, floors_cleared)

gates:
  - name: floors stay within 5% of their target
    check: rate(worst_target_miss < 0.05) > 90%
    except: [no_modifiers]
  - name: modifiers halve the miss
    check: mean(target_miss) > 2 * middling
    arms: [no_modifiers]

  # The gap narrows from both ends, and does not close.
  - name: weak players get further
    check: mean(floors_cleared) > weak_fixed
    arms: [weak]
  - name: strong players are held back
    check: mean(floors_cleared) < strong_fixed
    arms: [strong]
  - name: skill still pays
    check: mean(floors_cleared) > weak
    arms: [strong]

  - name: skipping saves time
    check: ratio(minutes, floors_cleared) < middling
    arms: [speedrunner]
  - name: skipping ends the run sooner
    check: mean(floors_cleared) < middling
    arms: [speedrunner]
