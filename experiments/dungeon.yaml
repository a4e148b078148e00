# yaml-language-server: $schema=../schema/dungeon.json
# Does generation stay near its target? Does dynamic difficulty narrow the gap between weak and
# strong players? Does skipping threats cost more than it saves?
name: dungeon
model: dungeon

seeds:
  A: {from: 20000, count: 200}
  B: {from: 20200, count: 200}

grid:
  profile: [weak, median, strong, speedrunner]

arms:
  dynamic: {}
  # The same players without dynamic difficulty. Look at how little skipping costs here.
  fixed: {set: {dynamic: false}}
  no_modifiers: {set: {modifiers: false}, grid: {profile: [median]}}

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
    check: mean(target_miss) > 2 * dynamic
    arms: [no_modifiers]

  # The gap narrows from both ends, and does not close.
  - {name: weak players get further, check: mean(floors_cleared) > fixed, where: profile == "weak"}
  - {name: strong ones are held back, check: mean(floors_cleared) < fixed, where: profile == "strong"}
  - name: skill still pays
    check: mean(floors_cleared) rises
    along: profile
    where: profile != "speedrunner"
    arms: [dynamic]

  - name: skipping saves time
    check: ratio(minutes, floors_cleared) falls
    along: profile
    where: &skipping profile == "median" or profile == "speedrunner"
    arms: [dynamic]
  - name: skipping ends the run sooner
    check: mean(floors_cleared) falls
    along: profile
    where: *skipping
    arms: [dynamic]
