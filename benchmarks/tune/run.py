"""Counts the runs that `tune` and Optuna's TPE and CMA-ES take to reach a confirmed pass."""

import argparse
import math
import statistics
import warnings
from collections.abc import Callable
from pathlib import Path

import optuna
import peers
import scipy.stats  # type: ignore[import-untyped]
import signed_rank
import vector_peers
from optuna_search import Result, Settings
from problems import PROBLEMS, Problem
from referee import Referee
from vector_problems import VECTOR_PROBLEMS, VectorProblem

AnyProblem = Problem | VectorProblem
ALL_PROBLEMS: dict[str, AnyProblem] = {**VECTOR_PROBLEMS, **PROBLEMS}
METHODS = ["tune", "tpe", "cmaes"]
OTHER_SEEDS_FROM = 900_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("referee", type=Path, help="the tune_referee example, built")
    parser.add_argument("--searches", type=int, default=11)
    parser.add_argument("--problems", nargs="+", choices=ALL_PROBLEMS, default=list(ALL_PROBLEMS))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    args = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")
    scipy.stats.wilcoxon = signed_rank.wilcoxon

    print("| Problem | Method | Passes | Search runs | All runs | Knobs moved | Hold elsewhere |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for name in args.problems:
        problem = ALL_PROBLEMS[name]
        spec = problem.path.read_text()
        referees = [Referee(args.referee, spec, search) for search in range(args.searches)]
        for method in args.methods:
            label, results = measure(problem, referees, method)
            print(f"| {name} | {label} | {summary(problem, referees[0], results)} |", flush=True)
        for referee in referees:
            referee.close()


def measure(problem: AnyProblem, referees: list[Referee], method: str) -> tuple[str, list[Result]]:
    """A peer is run with each of its settings, and is given its best, in hindsight."""
    if method == "tune":
        return method, [tune(referee, seed) for seed, referee in enumerate(referees)]

    def search(settings: Settings, search_seed: int, most_runs: float) -> Result:
        referee = referees[search_seed]
        if isinstance(problem, Problem):
            return peers.Peer(problem, referee, settings, search_seed).search(most_runs)
        return vector_peers.VectorPeer(problem, referee, settings, search_seed).search(most_runs)

    offered = (
        peers.settings_to_try(method)
        if isinstance(problem, Problem)
        else vector_peers.settings_to_try(method, problem)
    )
    best, results = None, [Result()]
    for settings in offered:
        if shorter := beats(median_runs(results), search, settings, len(referees)):
            best, results = settings, shorter
    if best is None:
        return f"{method}: no setting passes in half of its searches", []
    finished = [it if it.knobs else search(best, seed, math.inf) for seed, it in enumerate(results)]
    return str(best), finished


def beats(
    to_beat: float,
    search: Callable[[Settings, int, float], Result],
    settings: Settings,
    searches: int,
) -> list[Result]:
    """The searches, cut off at `to_beat` runs, if their median is lower. Otherwise none."""
    results: list[Result] = []
    for search_seed in range(searches):
        results.append(search(settings, search_seed, to_beat))
        if 2 * sum(result.runs >= to_beat for result in results) >= searches:
            return []
    return results


def median_runs(results: list[Result]) -> float:
    return statistics.median(result.runs for result in results)


def tune(referee: Referee, search_seed: int) -> Result:
    tuning = referee.tune(search_seed)
    if tuning["outcome"] != "accepted":
        return Result()
    moved = sum(change["was"] != change["now"] for change in tuning["changes"])
    return Result(tuning["search_runs"], tuning["runs"], tuning["knobs"], moved)


def summary(problem: AnyProblem, referee: Referee, results: list[Result]) -> str:
    if not results:
        return "| | | |"
    passed = [result.knobs for result in results if result.knobs]
    seeds = max(400, 2 * problem.confirmation_seeds())
    held = sum(problem.holds(referee.play(knobs, OTHER_SEEDS_FROM, seeds)) for knobs in passed)
    search_runs = statistics.median(result.search_runs for result in results)
    moved = min(statistics.median(result.moved for result in results), len(problem.ranges()))
    runs = f"{search_runs:.0f} | {median_runs(results):.0f}"
    return f"{len(passed)}/{len(results)} | {runs} | {moved:.0f} | {held}/{len(passed)}"


if __name__ == "__main__":
    main()
