"""Prints synthetic-playtest.csv: made-up sessions of a first boss fight. Nobody played them.

python3 make_playtest.py > synthetic-playtest.csv
"""

import math
import random

TESTERS_PER_BUILD = 60
SESSION_S = 900
# For each build: the chance that an attempt wins, and the chance of giving up after a loss.
BUILDS = {"old": (0.18, 0.20), "telegraphed": (0.40, 0.07)}


def session(rng: random.Random, win: float, give_up: float) -> tuple[int, float, str]:
    """Returns the attempts, the seconds spent and how the session ended."""
    skill = math.exp(rng.random() - 0.5)
    attempts, seconds = 0, 0.0
    while True:
        attempts += 1
        seconds += 45 + 60 * rng.random()
        if seconds >= SESSION_S:
            return attempts, SESSION_S, "out of time"
        if rng.random() < win * skill:
            return attempts, seconds, "won"
        if rng.random() < give_up:
            return attempts, seconds, "gave up"


def main() -> None:
    rng = random.Random(1)
    print("Synthetic playtest: made by make_playtest.py and not by people\n")
    print("Tester,Build,Attempts,Time (s),Ending,Would play again")
    for number in range(TESTERS_PER_BUILD * len(BUILDS)):
        build = list(BUILDS)[number % len(BUILDS)]
        attempts, seconds, ending = session(rng, *BUILDS[build])
        again = "yes" if rng.random() < (0.85 if ending == "won" else 0.35) else "no"
        print(f"T{number + 1:03},{build},{attempts},{seconds:.1f},{ending},{again}")


if __name__ == "__main__":
    main()
