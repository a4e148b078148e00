"""Tables of runs with items and groups, and specs that ask about them."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

from timing import Cost, run
from workloads import Sweep, Workloads

ITEMS = 300
REWARDS = 10
CHOICES = 3
BAD_INPUT = 2


@dataclass(frozen=True)
class CardRuns:
    """A table in which each run is offered ten rewards of three cards, and takes one of each."""

    work: Workloads
    runs: int

    @property
    def file(self) -> Path:
        return self.work.scratch / f"cards-{self.runs}.jsonl"

    def create(self) -> "CardRuns":
        rng = random.Random(1)
        cards = [f"card{number}" for number in range(ITEMS)]
        with self.file.open("w") as table:
            for seed in range(self.runs):
                offered = [rng.sample(cards, CHOICES) for _ in range(REWARDS)]
                row = {
                    "seed": seed,
                    "won": rng.random() < 0.5,
                    "offered": offered,
                    "picked": [reward[0] for reward in offered],
                    "of_500": rng.randrange(500),
                    "of_5000": rng.randrange(5000),
                }
                table.write(json.dumps(row) + "\n")
        return self

    def plain(self) -> Sweep:
        return self._sweep("plain", {"show": ["rate(won)"]})

    def with_items(self) -> Sweep:
        items = {"cards": {"taken": "picked", "offered": "offered", "outcome": "won"}}
        return self._sweep("items", {"show": ["rate(won)"], "items": items})

    def by(self, metric: str) -> Sweep:
        return self._sweep(metric, {"gates": [{"check": "rate(won) < 90%", "by": metric}]})

    def refusal(self) -> Cost:
        sweep = self.by("seed")
        command = [str(sweep.binary), "run", str(sweep.spec), f"--out={sweep.out}"]
        return run(command, exit_codes=[BAD_INPUT]).cost

    def _sweep(self, name: str, spec: dict[str, object]) -> Sweep:
        path = self.work.scratch / f"cards-{self.runs}-{name}.yaml"
        path.write_text(json.dumps({"data": {"file": self.file.name}, **spec}))
        return Sweep(self.work.release / "sweepgate", path)


def listed(sweep: Sweep, field: str) -> int:
    """How many groups or items the sweep's last report has."""
    return len(json.loads((sweep.out / "report.json").read_text())[field])
