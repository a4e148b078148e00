# -simSeed N -simSet "a=1,b=2" -logFile -
# Prints prose, and refuses to start while another copy has the project open.
mkdir project.lock || { echo 'Multiple instances cannot open the same project.'; exit 1; }
a=0 b=0
while [ $# -gt 0 ]; do
  case $1 in
    -simSeed) seed=$2 ;;
    -simSet) for pair in $(echo "$2" | tr , ' '); do
      case $pair in a=*) a=${pair#*=} ;; b=*) b=${pair#*=} ;; esac
    done ;;
  esac
  shift
done
echo 'Refreshing native plugins'
sleep 0.05
echo "The colony lasted $((seed + a * b)) days, with $((seed * 2)) settlers."
rmdir project.lock
