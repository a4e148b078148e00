# Where does a Difficulty.txt's curve jump or go backwards? Point `file` at your own.
name: encounters
model: encounters

set: {file: data/Difficulty.txt}

seeds:
  A: {from: 20000, count: 200}
  B: {from: 20200, count: 200}

arms:
  # Both sides of each milestone. Look for the jump at 20, and for `enemies` turning back at 100.
  scavenge:
    grid: {difficulty: [0, 19, 20, 40, 60, 80, 99, 100, 150, 199, 200, 250, 349]}
  # Its multiplier adds a jump at 200, which is day 20.
  defense:
    set: {battle: defense}
    grid: {difficulty: [0, 19, 20, 40, 60, 80, 99, 100, 150, 199, 200, 250, 349]}
  rescue:
    set: {battle: rescue}
    grid: {survivors: [3, 4, 6]}
  encounter: {set: {battle: encounter, difficulty: 99}}
  random_event: {set: {battle: random_event, day: 10}}

  # What the gates compare with.
  scavenge_19: {set: {difficulty: 19}}
  scavenge_99: {set: {difficulty: 99}}
  defense_199: {set: {battle: defense, difficulty: 199}}

show:
  - mean(enemies)
  - mean(total_value)
  - mean(groups)

gates:
  - name: the worth doubles at 20
    check: mean(total_value) > 2 * scavenge_19
    arms: [scavenge]
    where: difficulty == 20
  - name: fewer enemies come at 100
    check: mean(enemies) < scavenge_99
    arms: [scavenge]
    where: difficulty == 100
  - name: but they are worth more
    check: mean(total_value) > scavenge_99
    arms: [scavenge]
    where: difficulty >= 100
  - name: defense jumps at 200
    check: mean(total_value) > 1.25 * defense_199
    arms: [defense]
    where: difficulty == 200
