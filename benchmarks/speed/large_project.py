"""A game of 1 GB in 20,000 files, whose one knob lies in a file. Needs Linux."""

import json
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from timing import run
from workloads import JOBS, expect

FOLDERS = 200
FILES_PER_FOLDER = 100
FILE_BYTES = 50_000
CELLS = 200
# Notes when and where it was started.
BOT = """echo "$(date +%s.%N) $PWD" >> "$STARTS"
echo "{\\"hp\\": $(cut -d= -f2 balance.ini)}"
"""


@dataclass(frozen=True)
class LargeProject:
    binary: Path
    scratch: Path

    def create(self) -> None:
        for folder in range(FOLDERS):
            assets = self.scratch / f"game/assets/{folder}"
            assets.mkdir(parents=True)
            for file in range(FILES_PER_FOLDER):
                (assets / f"{file}.bin").write_bytes(os.urandom(FILE_BYTES))
        (self.scratch / "game/balance.ini").write_text("hp=0\n")
        (self.scratch / "game/bot.sh").write_text(BOT)
        (self.scratch / "tmp").mkdir()
        spec = {
            "command": {
                "run": ["sh", "bot.sh", "{seed}"],
                "dir": "game",
                "knobs": {"hp": {"file": "balance.ini", "at": "hp"}},
            },
            "seeds": {"A": {"from": 0, "count": 1}},
            "grid": {"hp": list(range(1, CELLS + 1))},
        }
        (self.scratch / "spec.yaml").write_text(json.dumps(spec))

    def cp_seconds(self) -> float:
        """One `cp -r` for each job."""
        copies = [self.scratch / f"tmp/{job}" for job in range(JOBS)]
        os.sync()
        costs = [run(["cp", "-r", self.scratch / "game", copy]).cost for copy in copies]
        for copy in copies:
            shutil.rmtree(copy)
        return sum(cost.wall_seconds for cost in costs)

    def set_up_seconds(self) -> float:
        """From the start of a first sweep until every job that plays has begun to."""
        return max(min(times) for times in self._first_sweep(JOBS).values())

    def seconds_per_cell(self) -> float:
        """From one cell's run to the next cell's, with the run itself."""
        (times,) = self._first_sweep(1).values()
        return (max(times) - min(times)) / (CELLS - 1)

    def share_read_again(self) -> float:
        """The bytes read to fingerprint a game that has been swept, as a share of its size."""
        script = '"$0" plan "$1/spec.yaml" --out "$1/out" --json >&2 && cat /proc/$$/io'
        lines = run(["sh", "-c", script, self.binary, self.scratch]).output.splitlines()
        read = dict(line.split(": ") for line in lines)["rchar"]
        return int(read) / (FOLDERS * FILES_PER_FOLDER * FILE_BYTES)

    def _first_sweep(self, jobs: int) -> dict[str, list[float]]:
        """The seconds after which each run started, by working folder."""
        out, starts = self.scratch / "out", self.scratch / "starts.txt"
        shutil.rmtree(out, ignore_errors=True)
        starts.write_text("")
        os.sync()
        began = time.time()
        run(
            [self.binary, "run", self.scratch / "spec.yaml", f"--out={out}", f"--jobs={jobs}"],
            variables={"STARTS": str(starts), "TMPDIR": str(self.scratch / "tmp")},
        )
        times: dict[str, list[float]] = {}
        for line in starts.read_text().splitlines():
            when, folder = line.split(" ", 1)
            times.setdefault(folder, []).append(float(when) - began)
        expect(sum(map(len, times.values())), CELLS)
        return times
