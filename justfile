set positional-arguments

# List the recipes
default:
    @just --list --unsorted

# Run a sweep, such as `just sweep experiments/normal.yaml`
sweep spec *flags:
    @cargo run --release --quiet --bin sweepgate -- run "$@"

# Run any sweepgate command, such as `just sweepgate models`
sweepgate *args:
    @cargo run --release --quiet --bin sweepgate -- "$@"

# Run the tests
test:
    cargo test --workspace

# Check formatting and lints, and run every test, as CI does
ci:
    bash .ci/run
