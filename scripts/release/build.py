"""Builds a wheel and an archive of the executable for each target. `just dist` runs this."""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import notices
from notices import ROOT

# Zig compiles the C in these on any system. A target for macOS needs Apple's tools, and so a Mac.
# Windows's is `gnullvm`, because the linker cannot drop unused functions from `gnu`.
ZIG_TARGETS = [
    "x86_64-unknown-linux-musl",
    "aarch64-unknown-linux-musl",
    "x86_64-pc-windows-gnullvm",
]
# Unoptimised dependencies have many identical functions, which Zig's linker cannot merge.
LINUX_LINKING = ["-Clinker=rust-lld", "-Clink-arg=--icf=all", "-Crelocation-model=static"]
LARGEST_DOWNLOAD = 20_000_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"default: {' '.join(ZIG_TARGETS)}")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument(
        "--debug", action="store_true", help="pack this machine's debug build, for a quick test"
    )
    args = parser.parse_args()
    if args.debug and args.targets:
        parser.error("--debug takes no target")
    out = args.out.resolve()
    # maturin finds Zig as a module of the first Python on the path.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for target in [rustc("--print=host-tuple")] if args.debug else args.targets or ZIG_TARGETS:
        wheel = build_wheel(target, out, args.debug)
        for file in (wheel, archive(wheel, target, args.debug)):
            size = file.stat().st_size
            is_large = size > LARGEST_DOWNLOAD and not args.debug
            print(f"{size / 1e6:5.1f} MB  {file}{'  (over 20 MB)' if is_large else ''}", flush=True)


def build_wheel(target: str, out: Path, debug: bool) -> Path:
    if debug:
        options = ["--profile=dev", "--strip", "--compatibility=linux", "--compression-level=1"]
    else:
        if not Path(rustc("--print=target-libdir", f"--target={target}")).is_dir():
            run("rustup", "target", "add", target)
        options = ["--release", f"--target={target}", "--compression-level=9"]
    uses_zig = target in ZIG_TARGETS and not debug
    if uses_zig and "linux" in target:
        # The executable is static, so one wheel serves both C libraries.
        options += ["--compatibility", "manylinux_2_17", "musllinux_1_1"]
        options += ["--zig", "--", *LINUX_LINKING]
    elif uses_zig:
        options += ["--zig", "--", "-Ctarget-feature=+crt-static"]
    notices.write(target, uses_zig)
    run("maturin", "build", f"--out={out}", *options)
    return max(out.glob("*.whl"), key=lambda wheel: wheel.stat().st_mtime)


def archive(wheel: Path, target: str, debug: bool) -> Path:
    """Packs the wheel's own executable and licences, so that the two cannot differ."""
    name = f"sweepgate-{wheel.name.split('-')[1]}-{target}"
    with zipfile.ZipFile(wheel) as source:
        paths = [path for path in source.namelist() if "/scripts/" in path or "/licenses/" in path]
        files = {f"{name}/{Path(path).name}": source.read(path) for path in paths}
    if "windows" in target:
        packed = wheel.with_name(f"{name}.zip")
        with zipfile.ZipFile(packed, "w") as zip_file:
            for path, content in files.items():
                zip_file.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED, 9)
        return packed
    packed = wheel.with_name(f"{name}.tar.xz")
    with tarfile.open(packed, "w:xz", preset=0 if debug else 6) as tar_file:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mtime = len(content), int(wheel.stat().st_mtime)
            entry.mode = 0o755 if path.endswith("/sweepgate") else 0o644
            tar_file.addfile(entry, io.BytesIO(content))
    return packed


def rustc(*arguments: str) -> str:
    return subprocess.check_output(["rustc", *arguments], cwd=ROOT, encoding="utf-8").strip()


def run(*words: str) -> None:
    if code := subprocess.run(words, cwd=ROOT, check=False).returncode:
        sys.exit(code)


if __name__ == "__main__":
    main()
