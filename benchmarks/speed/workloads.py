"""The sweeps and their peers. Each checks that it did all the work that it was timed for."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from timing import Cost, Finished, run

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
JOBS = 2
FIRST_SEED = 5000
# Accepted, rejected and inconclusive: the sweep was played and judged.
JUDGED = (0, 1, 3)


@dataclass(frozen=True)
class Sweep:
    binary: Path
    spec: Path

    @property
    def out(self) -> Path:
        return self.spec.with_suffix("")

    def first(self, jobs: int = JOBS) -> Cost:
        """`run` into a new folder."""
        shutil.rmtree(self.out, ignore_errors=True)
        return self._run(jobs)

    def again(self) -> Cost:
        """`run` into the folder that `first` left."""
        cost = self._run(JOBS)
        expect(self.played(), 0)
        return cost

    def of_size(self, runs: int) -> Cost:
        cost = self.first()
        expect(self.played(), runs)
        return cost

    def played(self) -> int:
        return int(json.loads((self.out / "manifest.json").read_text())["played"])

    def cells(self) -> dict[str, dict[str, object]]:
        """The knobs and seeds that `first` played, by cell, as the bare loop takes them."""
        return {
            cell["name"]: {
                "knobs": cell["knobs"],
                "from": FIRST_SEED,
                "count": cell["pooled"]["runs"],
            }
            for cell in json.loads((self.out / "report.json").read_text())["cells"]
        }

    def _run(self, jobs: int) -> Cost:
        command = [str(self.binary), "run", str(self.spec), f"--out={self.out}", f"--jobs={jobs}"]
        return run(command, exit_codes=JUDGED).cost


@dataclass(frozen=True)
class Workloads:
    release: Path
    """Cargo's folder of release builds."""
    scratch: Path

    def normal(self, block_size: int = 40) -> Sweep:
        """experiments/normal.yaml, with this many seeds in each of its two blocks."""
        text = (ROOT / "experiments/normal.yaml").read_text()
        for block in range(2):
            shipped = f"from: {FIRST_SEED + 40 * block}, count: 40"
            if shipped not in text:
                sys.exit(f"normal.yaml no longer has a block with `{shipped}`")
            resized = f"from: {FIRST_SEED + block_size * block}, count: {block_size}"
            text = text.replace(shipped, resized)
        return self.sweep(f"normal-{block_size}", text)

    def coin(self, cells: int, seeds: int, *, baseline: bool = False) -> Sweep:
        grid = {"p": {"from": 0.05, "to": 0.95, "count": cells - baseline}}
        # Off the grid, since cells with the same knobs share their runs.
        control: dict[str, object] = {"control": {"set": {"p": 0.51}}} if baseline else {}
        spec: dict[str, object] = {
            "model": "coin",
            "seeds": {"A": {"from": 0, "count": seeds}},
            "arms": {"biased": {"grid": grid}, **control},
            "show": ["rate(win)", "median(value)"],
            "gates": [{"check": "rate(win) >= 50%"}],
            "accept": "any",
            **({"baseline": "control"} if baseline else {}),
        }
        return self.sweep(f"coin-{cells}-{seeds}", json.dumps(spec))

    def echo(self, runs: int) -> Sweep:
        spec = {
            "command": {"run": ["echo", '{{"value": {seed}}}']},
            "seeds": {"A": {"from": 0, "count": runs}},
        }
        return self.sweep("echo", json.dumps(spec))

    def xargs_echo(self, runs: int) -> Cost:
        seeds = self.scratch / "seeds.txt"
        seeds.write_text("".join(f"{seed}\n" for seed in range(runs)))
        finished = run(["xargs", f"-P{JOBS}", "-I@", "echo", '{"value": @}'], stdin=seeds)
        expect(finished.output.count("value"), runs)
        return finished.cost

    def bare_loop(self, cells: list[dict[str, object]], jobs: int) -> Finished:
        path = self.scratch / "cells.json"
        path.write_text(json.dumps(cells))
        variables = {"RAYON_NUM_THREADS": str(jobs)}
        return run([self.release / "examples/bare_loop", path], variables=variables)

    def bare_loop_like(self, sweep: Sweep) -> Cost:
        finished = self.bare_loop(list(sweep.cells().values()), JOBS)
        expect(json.loads(finished.output)["runs"], sweep.played())
        return finished.cost

    def install_peers(self) -> Path:
        """Returns a Python that has them."""
        venv = self.release.parent / "bench-venv"
        python = venv / "bin/python"
        if not python.exists():
            subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r"]
        subprocess.run([python, *install, HERE / "requirements.txt"], check=True)
        return python

    def sweep(self, name: str, text: str) -> Sweep:
        spec = self.scratch / f"{name}.yaml"
        spec.write_text(text)
        return Sweep(self.release / "sweepgate", spec)


def joblib_coin(python: Path, cells: int, seeds: int) -> Cost:
    finished = run([python, HERE / "joblib_coin.py", str(cells), str(seeds), str(JOBS)])
    expect(int(finished.output), cells * seeds)
    return finished.cost


def expect(runs: int, wanted: int) -> None:
    if runs != wanted:
        sys.exit(f"{runs} runs were played in place of {wanted}, so the times cannot be compared")
