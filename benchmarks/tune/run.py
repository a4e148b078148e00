"""Counts the runs that `tune`, Optuna's TPE and random search take to reach a confirmed pass."""

import argparse
import math
import statistics
import warnings
from pathlib import Path

import optuna
import scipy.stats  # type: ignore[import-untyped]
import signed_rank
from peers import Peer, Result
from problems import PROBLEMS, Problem
from referee import Referee

SEEDS_PER_TRIAL = (10, 20, 40)
OTHER_SEEDS = (900_000, 400)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("referee", type=Path, help="the tune_referee example, built")
    parser.add_argument("--searches", type=int, default=20)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    methods = ["tune", "tpe", "random"]
    parser.add_argument("--methods", nargs="+", choices=methods, default=methods)
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=SEEDS_PER_TRIAL, help="a peer's seeds a trial"
    )
    args = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")
    scipy.stats.wilcoxon = signed_rank.wilcoxon

    print("| Problem | Method | Passes | Search runs | All runs | Hold on 400 other seeds |")
    print("|---|---|--:|--:|--:|--:|")
    for name in args.problems:
        problem = PROBLEMS[name]
        referee = Referee(args.referee, problem.spec)
        for method in args.methods:
            label, results = measure(problem, referee, method, args.searches, args.seeds)
            print(f"| {name} | {label} | {summary(problem, referee, results)} |", flush=True)
        referee.close()


def measure(
    problem: Problem, referee: Referee, method: str, searches: int, sizes: list[int]
) -> tuple[str, list[Result]]:
    """A peer is run with each number of seeds a trial, and is given its best, in hindsight."""
    if method == "tune":
        return method, [tune(referee, seed) for seed in range(searches)]

    def search(seeds: int, search_seed: int, give_up_after: float = math.inf) -> Result:
        return Peer(problem, referee, seeds, search_seed).search(method, give_up_after)

    best = sizes[0]
    results = [search(best, search_seed) for search_seed in range(searches)]
    for seeds in sizes[1:]:
        # A search that is already longer than the best median cannot help to beat it.
        to_beat = statistics.median(result.search_runs for result in results)
        short = [search(seeds, search_seed, to_beat) for search_seed in range(searches)]
        if statistics.median(result.search_runs for result in short) < to_beat:
            best = seeds
            results = [
                result if result.knobs or to_beat == math.inf else search(seeds, search_seed)
                for search_seed, result in enumerate(short)
            ]
    return f"{method}, {best} seeds", results


def tune(referee: Referee, search_seed: int) -> Result:
    tuning = referee.tune(search_seed)
    if tuning["outcome"] != "accepted":
        return Result()
    return Result(tuning["search_runs"], tuning["runs"], tuning["knobs"])


def summary(problem: Problem, referee: Referee, results: list[Result]) -> str:
    passed = [result.knobs for result in results if result.knobs]
    others = [referee.play(knobs, *OTHER_SEEDS) for knobs in passed]
    held = sum(all(gate(runs, math.inf) for gate in problem.gates) for runs in others)
    search_runs = statistics.median(result.search_runs for result in results)
    all_runs = statistics.median(result.runs for result in results)
    return (
        f"{len(passed)}/{len(results)} | {search_runs:.0f} | {all_runs:.0f} | {held}/{len(passed)}"
    )


if __name__ == "__main__":
    main()
