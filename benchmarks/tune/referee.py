"""Talks to the Rust referee, which plays the games and holds the confirmation."""

import json
import subprocess
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped]

SEEDS_A_SEARCH = 1000

Knobs = dict[str, float]
# For each metric, a value a run.
Runs = dict[str, list[Any]]


def count_runs(runs: Runs) -> int:
    return len(next(iter(runs.values())))


class Referee:
    """One `tune_referee` process, for one search of one spec.

    Each search has blocks of its own, as different experiments would. On shared blocks, their luck
    would decide every search alike.
    """

    def __init__(self, program: Path, spec_text: str, search: int) -> None:
        spec = yaml.safe_load(spec_text)
        for block in spec["seeds"].values():
            block["from"] += SEEDS_A_SEARCH * search
        text = yaml.safe_dump(spec, sort_keys=False)
        self._process = subprocess.Popen(
            [program, text], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def play(self, knobs: Knobs, first_seed: int, count: int) -> Runs:
        runs: Runs = self._ask({"knobs": knobs, "from": first_seed, "count": count})
        return runs

    def confirm(self, knobs: Knobs, place: int) -> dict[str, Any]:
        finalist: dict[str, Any] = self._ask({"knobs": knobs, "place": place})
        return finalist

    def tune(self, search_seed: int) -> dict[str, Any]:
        tuning: dict[str, Any] = self._ask({"tune": search_seed})
        return tuning

    def close(self) -> None:
        self._process.communicate()

    def _ask(self, request: dict[str, Any]) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        if not answer:
            raise RuntimeError(f"the referee stopped at {request}")
        return json.loads(answer)
