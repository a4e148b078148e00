import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import game
import pytest


def sweepgate(folder, *args):
    program = Path(os.environ["SWEEPGATE"]).resolve()
    done = subprocess.run([program, *args], cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1, 3), done.stderr
    return done.stdout


@pytest.fixture(params=["command", "data", "report", "merge"])
def sweep(request, tmp_path):
    """Asks `questions` of game.py by one route. Returns the report and the raw rows."""

    def ask(mode, questions, grid=None, seeds=200):
        grid = grid or {}
        points = [dict(zip(grid, at, strict=True)) for at in itertools.product(*grid.values())]
        rows = [
            knobs | row
            for knobs in points
            for seed in range(seeds)
            for row in game.rows(seed, knobs | {"mode": mode})
        ]
        per_seed = {"per_seed": "all"} if mode in ("attempts", "copies") else {}
        half = seeds // 2
        spec = {"seeds": {"A": {"from": 0, "count": half}, "B": {"from": half, "count": half}}}
        if request.param == "data":
            (tmp_path / "runs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
            spec["data"] = {"file": "runs.jsonl", "knob_columns": list(grid), **per_seed}
        else:
            shutil.copy(game.__file__, tmp_path)
            run = [sys.executable, "game.py", "{seed}", "{count}", "{knobs_file}"]
            spec["command"] = {"run": run, "batch": half, "output": per_seed, "inputs": ["*.py"]}
            spec |= {"set": {"mode": mode}, "grid": grid}
        (tmp_path / "spec.yaml").write_text(json.dumps(spec | questions, indent=1))

        if request.param == "merge":
            for shard in "12":
                sweepgate(tmp_path, "run", "spec.yaml", "--shard", f"{shard}/2", "--out", shard)
            sweepgate(tmp_path, "merge", "spec.yaml", "1", "2", "--out", "out")
        elif request.param == "report":
            # The runs are stored before any question is asked of them.
            (tmp_path / "bare.yaml").write_text(json.dumps(spec))
            sweepgate(tmp_path, "run", "bare.yaml", "--out", "out")
            sweepgate(tmp_path, "report", "spec.yaml", "--out", "out")
        else:
            sweepgate(tmp_path, "run", "spec.yaml", "--out", "out")
        return json.loads((tmp_path / "out/report.json").read_text()), rows

    return ask
