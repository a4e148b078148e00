"""A game that only prints: row_printer.py SHAPE SIZE FIRST_SEED LAST_SEED."""

import json
import random
import sys


def rows(shape: str, size: int, seed: int) -> list[dict[str, object]]:
    rng = random.Random(seed)
    values = [rng.randrange(1000) for _ in range(size)]
    match shape:
        case "metrics":
            return [{f"m{at}": value for at, value in enumerate(values)}]
        case "ids":
            damage = {f"unit{seed}_{at}": value for at, value in enumerate(values)}
            return [{"won": rng.random() < 0.5, "damage": damage}]
        case "list":
            return [{"hp": values}]
        case _:
            return [{"damage": value} for value in values]


if __name__ == "__main__":
    size, first, last = map(int, sys.argv[2:])
    for seed in range(first, last + 1):
        for row in rows(sys.argv[1], size, seed):
            print(json.dumps({"seed": seed, **row}))
