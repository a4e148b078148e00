"""Follows the GitHub workflow in docs/ci.md: its shell steps, under its conditions."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from ruamel.yaml import YAML

PAGE = (Path(__file__).parents[2] / "docs/ci.md").read_text()
SPEC, WORKFLOW = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)


def failed_steps(folder, base, commit):
    """`base` and `commit` are the spec on either side, or `None` where there is none."""
    (folder / "bin").mkdir()
    (folder / "bin/sweepgate").symlink_to(Path(os.environ["SWEEPGATE"]).resolve())
    env = os.environ | {
        "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_STEP_SUMMARY": str(folder / "summary.md"),
    }
    failed = []
    for step in YAML(typ="safe").load(WORKFLOW)["jobs"]["balance"]["steps"]:
        condition = step.get("if", "")
        needed = re.findall(r"hashFiles\('(.*?)'\) != ''", condition)
        has_files = all((folder / path).exists() for path in needed)
        if not has_files or (failed and "!cancelled()" not in condition):
            continue
        if step.get("uses", "").startswith("actions/checkout"):
            checkout = folder / step["with"]["path"]
            checkout.mkdir()
            if spec := base if "ref" in step["with"] else commit:
                (checkout / "balance.yaml").write_text(spec)
        elif "run" in step:
            shell = subprocess.run(["bash", "-ec", step["run"]], cwd=folder, env=env, check=False)
            failed += [step["name"]] * (shell.returncode != 0)
    return failed


@pytest.mark.parametrize("base", [None, SPEC], ids=["first pull request", "unchanged game"])
def test_a_sound_commit_passes(tmp_path, base):
    assert failed_steps(tmp_path, base, SPEC) == []
    assert "accepted" in (tmp_path / "summary.md").read_text().lower()


def test_a_changed_game_fails(tmp_path):
    changed = SPEC + "set: {shot_dmg_mult: 0.55}\n"
    assert "Fail on a change beyond noise" in failed_steps(tmp_path, SPEC, changed)
