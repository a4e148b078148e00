"""Counts the passes that `tune` claims where every setting sits exactly on a gate's threshold."""

import argparse
import math
import tempfile
from pathlib import Path

from referee import Referee

# Friedman's function at the start. The knobs searched are inert.
TRUE_MEAN = 10 * math.sin(0.04 * math.pi) + 1.8 + 2 + 1
GATES = {"one-sided": f"> {TRUE_MEAN}", "band": f"between {TRUE_MEAN} and 20"}
SPEC = """model: friedman
seeds: {{A: {{from: {a}, count: 20}}, B: {{from: {b}, count: 20}}}}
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
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder) / "flat.yaml"
        for search in range(args.searches):
            # Each search has blocks of its own, as different experiments would.
            first = 100 * search
            spec.write_text(SPEC.format(a=first, b=first + 20, gate=GATES[args.gate]))
            referee = Referee(args.referee, spec)
            tuning = referee.tune(search)
            referee.close()
            passes += tuning["outcome"] == "accepted"
            finalists += len(tuning["finalists"])
    print(f"{args.gate}: {passes} of {args.searches} searches passed, with {finalists} finalists")


if __name__ == "__main__":
    main()
