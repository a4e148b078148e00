set positional-arguments

# List the recipes
default:
    @just --list --unsorted

# Run a sweep, such as `just sweep experiments/normal.yaml`
sweep spec *flags:
    @cargo run --release --bin sweepgate -- run "$@"

# Run any sweepgate command, such as `just sweepgate models`
sweepgate *args:
    @cargo run --release --bin sweepgate -- "$@"

# Run the tests
test:
    cargo test --workspace

# Measure the speed targets, or some of them, such as `just bench again`
bench *rows:
    cargo build --release --bin sweepgate --example bare_loop
    python3 benchmarks/speed/bench.py "$@"

# Build wheels and archives in dist/, for Linux and Windows or for the targets given
dist *targets:
    python3 -m venv scripts/release/.venv
    scripts/release/.venv/bin/pip install --quiet --requirement scripts/release/requirements.txt
    scripts/release/.venv/bin/python scripts/release/build.py "$@"

# Check formatting and lints, and run every test, as CI does
ci:
    bash .ci/run

# Rewrite the committed reports, schemas and embedded examples
refresh:
    UPDATE=1 cargo test --workspace --test shipped

# Execute the notebooks in an environment of their own; --save keeps their outputs
notebooks *flags:
    cargo build --release --bin sweepgate
    python3 -m venv notebooks/.venv
    notebooks/.venv/bin/pip install --quiet --requirement notebooks/requirements.txt
    SWEEPGATE="${CARGO_TARGET_DIR:-$PWD/target}/release/sweepgate" notebooks/.venv/bin/python notebooks/execute.py "$@"
