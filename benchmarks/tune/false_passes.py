"""Counts the passes that `tune` claims where every setting sits exactly on a gate's threshold."""

import argparse
import math
from pathlib import Path

from referee import Referee

# Friedman's function at the start. The knobs searched are inert.
TRUE_MEAN = 10 * math.sin(0.04 * math.pi) + 1.8 + 2 + 1
GATES = {"one-sided": f"> {TRUE_MEAN}", "band": f"between {TRUE_MEAN} and 20"}
SPEC = """model: friedman
seeds: {{A: {{from: 0, count: 20}}, B: {{from: 20, count: 20}}}}
gates: [{{check: mean(score) {gate}}}]
tune: {{budget: 200, knobs: {{k: {{from: 0, to: 1}}, l: {{from: 0, to: 1}}}}}}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("referee", type=Path, help="the tune_referee example, built")
    parser.add_argument("gate", choices=GATES)
    parser.add_argument("--searches", type=int, default=200)
    args = parser.parse_args()
    passes = finalists = 0
    for search in range(args.searches):
        referee = Referee(args.referee, SPEC.format(gate=GATES[args.gate]), search)
        tuning = referee.tune(search)
        referee.close()
        passes += tuning["outcome"] == "accepted"
        finalists += len(tuning["finalists"])
    print(f"{args.gate}: {passes} of {args.searches} searches passed, with {finalists} finalists")


if __name__ == "__main__":
    main()
