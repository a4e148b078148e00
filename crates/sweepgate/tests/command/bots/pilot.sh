# --seed= --pilot=
# Prints `RESULT k=v k=v` after TRACE lines with the same keys, and ignores unknown arguments.
skill=1
for argument; do
  case $argument in
    --seed=*) seed=${argument#*=} ;;
    --pilot=ace) skill=10 ;;
  esac
done
echo "TRACE time=1s won=False"
echo "TRACE time=2s won=False"
printf '\033[32mRESULT\033[0m time=%s.5s won=True accuracy=45%%\n' $((seed * skill))
