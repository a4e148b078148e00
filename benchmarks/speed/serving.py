"""The sweeps that measure `serve: true`."""

import json
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from timing import Cost, run
from workloads import HERE, ROOT, Sweep, Workloads

SLOW_STARTER = [sys.executable, str(HERE / "slow_starter.py")]
GODOT_CELLS = [60, 90, 120]
GODOT_SEEDS = 100


@dataclass(frozen=True)
class GodotSweeps:
    """The Godot 4 example's grid, played both ways."""

    served: Sweep
    singly: Sweep

    def expect_equal_results(self) -> None:
        served, singly = (it.out / "summary.csv" for it in (self.served, self.singly))
        if served.read_text() != singly.read_text():
            sys.exit("the served Godot game gave other results, so the times cannot be compared")


def start_up_alone() -> Cost:
    return run(SLOW_STARTER).cost


def slow_starter(work: Workloads, runs: int) -> Sweep:
    command = {"run": SLOW_STARTER, "serve": True}
    spec = {"command": command, "seeds": {"A": {"from": 0, "count": runs}}}
    return sweep_in(work, "slow-starter", spec)


def godot(work: Workloads) -> GodotSweeps:
    def sweep(name: str, bot: str, keys: Mapping[str, object]) -> Sweep:
        knobs = {"boss_hp": {"file": "data/enemies.json", "at": "boss.hp"}}
        command = {"run": ["godot", "--headless", "-s", bot], "dir": "../arena", "knobs": knobs}
        seeds = {"A": {"from": 1, "count": GODOT_SEEDS}}
        spec = {"command": {**command, **keys}, "seeds": seeds, "grid": {"boss_hp": GODOT_CELLS}}
        return sweep_in(work, name, spec)

    game = Path(shutil.copytree(ROOT / "experiments/godot4/game", work.scratch / "arena"))
    shutil.copy(HERE / "served_bot.gd", game / "tools")
    bot = game / "tools/bot.gd"
    if "const GAMES := 100" not in bot.read_text():
        sys.exit("the Godot 4 example's bot no longer has `const GAMES := 100`")
    bot.write_text(bot.read_text().replace("const GAMES := 100", "const GAMES := 1"))
    seed = {"file": "tools/bot.gd", "at": "FIRST_SEED"}
    return GodotSweeps(
        served=sweep("godot-served", "tools/served_bot.gd", {"serve": True}),
        singly=sweep("godot-singly", "tools/bot.gd", {"seed": seed}),
    )


def sweep_in(work: Workloads, name: str, spec: Mapping[str, object]) -> Sweep:
    """In a folder of its own, since a command's whole folder is fingerprinted."""
    path = work.scratch / name / "sweep.yaml"
    path.parent.mkdir()
    path.write_text(json.dumps(spec))
    return Sweep(work.release / "sweepgate", path)
