#!/usr/bin/env bash
# Lints the workspace and its tests for Windows and macOS, from any Unix. Nothing is linked or run.
#
#   rustup target add x86_64-pc-windows-msvc aarch64-apple-darwin
#   scripts/check-platforms.sh [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."
(($#)) || set -- x86_64-pc-windows-msvc aarch64-apple-darwin

# The C in dependencies would need each system's SDK, and a type check never reads it. So one
# stand-in is both compiler and archiver, and leaves empty libraries in a target folder of its own.
cache=${CARGO_TARGET_DIR:-$PWD/target}/platforms
mkdir -p "$cache"
cat >"$cache/no-c" <<'END'
#!/bin/sh
for word; do case $word in *.a) : >"${word#-out:}" ;; esac; done
END
chmod +x "$cache/no-c"

for target; do
  echo "== $target"
  env "CC_$target=$cache/no-c" "AR_$target=$cache/no-c" \
    cargo clippy --workspace --all-targets --locked --target "$target" --target-dir "$cache" -- -D warnings
done
