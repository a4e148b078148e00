"""Optuna on a problem of many targets, with their squared misses as its loss."""

import math

import numpy as np
import optuna
from optuna_search import FINALISTS, Result, Settings, first_seed
from referee import Knobs, Referee, count_runs
from vector_problems import Vector, VectorProblem

# In confirmations.
BUDGET = 16


def settings_to_try(method: str, problem: VectorProblem) -> list[Settings]:
    sizes = [problem.confirmation_seeds() // part for part in (50, 12)]
    if method == "cmaes":
        sizes.insert(0, max(1, sizes[0] // 4))
        return [Settings(method, seeds, sigma=step) for seeds in sizes for step in (1 / 6, 1 / 16)]
    return [Settings(method, seeds, same) for seeds in sizes for same in (False, True)]


class VectorPeer:
    """One search, from the game's own values.

    No single trial has the seeds to tell a pass, so the peer offers the mean of its better recent
    trials, whenever the search has grown by a fifth. That setting plays new seeds, doubling them
    for as long as it might pass, and is confirmed if half a confirmation's seeds say that it would.
    """

    def __init__(
        self, problem: VectorProblem, referee: Referee, settings: Settings, search_seed: int
    ) -> None:
        self.problem, self.referee, self.settings = problem, referee, settings
        self.ranges = problem.ranges()
        self.start = problem.start()
        self.sampler = settings.sampler(search_seed, self.start)
        self.next_seed = first_seed(search_seed)
        self.search_runs = 0
        self.seeds = problem.confirmation_seeds()
        self.confirmation = self.seeds * count_runs(referee.play(self.start, 0, 1))

    def search(self, most_runs: float) -> Result:
        study = optuna.create_study(sampler=self.sampler)
        study.enqueue_trial(self.start)
        most_runs = min(most_runs, BUDGET * self.confirmation)
        trials: list[tuple[float, list[float]]] = []
        place = spent = first = 0
        next_offer = self.confirmation / 2
        while place < FINALISTS and self.search_runs + spent + self.confirmation < most_runs:
            trial = study.ask()
            knobs = {name: trial.suggest_float(name, *ends) for name, ends in self.ranges.items()}
            if self.needs_new_seeds(trial.number):
                first = self.take_seeds(self.settings.seeds)
            misses = self.problem.misses(self.play(knobs, first, self.settings.seeds))
            trials.append((float(misses @ misses), list(knobs.values())))
            study.tell(trial, trials[-1][0])
            if self.search_runs < next_offer:
                continue
            recent = sorted(trials[-max(8, len(trials) // 4) :])
            mean = np.mean([values for _, values in recent[: len(recent) // 2 + 1]], axis=0)
            offer = dict(zip(self.ranges, mean.tolist(), strict=True))
            if self.holds_up(offer):
                finalist = self.referee.confirm(offer, place)
                place, spent = place + 1, spent + finalist["runs"]
                if finalist["outcome"] == "accepted":
                    return Result(self.search_runs, self.search_runs + spent, offer)
            next_offer = 1.2 * self.search_runs
        return Result()

    def needs_new_seeds(self, trial: int) -> bool:
        """CMA-ES ranks the trials of a generation, so they share seeds. Its first is the start."""
        if self.settings.method == "cmaes":
            generation = 4 + math.floor(3 * math.log(len(self.ranges)))
            return trial == 0 or trial % generation == 1
        return trial == 0 or not self.settings.same_seeds

    def holds_up(self, knobs: Knobs) -> bool:
        totals, played = np.zeros(len(self.problem.centres)), 0
        for part in (32, 16, 8, 4, 2):
            more = math.ceil(self.seeds / part) - played
            totals += more * self.play(knobs, self.take_seeds(more), more)
            played += more
            room = self.problem.room(totals / played, self.seeds)
            if (room + 2.5 * self.problem.errors(played) < 0).any():
                return False
        return bool((room > 0).all())

    def take_seeds(self, count: int) -> int:
        self.next_seed += count
        return self.next_seed - count

    def play(self, knobs: Knobs, first: int, count: int) -> Vector:
        runs = self.referee.play(knobs, first, count)
        self.search_runs += count_runs(runs)
        return self.problem.stats(runs)
