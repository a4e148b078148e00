"""Sweeps that grow in one dimension each. A function makes the sweep of a given size."""

import json
import random
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from workloads import HERE, Sweep, Workloads

Spec = dict[str, object]
Row = Mapping[str, object]


@dataclass(frozen=True)
class Dimension:
    name: str
    usual: int
    spec: Callable[[Workloads, int], Spec]

    def sweep(self, work: Workloads, size: int) -> Sweep:
        return work.sweep(f"growth-{self.name}-{size}", json.dumps(self.spec(work, size)))


def seeds(count: int) -> Spec:
    return {"seeds": {"A": {"from": 0, "count": count}}}


def grid(cells: int) -> Spec:
    return {"arms": {"biased": {"grid": {"p": {"from": 0.05, "to": 0.95, "count": cells}}}}}


def coin(cells: int, count: int) -> Spec:
    return {"model": "coin", **seeds(count), **grid(cells), "show": ["median(value)"]}


def thresholds(count: int) -> list[str]:
    return [f"rate(value > {at / count:.6f})" for at in range(count)]


def program(shape: str, size: int, runs: int, **output: str) -> Spec:
    """A game that prints rows of one of the shapes in row_printer.py."""
    run = [sys.executable, "-S", str(HERE / "row_printer.py"), shape, str(size)]
    command = {"run": [*run, "{seed}", "{last_seed}"], "batch": runs // 2, "output": output}
    return {"command": {**command, "inputs": [str(HERE / "row_printer.py")]}, **seeds(runs)}


def table(work: Workloads, name: str, rows: Iterable[Row], **options: object) -> Spec:
    with (work.scratch / f"{name}.jsonl").open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return {"data": {"file": f"{name}.jsonl", **options}}


def noise(*keys: object) -> float:
    return round(random.Random(str(keys)).random(), 4)


def many_seeds(_: Workloads, size: int) -> Spec:
    return {**coin(2, size), "gates": [{"check": "rate(win) >= 1%"}]}


def many_cells(_: Workloads, size: int) -> Spec:
    return {**coin(size, 40), "gates": [{"check": "rate(win) >= 50%"}], "accept": "any"}


def many_arms(_: Workloads, size: int) -> Spec:
    arms = {f"arm{at}": {"set": {"p": 0.05 + 0.9 * at / size}} for at in range(size)}
    gates = [{"check": "rate(win) >= 50%"}]
    return {**coin(0, 40), "arms": arms, "baseline": "arm0", "gates": gates, "accept": "any"}


def many_blocks(_: Workloads, size: int) -> Spec:
    blocks = {f"b{at}": {"from": 40 * at, "count": 40} for at in range(size)}
    return {**coin(4, 0), "seeds": blocks, "gates": [{"check": "rate(win) >= 1%"}]}


def finalists_blocks(work: Workloads, size: int) -> Spec:
    later = {f"b{at}": {"from": 40 * at, "count": 40, "run": "finalists"} for at in range(1, size)}
    return {**many_blocks(work, size), "seeds": {"b0": {"from": 0, "count": 40}, **later}}


def many_gates(_: Workloads, size: int) -> Spec:
    return {**coin(4, 200), "gates": [{"check": f"{stat} >= 30%"} for stat in thresholds(size)]}


def grouped_gates(_: Workloads, size: int) -> Spec:
    gates = [{"check": f"{stat} >= 30%", "by": "win"} for stat in thresholds(size)]
    return {**coin(4, 200), "gates": gates}


def shown_stats(_: Workloads, size: int) -> Spec:
    return {**coin(4, 200), "show": thresholds(size)}


def printed_metrics(_: Workloads, size: int) -> Spec:
    return program("metrics", size, 40)


def table_metrics(work: Workloads, size: int) -> Spec:
    rows = (
        {"arm": arm, "seed": seed, **{f"m{at}": noise(arm, seed, at) for at in range(size)}}
        for arm in ("old", "new")
        for seed in range(40)
    )
    return {**table(work, f"metrics-{size}", rows), "baseline": "old"}


def derived_metrics(_: Workloads, size: int) -> Spec:
    metrics = {f"m{at}": {"expr": f"value + {at}"} for at in range(size)}
    gates = [{"check": f"median({name}) > -5"} for name in metrics]
    return {**coin(4, 200), "metrics": metrics, "gates": gates}


def printed_ids(_: Workloads, size: int) -> Spec:
    return program("ids", 1, size)


def table_ids(work: Workloads, size: int) -> Spec:
    rows = ({"seed": s, "won": s % 3 == 0, "damage": {f"unit{s}": s % 7}} for s in range(size))
    return {**table(work, f"ids-{size}", rows), "show": ["rate(won)", "mean(total(damage))"]}


def many_groups(work: Workloads, size: int) -> Spec:
    rows = ({"seed": s, "level": s % size, "won": noise(s) < 0.5} for s in range(10 * size))
    gates = [{"check": "rate(won) < 90%", "by": "level"}]
    return {**table(work, f"groups-{size}", rows), "gates": gates}


def id_labels(work: Workloads, size: int) -> Spec:
    rows = ({"seed": s, "won": noise(s) < 0.5, "checksum": f"x{s}"} for s in range(size))
    return table(work, f"labels-{size}", rows)


def list_length(_: Workloads, size: int) -> Spec:
    return program("list", size, 100)


def rows_a_seed(_: Workloads, size: int) -> Spec:
    return program("rows", size, 100, per_seed="all")


DIMENSIONS = [
    Dimension("seeds", 50_000, many_seeds),
    Dimension("cells", 1000, many_cells),
    Dimension("arms", 1000, many_arms),
    Dimension("blocks", 100, many_blocks),
    Dimension("finalists-blocks", 20, finalists_blocks),
    Dimension("gates", 500, many_gates),
    Dimension("grouped-gates", 100, grouped_gates),
    Dimension("shown-stats", 500, shown_stats),
    Dimension("printed-metrics", 490, printed_metrics),
    Dimension("table-metrics", 190, table_metrics),
    Dimension("derived-metrics", 100, derived_metrics),
    Dimension("printed-ids", 5000, printed_ids),
    Dimension("table-ids", 5000, table_ids),
    Dimension("id-labels", 1000, id_labels),
    Dimension("groups", 1000, many_groups),
    Dimension("list-length", 500, list_length),
    Dimension("rows-a-seed", 200, rows_a_seed),
]
