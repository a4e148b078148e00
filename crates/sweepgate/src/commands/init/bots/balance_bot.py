"""Plays the game without a person, for sweepgate.

With --seed=N it plays one game. Without, it plays one for each line of its input (`serve: true`).
"""

import json
import random
import sys
from typing import Any


def play(seed: int, knobs: dict[str, Any]) -> dict[str, object]:
    """Plays one game from a fresh state. Each field of the result becomes a metric."""
    random.seed(seed)
    # A stand-in. Replace it: import your game, start a new one, and choose moves until it ends.
    hero, enemy, turns = 20, knobs.get("enemy_hp", 20), 0
    while hero > 0 and enemy > 0:
        enemy -= random.randint(1, 6)
        hero -= random.randint(1, 6)
        turns += 1
    return {"won": hero > 0, "turns": turns}


def report(seed: int, knobs: dict[str, Any]) -> None:
    print("RESULT", json.dumps({"seed": seed, **play(seed, knobs)}), flush=True)


def main() -> None:
    options = dict(word.removeprefix("--").split("=", 1) for word in sys.argv[1:])
    if "seed" in options:
        seed = int(options.pop("seed"))
        report(seed, {name: number_or_text(value) for name, value in options.items()})
    else:
        for line in sys.stdin:
            request = json.loads(line)
            report(request["seed"], request["knobs"])


def number_or_text(value: str) -> object:
    try:
        return json.loads(value)
    except ValueError:
        return value


if __name__ == "__main__":
    main()
