"""How long a command goes on after Ctrl-C."""

import shutil
import signal
import subprocess
import time

from workloads import JOBS, Sweep

INTERRUPTED = 130
MOMENTS = 8


def longest_delay(sweep: Sweep, command: str) -> float:
    """In seconds, over signals that are spread evenly through `run` or `report`."""
    whole = sweep.first().wall_seconds
    words = [str(sweep.binary), command, str(sweep.spec), f"--out={sweep.out}"]
    delays = []
    for moment in range(MOMENTS):
        if command == "run":
            shutil.rmtree(sweep.out)
        else:
            (sweep.out / "report.json").unlink(missing_ok=True)
        jobs = [f"--jobs={JOBS}"] if command == "run" else []
        quiet = subprocess.DEVNULL
        with subprocess.Popen([*words, *jobs], stdout=quiet, stderr=quiet) as child:
            time.sleep(whole * (moment + 0.5) / MOMENTS)
            sent = time.perf_counter()
            child.send_signal(signal.SIGINT)
            if child.wait() == INTERRUPTED:
                delays.append(time.perf_counter() - sent)
    return max(delays)
