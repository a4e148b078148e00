#!/usr/bin/env bash
# Checks the three ways to get sweepgate without working in its checkout: `cargo install` from a git
# URL (of HEAD), `cargo install` from packaged crates, and a user's crate on the library.
#
#   scripts/check-install.sh [CARGO_INSTALL_FLAGS...]     such as --debug, for a quicker build
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
cache=${CARGO_TARGET_DIR:-$root/target}/install
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$cache"
# Only dependencies may be reused: Cargo would take an earlier build of our crates, which have the
# same names and versions, for this one.
rm -rf "$cache"/{git,packaged}/*/.fingerprint/{sweepgate,duel}*

works_in_an_empty_folder() {
  mkdir "$1/empty"
  (cd "$1/empty" && ../bin/sweepgate init --example normal && ../bin/sweepgate run normal.yaml >report.txt)
  grep '^ACCEPTED' "$1/empty/report.txt"
}

echo "== From a git URL"
git clone --quiet --bare "$root" "$scratch/sweepgate.git" 2>/dev/null
cargo install --locked --git "file://$scratch/sweepgate.git" --rev "$(git rev-parse HEAD)" \
  --root "$scratch/git" --target-dir "$cache/git" "$@" sweepgate
works_in_an_empty_folder "$scratch/git"

echo "== From packaged crates"
# A folder of vendored crates, with ours added, stands in for a registry.
registry=$cache/registry
cargo package --quiet --workspace --locked --no-verify --allow-dirty --target-dir "$scratch/package"
rm -rf "$registry"/sweepgate*
cargo vendor --quiet --locked --versioned-dirs "$registry" >/dev/null
for crate in "$scratch"/package/package/*.crate; do
  tar -xzf "$crate" -C "$registry"
  printf '{"files": {}, "package": "%s"}' "$(sha256sum "$crate" | cut -d' ' -f1)" \
    >"$registry/$(basename "$crate" .crate)/.cargo-checksum.json"
done
(cd "$scratch" && cargo install --locked --root "$scratch/packaged" --target-dir "$cache/packaged" \
  --config 'source.crates-io.replace-with="packaged"' --config "source.packaged.directory='$registry'" \
  "$@" sweepgate)
works_in_an_empty_folder "$scratch/packaged"

echo "== As a library"
cp Cargo.lock examples/duel/ # so that it gets the versions that were tested
cargo update --quiet --workspace --manifest-path examples/duel/Cargo.toml
cargo install --locked --path examples/duel --root "$scratch/duel" --target-dir "$cache/git" "$@"
"$scratch/duel/bin/duel" run examples/duel/duel.yaml --out "$scratch/duel/results" >"$scratch/duel/report.txt"
grep '^ACCEPTED' "$scratch/duel/report.txt"
