"""The speed targets, and how each is measured. Ratios of time are of the wall clock."""

import json
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import serving
from growth import DIMENSIONS
from interruption import longest_delay
from large_project import LargeProject
from questions import ITEMS, CardRuns, listed
from timing import Cost, side_by_side
from workloads import Workloads, expect, joblib_coin

# Makes normal.yaml about twenty CPU seconds of simulation.
LONG_BLOCK = 1400
# Rows that take under a second are noisier, and cheap to repeat.
SHORT_ROW_FACTOR = 5


@dataclass(frozen=True)
class Figure:
    what: str
    measured: float
    at_least: float | None = None
    at_most: float | None = None
    form: str = "{:.2f}x"

    @property
    def target(self) -> str:
        if self.at_least is not None:
            return f"at least {self.form.format(self.at_least)}"
        return "" if self.at_most is None else f"at most {self.form.format(self.at_most)}"

    @property
    def is_met(self) -> bool:
        is_enough = self.at_least is None or self.measured >= self.at_least
        return is_enough and (self.at_most is None or self.measured <= self.at_most)


def rayon(work: Workloads, repeats: int) -> Iterator[Figure]:
    for name, sweep, times, target in [
        ("long sweep", work.normal(LONG_BLOCK), repeats, 0.97),
        ("normal.yaml", work.normal(), repeats * SHORT_ROW_FACTOR, 0.9),
    ]:
        ours, bare = side_by_side(
            {name: sweep.first, f"{name}, bare rayon loop": partial(work.bare_loop_like, sweep)},
            times,
        )
        what = f"{name} ({sweep.played():,} runs), throughput against a bare rayon loop"
        yield Figure(what, bare.wall_seconds / ours.wall_seconds, at_least=target, form="{:.1%}")


def jobs(work: Workloads, repeats: int) -> Iterator[Figure]:
    sweep = work.normal(LONG_BLOCK)
    one, two = side_by_side(
        {f"long sweep, --jobs {jobs}": partial(sweep.first, jobs) for jobs in (1, 2)}, repeats
    )
    speed_up = one.wall_seconds / two.wall_seconds
    yield Figure("long sweep, --jobs 2 against --jobs 1", speed_up, at_least=1.8)


def ticks(work: Workloads, repeats: int) -> Iterator[Figure]:
    sweep = work.normal()
    sweep.first()
    play = partial(work.bare_loop, [{**sweep.cells()["n20"], "count": 1000}], jobs=1)
    game_seconds = json.loads(play().output)["game_seconds"]
    (cost,) = side_by_side({"n20 on 1,000 seeds, one thread": lambda: play().cost}, repeats)
    pace = game_seconds / cost.cpu_seconds
    yield Figure("n20, game seconds per CPU second", pace, at_least=5000, form="{:,.0f}")


def joblib(work: Workloads, repeats: int) -> Iterator[Figure]:
    ours, peer = side_by_side(
        {
            "coin, 100 x 10,000": coin(work, 100, 10_000),
            "coin, 100 x 10,000, joblib": partial(joblib_coin, work.install_peers(), 100, 10_000),
        },
        repeats,
    )
    speed_up = peer.wall_seconds / ours.wall_seconds
    yield Figure("coin, 100 x 10,000, throughput against joblib", speed_up, at_least=2)
    yield Figure("coin, 100 x 10,000, memory", ours.peak_megabytes, at_most=500, form="{:.0f} MB")


def scale(work: Workloads, repeats: int) -> Iterator[Figure]:
    larger = [
        ("coin, 100 x 100,000", coin(work, 100, 100_000), 12),
        ("coin, 1,000 x 10,000", coin(work, 1000, 10_000), 12),
        ("coin, 10,000 x 100 with a baseline", coin(work, 10_000, 100, baseline=True), 5),
    ]
    contenders = {name: sweep for name, sweep, _ in larger}
    base, *costs = side_by_side(
        {"coin, 100 x 10,000": coin(work, 100, 10_000), **contenders}, repeats
    )
    for (name, _, limit), cost in zip(larger, costs, strict=True):
        time = cost.wall_seconds / base.wall_seconds
        memory = cost.peak_megabytes / base.peak_megabytes
        yield Figure(f"{name}, time against 100 x 10,000", time, at_most=limit)
        yield Figure(f"{name}, memory against 100 x 10,000", memory, at_most=limit)


def growth(work: Workloads, repeats: int) -> Iterator[Figure]:
    for dimension in DIMENSIONS:
        sizes = (dimension.usual, 10 * dimension.usual)
        usual, large = side_by_side(
            {f"{dimension.name}, {n:,}": dimension.sweep(work, n).first for n in sizes}, repeats
        )
        what = f"{dimension.name}, {sizes[1]:,} against {sizes[0]:,}"
        yield Figure(f"{what}, CPU", large.cpu_seconds / usual.cpu_seconds, at_most=12)
        yield Figure(f"{what}, memory", large.peak_megabytes / usual.peak_megabytes, at_most=12)


