"""What both notebooks need: reading a results folder, resampling by seed, and showing results."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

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
    """One results folder: the rows of runs.parquet and of stats.parquet."""

    runs: pl.DataFrame
    stats: pl.DataFrame

    def by_seed(self, cell: str, metric: str) -> NDArray[np.float64]:
        """Give a cell's values in seed order, so that two cells' values pair up by position."""
        rows = self.runs.filter(pl.col("cell") == cell).sort("seed")
        return rows[metric].cast(pl.Float64).to_numpy()

    def verdict(self, cell: str) -> str:
        """Give the verdict of a gated cell."""
        return str(self.stats.filter(pl.col("cell") == cell)["verdict"][0])

    def check(self, stats: Mapping[str, pl.Expr]) -> int:
        """Assert that each stat equals sweepgate's, by block and pooled; count the figures."""
        reported = self.stats.filter(pl.col("stat").is_in(list(stats)), pl.col("group").is_null())
        assert set(reported["stat"]) == set(stats), "a stat is missing from stats.parquet"
        figures = reported.select("cell", "block", "stat", "value", "runs")
        for cell, block, stat, theirs, runs in figures.iter_rows():
            rows = self.runs.filter(pl.col("cell") == cell)
            if block != "pooled":
                rows = rows.filter(pl.col("block") == block)
            assert rows.height == runs, f"{cell}, {block}: the run counts differ"
            ours = rows.select(stats[stat]).item()
            assert math.isclose(ours, theirs), (
                f"{stat} of {cell}, {block}: {ours} here, but {theirs} in stats.parquet"
            )
        return figures.height


def load(name: str) -> Results:
    """Read the folder `name` under SWEEPGATE_RESULTS, or else under ../results."""
    folder = Path(os.environ.get("SWEEPGATE_RESULTS", "../results")) / name
    if not (folder / "stats.parquet").exists():
        message = f"{folder} has no stats.parquet: play {name}.yaml with `sweepgate run` first"
        raise FileNotFoundError(message)
    runs = pl.read_parquet(folder / "runs.parquet")
    assert (runs["status"] == "ok").all(), "some runs failed, and would bias every figure here"
    return Results(runs, pl.read_parquet(folder / "stats.parquet"))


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
