# -seed first:last
# Prints CSV among log lines, and never quits.
echo 'Starting up, please, wait'
echo 'seed,score,cause'
seed=${2%:*}
while [ "$seed" -le "${2#*:}" ]; do
  echo "Loading level, seed $seed"
  echo "$seed,$((seed * 10)),\"fell, hard\""
  seed=$((seed + 1))
done
exec sleep 600
