"""The problems of many targets: each is a win rate that must lie in a band."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from problems import BAND, Spec, spec_path
from referee import Runs

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class VectorProblem(Spec):
    centres: Vector
    half_width: float
    # `p1` and `p2` are two heroes. Otherwise `p1` is a level.
    is_roster: bool

    def rates(self, runs: Runs) -> Vector:
        first, won = np.array(runs["p1"], int), np.array(runs["won"])
        if self.is_roster:
            second = np.array(runs["p2"], int)
            rivals = first != second
            first = np.concatenate([first[rivals], second[rivals]])
            won = np.concatenate([won[rivals], 1 - won[rivals]])
        return np.bincount(first, won) / np.bincount(first)

    def errors(self, seeds: float) -> Vector:
        games = seeds * (2 * (len(self.centres) - 1) if self.is_roster else 1)
        return np.sqrt(self.centres * (1 - self.centres) / games)

    def room(self, rates: Vector, seeds: float) -> Vector:
        """How far inside its band each rate lies, less the interval of this many seeds."""
        return self.half_width - np.abs(rates - self.centres) - BAND * self.errors(seeds)

    def holds(self, runs: Runs) -> bool:
        return bool((self.room(self.rates(runs), np.inf) > 0).all())


def roster(heroes: int) -> VectorProblem:
    return VectorProblem(spec_path(f"roster-{heroes}"), np.full(heroes, 0.5), 0.05, True)


def levels(name: str) -> VectorProblem:
    return VectorProblem(spec_path(name), np.linspace(0.85, 0.45, 30), 0.1, False)


VECTOR_PROBLEMS = {
    "roster-5": roster(5),
    "roster-20": roster(20),
    "move-limits": levels("move-limits"),
    "enemy-curve": levels("enemy-curve"),
}
