"""The problems of many targets: each is a mean or a rate that must lie in a band.

Their blocks give each target a standard error of about a sixth of its band's half-width.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from problems import BAND, Spec, spec_path
from referee import Runs

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class VectorProblem(Spec):
    stats: Callable[[Runs], Vector]
    centres: Vector
    half_widths: Vector | float
    # Of each stat on one seed, near its centre.
    deviations: Vector

    def misses(self, stats: Vector) -> Vector:
        return (stats - self.centres) / self.half_widths

    def errors(self, seeds: float) -> Vector:
        errors: Vector = self.deviations / np.sqrt(seeds)
        return errors

    def room(self, stats: Vector, seeds: float) -> Vector:
        """How far inside its band each stat lies, less the interval of this many seeds."""
        return self.half_widths - np.abs(stats - self.centres) - BAND * self.errors(seeds)

    def holds(self, runs: Runs) -> bool:
        return bool((self.room(self.stats(runs), np.inf) > 0).all())


def level_rates(runs: Runs) -> Vector:
    levels = np.array(runs["p1"], int)
    return np.bincount(levels, np.array(runs["won"], float)) / np.bincount(levels)


def hero_rates(runs: Runs) -> Vector:
    lost = [1 - won for won in runs["won"]]
    return level_rates({"p1": runs["p1"] + runs["p2"], "won": runs["won"] + lost})


def survival_stats(runs: Runs) -> Vector:
    causes = np.array(runs["death_cause"])
    columns = [runs["boss_seen"], runs["gold"], causes == "charger", causes == "shooter"]
    return np.array([np.mean(np.array(column, float)) for column in columns])


def roster(heroes: int) -> VectorProblem:
    centres = np.full(heroes, 0.5)
    deviations = centres / np.sqrt(2 * (heroes - 1))
    return VectorProblem(spec_path(f"roster-{heroes}"), hero_rates, centres, 0.05, deviations)


def levels(name: str) -> VectorProblem:
    goal = np.linspace(0.85, 0.45, 30)
    return VectorProblem(spec_path(name), level_rates, goal, 0.1, np.sqrt(goal * (1 - goal)))


VECTOR_PROBLEMS = {
    "roster-5": roster(5),
    "roster-20": roster(20),
    "time-limits": levels("time-limits"),
    "hazard-curve": levels("hazard-curve"),
    "survival-gates": VectorProblem(
        spec_path("survival-gates"),
        survival_stats,
        centres=np.array([0.65, 167, 0.43, 0.13]),
        half_widths=np.array([0.15, 16, 0.15, 0.1]),
        deviations=np.array([0.48, 54, 0.5, 0.34]),
    ),
}
