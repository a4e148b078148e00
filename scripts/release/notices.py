"""Writes LICENSE-THIRD-PARTY: the licences of all that is linked into the executable."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOTICES = ROOT / "LICENSE-THIRD-PARTY"
LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
UNLINKED_FOLDERS = {"contrib", "examples", "programs", "tests"}
# zstd offers the GPL there, as an alternative to the BSD licence beside it.
DECLINED = {"zstd/COPYING"}
PREFACE = """\
The sweepgate executable includes the software below. Each crate is listed with its licence and
authors, and the licence files that come with it follow. Where a crate comes with none, the
standard text of its licence applies. The Rust standard library is copyright The Rust Project
Contributors, under MIT OR Apache-2.0, and SQLite is in the public domain.
"""


def write(target: str, uses_zig: bool) -> Path:
    crates, owners_of = [], defaultdict(list)
    for name, summary, folder in linked_crates(target):
        crates.append(f"{name}: {summary}\n")
        for file in licence_files(folder):
            owners_of[read(file)].append(f"{name}, {file.relative_to(folder).as_posix()}")
    for name, file in zig_libraries(target) if uses_zig else []:
        owners_of[read(file)].append(name)
    rule = "=" * 79
    texts = ["\n".join([rule, *owners, rule, "", text, ""]) for text, owners in owners_of.items()]
    NOTICES.write_bytes("\n".join([PREFACE, "".join(crates), *texts]).encode())
    return NOTICES


def linked_crates(target: str) -> Iterator[tuple[str, str, Path]]:
    """The name and version, the licence and authors, and the folder of each."""
    # Only `cargo tree` resolves features as a build does.
    options = ["--edges=normal,no-proc-macro", "--prefix=none", f"--target={target}"]
    tree = cargo("tree", "--package=sweepgate", *options)
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    for crate in json.loads(cargo("metadata", "--format-version=1"))["packages"]:
        name = f"{crate['name']} v{crate['version']}"
        if crate["source"] and name in linked:
            if not crate["license"]:
                sys.exit(f"{name} names no licence")
            summary = "; ".join([crate["license"], *crate["authors"]])
            yield name, summary, Path(crate["manifest_path"]).parent


def licence_files(folder: Path) -> Iterator[Path]:
    """Subfolders count, since crates bundle C libraries and fonts."""
    for file in sorted(folder.rglob("*")):
        path = file.relative_to(folder)
        is_unused = UNLINKED_FOLDERS.intersection(path.parts) or path.as_posix() in DECLINED
        if file.is_file() and LICENCE_FILE.match(file.name) and not is_unused:
            yield file


def zig_libraries(target: str) -> Iterator[tuple[str, Path]]:
    files = {"Zig's runtime library": "LICENSE", "LLVM libunwind": "lib/libunwind/LICENSE.TXT"}
    if "windows" in target:
        files["MinGW-w64"] = "lib/libc/mingw/COPYING"
    else:
        files["musl"] = "lib/libc/musl/COPYRIGHT"
    for name, path in files.items():
        yield name, Path(str(distribution("ziglang").locate_file(f"ziglang/{path}")))


def read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip("\n")


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=ROOT, encoding="utf-8")
