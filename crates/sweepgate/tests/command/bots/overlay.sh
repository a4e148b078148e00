# --seed0= --runs= --mobs=overlay.json --out=
# Writes one JSON document with its rows under `runs`. Seed 13 is an error, and still exits 0.
for argument; do
  case $argument in
    --seed0=*) first=${argument#*=} ;;
    --runs=*) runs=${argument#*=} ;;
    --mobs=*) hp=$(sed 's/.*"slime":{"hp":\([0-9]*\).*/\1/' "${argument#*=}") ;;
    --out=*) out=${argument#*=} ;;
  esac
done
echo 'Engine v4.3 - https://example.com'
{
  printf '{\n  "version": 2,\n  "runs": ['
  seed=$first
  while [ "$seed" -lt $((first + runs)) ]; do
    outcome=win
    [ "$seed" = 13 ] && outcome=error
    [ "$seed" = "$first" ] || printf ,
    printf '\n    {\n      "seed": %s.0,\n      "outcome": "%s",\n      "turns": %s\n    }' \
      "$seed" "$outcome" $((seed + hp))
    seed=$((seed + 1))
  done
  printf '\n  ]\n}\n'
} > "$out"
