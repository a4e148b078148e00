"""Follows the GitHub workflow in docs/ci.md: its shell steps, under its conditions."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from ruamel.yaml import YAML

PAGE = (Path(__file__).parents[2] / "docs/ci.md").read_text()
SPEC, WORKFLOW = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
(BOT,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
NERFED = BOT.replace("BOSS_HP = 40", "BOSS_HP = 55")


def reshuffled(bot):
    return bot.replace("    print(", "    dice.random()\n    print(")


def check_out(checkout, base, commit):
    """`base` and `commit` are the bot on either side, or `None` where there is none."""
    git = ["git", "-C", checkout, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    checkout.mkdir()
    subprocess.run([*git, "init", "-q"], check=True)
    for bot in (base, commit):
        if bot:
            (checkout / "balance.yaml").write_text(SPEC)
            (checkout / "bot.py").write_text(bot)
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", "change", "--allow-empty"], check=True)


def failed_steps(folder, base, commit):
    (folder / "bin").mkdir()
    (folder / "bin/sweepgate").symlink_to(Path(os.environ["SWEEPGATE"]).resolve())
    env = os.environ | {
        "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_STEP_SUMMARY": str(folder / "summary.md"),
    }
    checkout, failed = folder / "game", []
    for step in YAML(typ="safe").load(WORKFLOW)["jobs"]["balance"]["steps"]:
        condition = step.get("if", "")
        needed = re.findall(r"hashFiles\('(.*?)'\) != ''", condition)
        has_files = all((checkout / path).exists() for path in needed)
        if not has_files or (failed and "!cancelled()" not in condition):
            continue
        if step.get("uses", "").startswith("actions/checkout"):
            check_out(checkout, base, commit)
        elif "run" in step:
            shell = subprocess.run(["bash", "-ec", step["run"]], cwd=checkout, env=env, check=False)
            failed += [step["name"]] * (shell.returncode != 0)
    return failed


@pytest.mark.parametrize(
    ("base", "commit", "summary"),
    [
        (None, BOT, "accepted"),
        (BOT, BOT, "Every seed gave the same"),
        (BOT, reshuffled(BOT), "Runs differ"),
        (NERFED, reshuffled(NERFED), "No regression"),
    ],
    ids=["first pull request", "unchanged game", "one more draw", "gate that failed before"],
)
def test_a_sound_commit_passes(tmp_path, base, commit, summary):
    assert failed_steps(tmp_path, base, commit) == []
    assert summary in (tmp_path / "summary.md").read_text()


def test_a_nerf_fails(tmp_path):
    assert failed_steps(tmp_path, BOT, reshuffled(NERFED)) == ["Fail on a regression"]
    assert "1 regression" in (tmp_path / "summary.md").read_text()
