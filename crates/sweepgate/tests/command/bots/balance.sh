# --seed= --rounds= --weapons=a,b
# Prints `BALANCE {json}`, nested. A time of -1 means never.
for argument; do
  case $argument in
    --seed=*) seed=${argument#*=} ;;
    --rounds=*) rounds=${argument#*=} ;;
    --weapons=*) weapons=${argument#*=} ;;
  esac
done
first_kill=$((seed * 2))
[ "$seed" -gt 3 ] && first_kill=-1
echo '{"event": "boot", "fps": 60}'
echo 'ERROR: 2 resources still in use' >&2
printf 'BALANCE {"player": {"first_kill_s": %s}, "waves": [{"dps": %s}], "weapons": "%s"}\n' \
  "$first_kill" $((seed * rounds)) "$weapons"
