"""Play the sweeps that the notebooks read, then execute the notebooks on the fresh results.

The SWEEPGATE environment variable names the binary.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

FOLDER = Path(__file__).resolve().parent
SPECS = [
    FOLDER.parent / "experiments" / "normal.yaml",
    FOLDER.parent / "experiments" / "economy.yaml",
    FOLDER / "gold.yaml",
]
CELL_TIMEOUT_S = 300


def main() -> None:
    """Exit with an error at the first sweep or notebook that fails."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", action="store_true", help="write the executed notebooks back")
    arguments = parser.parse_args()
    binary = find_binary()

    with tempfile.TemporaryDirectory(prefix="sweepgate-notebooks-") as results:
        for spec in SPECS:
            play(binary, spec, Path(results) / spec.stem)
        os.environ["SWEEPGATE_RESULTS"] = results
        executed = {path: execute(path) for path in sorted(FOLDER.glob("*.ipynb"))}

    if arguments.save:
        for path, notebook in executed.items():
            save(notebook, path)


def find_binary() -> str:
    """Resolve SWEEPGATE, which is a path or the name of a program on the PATH."""
    name = os.environ.get("SWEEPGATE")
    if not name:
        sys.exit("error: set SWEEPGATE to the binary, such as target/release/sweepgate")
    binary = shutil.which(name)
    if binary is None:
        sys.exit(f"error: SWEEPGATE is `{name}`, which is not a program")
    return binary


def play(binary: str, spec: Path, out: Path) -> None:
    """Run one sweep, showing its output only if it is not accepted."""
    print(f"Playing {spec.name}", flush=True)
    command = [binary, "run", str(spec), "--out", str(out)]
    sweep = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if sweep.returncode != 0:
        sys.exit(f"{sweep.stdout}{sweep.stderr}error: {spec.name} exited with {sweep.returncode}")


def execute(path: Path) -> nbformat.NotebookNode:
    """Run every cell. A warning counts as an error: it may be a NaN on its way into the prose."""
    print(f"Executing {path.name}", flush=True)
    notebook: nbformat.NotebookNode = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    client = NotebookClient(notebook, timeout=CELL_TIMEOUT_S, record_timing=False)
    try:
        # Without encryption, the kernel prints a warning at every start.
        client.execute(cwd=str(FOLDER), transport_encryption="auto")
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        sys.exit(f"{error}\nerror: {path.name} failed")
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                sys.exit(f"{output.text}error: cell `{cell.id}` of {path.name} gave a warning")
    return notebook


def save(notebook: nbformat.NotebookNode, path: Path) -> None:
    """Replace the file atomically, without what would differ from one machine to the next."""
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
    draft = path.with_suffix(".tmp")
    nbformat.write(notebook, draft)  # type: ignore[no-untyped-call]
    draft.replace(path)
    print(f"Saved {path.name}")


if __name__ == "__main__":
    main()
