# yaml-language-server: $schema=../schema/spec.json
# Does telegraphing the first boss's attacks help new players? The runs come from a spreadsheet.
# The data is synthetic: data/make_playtest.py made it up, and nobody played.
#
# Each tester tried one build, so there is no seed column and the comparison is unpaired.
data:
  file: data/synthetic-playtest.csv
  arm_column: build

metrics:
  beat_boss: {expr: ending == "won"}
  time_s: {unit: s, cap: 900}       # the column `Time (s)`; sessions end after 15 minutes

baseline: old
show:
  - rate(beat_boss)
  - rate(would_play_again)
  - median(time_s)

gates:
  - {name: most testers win, check: rate(beat_boss) > 60%, arms: [telegraphed]}
  - {name: more than before, check: rate(beat_boss) > old, arms: [telegraphed]}
