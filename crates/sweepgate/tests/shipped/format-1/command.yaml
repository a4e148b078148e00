command:
  run: [sh, bot.sh, "{seed}", "{knob.map}"]
  inputs: [bot.sh]
seeds:
  A: {from: 0, count: 10}
grid:
  map: [forêt, "a b,c"]
show: [mean(score), rate(won), rate(end == "fell"), mean(bonus)]
