"""What both notebooks need: reading a results folder, resampling by seed, and showing results."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import polars as pl
from IPython.display import display
from numpy.typing import NDArray

# From Okabe and Ito's palette, which stays distinct without full colour vision.
BLUE, ORANGE, GREEN, RED, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#999999"
RESAMPLES = 4000


@dataclass(frozen=True)
class Results:
    """One results folder: the rows of runs.parquet, and the cells of report.json by name."""

    runs: pl.DataFrame
    cells: dict[str, Any]

    def by_seed(self, cell: str, metric: str) -> NDArray[np.float64]:
        """Give a cell's values in seed order, so that two cells' values pair up by position."""
        rows = self.runs.filter(pl.col("cell") == cell).sort("seed")
        return rows[metric].cast(pl.Float64).to_numpy()

    def check(self, stats: Mapping[str, pl.Expr]) -> int:
        """Assert that each stat equals the report's, by block and pooled; count the figures."""
        checked = 0
        for name, cell in self.cells.items():
            pooled = self.runs.filter(pl.col("cell") == name)
            samples = [("pooled", pooled, cell["pooled"])]
            for block, reported in cell["blocks"].items():
                samples.append((block, pooled.filter(pl.col("block") == block), reported))
            for sample, rows, reported in samples:
                assert rows.height == reported["runs"], f"{name}, {sample}: the run counts differ"
                for stat, expression in stats.items():
                    ours, theirs = rows.select(expression).item(), reported["stats"][stat]["value"]
                    assert math.isclose(ours, theirs), (
                        f"{stat} of {name}, {sample}: {ours} here, but {theirs} in report.json"
                    )
                    checked += 1
        return checked


def load(name: str) -> Results:
    """Read the folder `name` under SWEEPGATE_RESULTS, or else under ../results."""
    folder = Path(os.environ.get("SWEEPGATE_RESULTS", "../results")) / name
    if not (folder / "runs.parquet").exists():
        message = f"{folder} has no runs.parquet: play {name}.yaml with `sweepgate run` first"
        raise FileNotFoundError(message)
    runs = pl.read_parquet(folder / "runs.parquet")
    assert (runs["status"] == "ok").all(), "some runs failed, and would bias every figure here"
    report = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    return Results(runs, {cell["name"]: cell for cell in report["cells"]})


def resample(seeds: int, size: int, *, rng_seed: int) -> NDArray[np.int64]:
    """Draw rows of `size` positions among `seeds`. Cells that share a draw stay paired."""
    return np.random.default_rng(rng_seed).integers(seeds, size=(RESAMPLES, size))


def middle_95(values: NDArray[np.float64]) -> tuple[float, float]:
    """Give the range that holds the middle 95% of the values."""
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def say(markdown: str) -> None:
    """Show prose whose figures were computed."""
    display({"text/markdown": markdown}, raw=True)  # type: ignore[no-untyped-call]


def table(rows: list[dict[str, str]]) -> None:
    """Show rows of text as a Markdown table, headed by their keys."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    say("\n".join(f"| {' | '.join(line)} |" for line in lines))


def style_charts() -> None:
    """Make charts plain, and small enough to commit."""
    mpl.rcParams.update(
        {
            "figure.figsize": (9, 3.8),
            "figure.dpi": 80,
            "figure.constrained_layout.use": True,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlelocation": "left",
            "legend.frameon": False,
        }
    )
