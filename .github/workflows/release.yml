# Builds the wheels and archives, and tries each on its own system. A tag also drafts a release.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions: {contents: read}
defaults:
  run: {shell: bash}

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {target: x86_64-unknown-linux-musl, runner: ubuntu-latest}
          - {target: aarch64-unknown-linux-musl, runner: ubuntu-latest}
          - {target: x86_64-pc-windows-gnullvm, runner: ubuntu-latest}
          - {target: aarch64-apple-darwin, runner: macos-latest}
          - {target: x86_64-apple-darwin, runner: macos-latest}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with: {python-version: "3.13"}
      - run: rustup default 1.95
      - run: python3 -m pip install --requirement scripts/release/requirements.txt
      - run: python3 scripts/release/build.py "$TARGET"
      - uses: actions/upload-artifact@v7
        with: {name: "${{ matrix.target }}", path: dist, if-no-files-found: error}

  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - {target: x86_64-unknown-linux-musl, runner: ubuntu-latest}
          - {target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm}
          - {target: x86_64-pc-windows-gnullvm, runner: windows-latest}
          - {target: aarch64-apple-darwin, runner: macos-latest}
          - {target: x86_64-apple-darwin, runner: macos-15-intel}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with: {python-version: "3.13"}
      - uses: actions/download-artifact@v8
        with: {name: "${{ matrix.target }}", path: dist}
      - run: scripts/release/check.sh dist dist/sweepgate-*-"$TARGET".*

  draft:
    needs: try
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions: {contents: write}
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v8
        with: {path: dist, merge-multiple: true}
      - run: sha256sum -- * > ../SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/* SHA256SUMS