def interrupt(work: Workloads, _repeats: int) -> Iterator[Figure]:
    for cells, seeds, command in [(100, 100_000, "run"), (30_000, 100, "report")]:
        delay = longest_delay(work.coin(cells, seeds, baseline=True), command)
        what = f"`{command}` of coin, {cells:,} x {seeds:,}, longest delay after Ctrl-C"
        yield Figure(what, delay, at_most=1, form="{:.2f} s")


def xargs(work: Workloads, repeats: int) -> Iterator[Figure]:
    ours, peer = side_by_side(
        {
            "2,000 runs of echo": partial(work.echo(2000).of_size, 2000),
            "2,000 runs of echo, xargs -P2": partial(work.xargs_echo, 2000),
        },
        repeats * SHORT_ROW_FACTOR,
    )
    time = ours.wall_seconds / peer.wall_seconds
    yield Figure("2,000 runs of echo, time against xargs -P2", time, at_most=1.15)


def again(work: Workloads, repeats: int) -> Iterator[Figure]:
    sweep = work.normal()
    first, second = side_by_side(
        {"normal.yaml": sweep.first, "normal.yaml again": sweep.again}, repeats * SHORT_ROW_FACTOR
    )
    share = second.wall_seconds / first.wall_seconds
    yield Figure("normal.yaml again, against the first time", share, at_most=0.05, form="{:.1%}")


def copies(work: Workloads, repeats: int) -> Iterator[Figure]:
    project = LargeProject(work.release / "sweepgate", work.scratch / "large")
    project.create()
    turns = [(project.set_up_seconds(), project.cp_seconds()) for _ in range(repeats)]
    ours, peer = map(statistics.median, zip(*turns, strict=True))
    print(f"1 GB project: set up in {ours:.3f} s, a cp -r for each job in {peer:.3f} s", flush=True)
    yield Figure("1 GB project, setting up against a cp -r a job", ours / peer, at_most=1)
    switch = 1000 * project.seconds_per_cell()
    yield Figure("1 GB project, from cell to cell", switch, at_most=50, form="{:.1f} ms")
    share = project.share_read_again()
    yield Figure("1 GB project, read again to fingerprint it", share, at_most=0.01, form="{:.2%}")


def serve(work: Workloads, repeats: int) -> Iterator[Figure]:
    sweep = serving.slow_starter(work, 2000)
    ours, start_up = side_by_side(
        {
            "2,000 served runs": partial(sweep.of_size, 2000),
            "their game's start-up": serving.start_up_alone,
        },
        repeats,
    )
    time = ours.wall_seconds / start_up.wall_seconds
    yield Figure("2,000 served runs, time against one start-up", time, at_most=1.5)


def godot(work: Workloads, repeats: int) -> Iterator[Figure]:
    sweeps, runs = serving.godot(work), len(serving.GODOT_CELLS) * serving.GODOT_SEEDS
    served, singly = side_by_side(
        {
            "Godot 4 example, served": partial(sweeps.served.of_size, runs),
            "Godot 4 example, a process a run": partial(sweeps.singly.of_size, runs),
        },
        repeats,
    )
    sweeps.expect_equal_results()
    speed_up = singly.wall_seconds / served.wall_seconds
    yield Figure("Godot 4 example, served against a process a run", speed_up, at_least=10)


def questions(work: Workloads, repeats: int) -> Iterator[Figure]:
    small, large = (CardRuns(work, runs).create() for runs in (10_000, 100_000))
    plain, items, fewer_runs, few, many, refusal = side_by_side(
        {
            "100,000 runs": large.plain().first,
            "100,000 runs, 300 items": large.with_items().first,
            "10,000 runs, 300 items": small.with_items().first,
            "10,000 runs, 500 groups": small.by("of_500").first,
            "100,000 runs, 5,000 groups": large.by("of_5000").first,
            "100,000 runs, by seed": large.refusal,
        },
        repeats,
    )
    expect(listed(large.with_items(), "items"), ITEMS)
    expect(listed(large.by("of_5000"), "groups"), 5000)
    yield Figure("300 items, CPU against none", items.cpu_seconds / plain.cpu_seconds, at_most=3)
    for name, ten_times, once in [("runs", items, fewer_runs), ("runs and groups", many, few)]:
        time, memory = (
            ten_times.cpu_seconds / once.cpu_seconds,
            ten_times.peak_megabytes / once.peak_megabytes,
        )
        yield Figure(f"ten times the {name}, CPU", time, at_most=12)
        yield Figure(f"ten times the {name}, memory", memory, at_most=12)
    share = refusal.cpu_seconds / plain.cpu_seconds
    yield Figure("refusing a group for each seed, CPU against a plain report", share, at_most=1)


def coin(work: Workloads, cells: int, seeds: int, *, baseline: bool = False) -> Callable[[], Cost]:
    return partial(work.coin(cells, seeds, baseline=baseline).of_size, cells * seeds)


ROWS = {
    row.__name__: row
    for group in [
        (rayon, jobs, ticks, joblib, scale, growth, interrupt),
        (xargs, again, questions, serve, godot, copies),
    ]
    for row in group
}
