#!/usr/bin/env bash
# Installs the wheel for this machine from DIR into a new environment, and plays a built-in experiment
# and an outside game with it, away from the checkout. Then does the same with ARCHIVE.
#
#   scripts/release/check.sh DIR ARCHIVE
set -euo pipefail
wheels=$(cd "${1:?usage: check.sh DIR ARCHIVE}" && pwd)
archive=$(cd "$(dirname "${2:?usage: check.sh DIR ARCHIVE}")" && pwd)/$(basename "$2")
game=$(cd "$(dirname "$0")/../../experiments/python" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

has_licences() {
  for name in MIT APACHE; do test -s "$1/LICENSE-$name"; done
  for owner in polars 'Bitstream Vera'; do grep -q "$owner" "$1/LICENSE-THIRD-PARTY"; done
}

plays() (
  cd "$(mktemp -d "$scratch/game.XXXXXX")"
  "$1" init --example normal >/dev/null
  cp "$game"/duel.{py,yaml} .
  for spec in normal duel; do
    "$1" run $spec.yaml >report.txt
    grep '^ACCEPTED' report.txt
  done
)

echo "== From a wheel"
python3 -m venv venv
programs=$scratch/venv/bin
[[ -d $programs ]] || programs=$scratch/venv/Scripts
"$programs/python" -m pip install --quiet --disable-pip-version-check --no-index --find-links "$wheels" sweepgate
has_licences "$(find venv -path '*/sweepgate-*.dist-info/licenses')"
plays "$programs/sweepgate"

echo "== From an archive"
case $archive in
*.zip) python3 -m zipfile --extract "$archive" . ;;
*) tar -xf "$archive" ;;
esac
has_licences sweepgate-*
plays "$(echo "$scratch"/sweepgate-*)/sweepgate"
