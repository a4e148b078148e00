"""Times whole processes side by side."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    """What a process took, with the children that it waited for."""

    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Finished:
    cost: Cost
    output: str


def run(
    command: Sequence[str | Path],
    *,
    stdin: Path = Path(os.devnull),
    variables: Mapping[str, str] | None = None,
    exit_codes: Sequence[int] = (0,),
) -> Finished:
    """Runs `command` to its end. Any other exit code stops the benchmark."""
    environment = {**os.environ, **(variables or {})}
    with stdin.open() as source, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        child = subprocess.Popen(command, stdin=source, stdout=out, stderr=err, env=environment)
        _, status, usage = os.wait4(child.pid, 0)
        wall_seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if child.returncode not in exit_codes:
            sys.exit(f"{command[0]} exited with {child.returncode}:\n{err.read().decode()}")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        cost = Cost(wall_seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)
        return Finished(cost, out.read().decode())


def side_by_side(contenders: Mapping[str, Callable[[], Cost]], repeats: int) -> list[Cost]:
    """Each contender's median cost. They take turns, so that a busy spell slows them all."""
    costs: dict[str, list[Cost]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, contender in contenders.items():
            costs[name].append(contender())
    medians = [median(each) for each in costs.values()]
    for (name, each), middle in zip(costs.items(), medians, strict=True):
        walls = [cost.wall_seconds for cost in each]
        print(
            f"{name:44}{middle.wall_seconds:7.3f} s ({min(walls):6.3f} to {max(walls):6.3f})"
            f"{middle.cpu_seconds:8.3f} CPU s{middle.peak_megabytes:6.0f} MB",
            flush=True,
        )
    return medians


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.wall_seconds for cost in costs),
        statistics.median(cost.cpu_seconds for cost in costs),
        statistics.median(cost.peak_megabytes for cost in costs),
    )
