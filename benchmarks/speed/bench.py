"""Measures sweepgate against its speed targets. Exits 1 if one is missed.

`just bench` builds the programs first. Run it on a machine that is doing nothing else.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from rows import ROWS, Figure
from workloads import ROOT, Workloads


def main() -> int:
    parser = argparse.ArgumentParser(prog="just bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--repeats", type=int, default=3, help="of each long row (default: 3)")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"there is no row `{unknown[0]}`; choose from {', '.join(ROWS)}")
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")

    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.2f}. Medians, with the wall's range:")
    # Not in the system's temporary folder, which may be in memory and make saving free.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=target) as scratch:
        work = Workloads(target / "release", Path(scratch))
        rows = [ROWS[name] for name in arguments.rows or ROWS]
        figures = [figure for row in rows for figure in row(work, arguments.repeats)]
    print_table(figures)
    return 0 if all(figure.is_met for figure in figures) else 1


def print_table(figures: list[Figure]) -> None:
    table = [["Work", "Target", "Measured", "Met"]]
    for figure in figures:
        verdict = ("yes" if figure.is_met else "NO") if figure.target else ""
        table.append([figure.what, figure.target, figure.form.format(figure.measured), verdict])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    print()
    for row in table:
        print("|", " | ".join(map(str.ljust, row, widths)), "|")


if __name__ == "__main__":
    sys.exit(main())
