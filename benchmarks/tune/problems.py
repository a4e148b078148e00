"""The problems of one cell, with what a user of Optuna would have to write for each.

Ranges and block sizes are read from the specs. The gates are restated as functions, only so that a
peer can tell when a trial is worth confirming: the referee judges by the spec.
"""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import yaml  # type: ignore[import-untyped]
from referee import Runs

HERE = Path(__file__).parent
EXPERIMENTS = HERE.parent.parent / "experiments"

# Standard errors of the confirmation by which an estimate must meet a gate: those of the first
# finalist's one-sided and two-sided intervals.
ONE_SIDED, BAND = 2.24, 1.96

Gate = Callable[[Runs, float], bool]
"""Whether some runs meet a gate, with intervals as wide as those of this many seeds."""


def share(metric: str, good: Callable[[float], bool], low: float, high: float = math.inf) -> Gate:
    def meets(runs: Runs, seeds: float) -> bool:
        rate = statistics.fmean(map(good, runs[metric]))
        errors = ONE_SIDED if high == math.inf else BAND

        def margin(bound: float) -> float:
            return errors * math.sqrt(bound * (1 - bound) / seeds)

        return rate > low + margin(low) and (high > 1 or rate < high - margin(high))

    return meets


def mean(metric: str, low: float, high: float) -> Gate:
    def meets(runs: Runs, seeds: float) -> bool:
        errors = BAND if math.isfinite(high - low) else ONE_SIDED
        margin: float = errors * statistics.stdev(runs[metric]) / math.sqrt(seeds)
        return low + margin < statistics.fmean(runs[metric]) < high - margin

    return meets


@dataclass(frozen=True)
class Spec:
    path: Path

    def ranges(self) -> dict[str, tuple[float, float]]:
        knobs = yaml.safe_load(self.path.read_text())["tune"]["knobs"]
        return {name: (ends["from"], ends["to"]) for name, ends in knobs.items()}

    def start(self) -> dict[str, float]:
        """A knob that the spec does not set is one of `crowds.rs`, which start at 1."""
        given = yaml.safe_load(self.path.read_text()).get("set", {})
        return {name: given.get(name, 1.0) for name in self.ranges()}

    def confirmation_seeds(self) -> int:
        blocks = yaml.safe_load(self.path.read_text())["seeds"]
        return sum(block["count"] for block in blocks.values())


@dataclass(frozen=True)
class Problem(Spec):
    gates: list[Gate]
    # One run's distance from an ideal run. The ideals come from knowing the answer, which helps
    # the peers: `tune` sees only the spec.
    loss: Callable[[dict[str, float]], float]
    # For a bare yes or no, the objective is the rate's distance from this, not the mean loss.
    ideal_rate: float | None = None

    def holds(self, runs: Runs) -> bool:
        return all(gate(runs, math.inf) for gate in self.gates)

    def objective(self, losses: list[float]) -> float:
        loss = statistics.fmean(losses)
        return loss if self.ideal_rate is None else abs(1 - loss - self.ideal_rate)


def spec_path(name: str) -> Path:
    return HERE / "problems" / f"{name}.yaml"


LASTS = share("survival_s", lambda seconds: seconds >= 150, 0.5)
PROBLEMS = {
    "survival": Problem(
        EXPERIMENTS / "tune-normal.yaml",
        [LASTS, share("boss_seen", bool, 0.5)],
        lambda run: -run["survival_s"],
    ),
    "survival-band": Problem(
        EXPERIMENTS / "tune-band.yaml",
        [LASTS, share("boss_seen", bool, 0.55, 0.9)],
        lambda run: -run["survival_s"],
    ),
    "slopes": Problem(
        spec_path("slopes"),
        [
            share("score", lambda score: score >= 200, 0.5),
            share("reached", bool, 0.55, 0.85),
        ],
        lambda run: abs(math.log(run["score"] / 287)),
    ),
    "hill": Problem(
        spec_path("hill"),
        [share("won", bool, 0.55, 0.88)],
        lambda run: 1 - run["won"],
        ideal_rate=0.73,
    ),
    "trade": Problem(
        spec_path("trade"),
        [mean("score", 24, 28), mean("price", -math.inf, 22)],
        lambda run: abs(run["score"] - 26) + max(0, run["price"] - 19),
    ),
    "branin": Problem(
        spec_path("branin"), [mean("score", 2, 9)], lambda run: abs(run["score"] - 5.5)
    ),
    "friedman": Problem(
        spec_path("friedman"),
        [share("score", lambda score: score > 20, 0.55, 0.85)],
        lambda run: abs(run["score"] - 21.7),
    ),
    "hartmann": Problem(
        spec_path("hartmann"),
        [
            share("score", lambda score: score >= 2.8, 0.5, 2),
            share("score", lambda score: score <= 3.5, 0.5, 2),
        ],
        lambda run: abs(run["score"] - 3.15),
    ),
    "ishigami": Problem(
        spec_path("ishigami"),
        [share("won", bool, 0.55, 0.88)],
        lambda run: 1 - run["won"],
        ideal_rate=0.73,
    ),
}
