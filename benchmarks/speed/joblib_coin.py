"""The peer of the `coin` row: joblib tosses CELLS x SEEDS coins and keeps no result."""

import sys

from joblib import Parallel, delayed  # type: ignore[import-untyped,import-not-found,unused-ignore]


def toss(p: float, seed: int) -> tuple[bool, float]:
    """Two draws by multiplication, since seeding `random.Random` would cost more than joblib."""
    first = (seed * 0x9E3779B9 & 0xFFFFFFFF) / 2**32
    second = (seed * 0x85EBCA6B & 0xFFFFFFFF) / 2**32
    return first < p, second


def main() -> None:
    cells, seeds, jobs = map(int, sys.argv[1:])
    call = delayed(toss)
    calls = (call((cell + 0.5) / cells, seed) for cell in range(cells) for seed in range(seeds))
    parallel = Parallel(n_jobs=jobs, batch_size=10_000, return_as="generator_unordered")
    print(sum(1 for _ in parallel(calls)))


if __name__ == "__main__":
    main()
