"""What the two kinds of peer share: Optuna's settings, and what a search comes to."""

import math
from dataclasses import dataclass

import optuna
from referee import Knobs

FINALISTS = 4


@dataclass
class Result:
    """Without a confirmed pass, a search counts as endless."""

    search_runs: float = math.inf
    runs: float = math.inf
    knobs: Knobs | None = None
    # Only `tune` leaves any knob alone.
    moved: float = math.inf


@dataclass(frozen=True)
class Settings:
    method: str
    seeds: int
    # TPE plays every trial on the same seeds, or each on new ones.
    same_seeds: bool = True
    # CMA-ES's first step, as a share of each range.
    sigma: float = 1 / 6

    def __str__(self) -> str:
        if self.method == "cmaes":
            return f"CMA-ES, {self.seeds} seeds, step {self.sigma:.2f}"
        return f"TPE, {self.seeds} {'same' if self.same_seeds else 'new'} seeds"

    def sampler(self, search_seed: int, start: Knobs | None) -> optuna.samplers.BaseSampler:
        if self.method == "cmaes":
            return optuna.samplers.CmaEsSampler(seed=search_seed, x0=start, sigma0=self.sigma)
        return optuna.samplers.TPESampler(seed=search_seed, multivariate=True)


def first_seed(search_seed: int) -> int:
    return 1_000_000 * (1 + search_seed)
