"""Optuna on a problem of one cell, with the Wilcoxon pruner, up to a confirmed pass."""

import random

import optuna
from optuna_search import FINALISTS, Result, Settings, first_seed
from problems import Problem
from referee import Knobs, Referee, Runs

BUDGET = 4000


def settings_to_try(method: str) -> list[Settings]:
    steps = (1 / 3, 1 / 6) if method == "cmaes" else (0,)
    return [Settings(method, seeds, sigma=step) for seeds in (10, 20, 40) for step in steps]


class Peer:
    """One search. Every trial plays the same seeds, until it is pruned.

    A trial that finishes with estimates that would clear the confirmation is played on as many new
    seeds again, against the luck of being picked, and is confirmed if all its runs still would.
    """

    def __init__(
        self, problem: Problem, referee: Referee, settings: Settings, search_seed: int
    ) -> None:
        self.problem, self.referee, self.seeds = problem, referee, settings.seeds
        self.sampler = settings.sampler(search_seed, None)
        self.first_seed = first_seed(search_seed)
        self.order = random.Random(search_seed)
        self.search_runs = 0
        self.confirmation = problem.confirmation_seeds()

    def search(self, most_runs: float) -> Result:
        pruner = optuna.pruners.WilcoxonPruner(p_threshold=0.1)
        study = optuna.create_study(sampler=self.sampler, pruner=pruner)
        ranges = self.problem.ranges()
        place = spent = 0
        most_runs = min(most_runs, BUDGET)
        while place < FINALISTS and self.search_runs + spent + self.confirmation < most_runs:
            trial = study.ask()
            knobs = {name: trial.suggest_float(name, *ends) for name, ends in ranges.items()}
            runs = self.play(study, trial, knobs)
            if runs is None or not self.holds_up(knobs, runs):
                continue
            finalist = self.referee.confirm(knobs, place)
            place, spent = place + 1, spent + finalist["runs"]
            if finalist["outcome"] == "accepted":
                return Result(self.search_runs, self.search_runs + spent, knobs)
        return Result()

    def play(self, study: optuna.Study, trial: optuna.Trial, knobs: Knobs) -> Runs | None:
        """Returns None for a pruned trial, which still tells the sampler its estimate."""
        runs: Runs = {}
        losses: list[float] = []
        for step in self.order.sample(range(self.seeds), self.seeds):
            played = self.referee.play(knobs, self.first_seed + step, 1)
            self.search_runs += 1
            for metric, values in played.items():
                runs.setdefault(metric, []).extend(values)
            losses.append(self.problem.loss({m: values[0] for m, values in played.items()}))
            trial.report(losses[-1], step)
            # On under four pairs the test cannot reach p = 0.1.
            if 4 <= len(losses) < self.seeds and trial.should_prune():
                break
        study.tell(trial, self.problem.objective(losses))
        return runs if len(losses) == self.seeds else None

    def holds_up(self, knobs: Knobs, runs: Runs) -> bool:
        if not self.would_clear(runs):
            return False
        more = self.referee.play(knobs, self.first_seed + 1000 + self.search_runs, self.seeds)
        self.search_runs += self.seeds
        return self.would_clear({metric: runs[metric] + more[metric] for metric in runs})

    def would_clear(self, runs: Runs) -> bool:
        return all(gate(runs, self.confirmation) for gate in self.problem.gates)
