# --seed0= --runs= --out=
# Prints a table for people, and writes its rows to a file whose default path all jobs share.
out=rows.jsonl
for argument; do
  case $argument in
    --seed0=*) first=${argument#*=} ;;
    --runs=*) runs=${argument#*=} ;;
    --out=*) out=${argument#*=} ;;
  esac
done
echo '| seed | depth |'
: > "$out"
seed=$first
while [ "$seed" -lt $((first + runs)) ]; do
  echo "| $seed | $((seed * 3)) |"
  echo "{\"depth\": $((seed * 3))}" >> "$out"
  seed=$((seed + 1))
done
