"""The schema under yaml-language-server, whose rules differ from the standard's in places."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from language_server import LanguageServer

ROOT = Path(__file__).parents[2]
HEADER = "# yaml-language-server: $schema=survival.json\nmodel: survival\n"


@pytest.fixture(scope="module")
def server():
    program = shutil.which("yaml-language-server")
    if not program:
        (pytest.fail if "CI" in os.environ else pytest.skip)("yaml-language-server is missing")
    server = LanguageServer(program)
    yield server
    server.close()


@pytest.fixture
def spec(tmp_path):
    schema = subprocess.check_output([os.environ["SWEEPGATE"], "schema", "survival"])
    (tmp_path / "survival.json").write_bytes(schema)
    return tmp_path / "spec.yaml"


def test_shipped_specs_have_no_problems(server):
    specs = sorted((ROOT / "experiments").rglob("*.yaml"))
    assert specs
    for path in specs:
        assert server.problems(path, path.read_text()) == [], path


@pytest.mark.parametrize(
    "mistake",
    [
        "gate: []",
        "set: {profile: godlike}",
        "grid: {xp_mult: {from: 1, until: 2}}",
        "tune: {knobs: {xp_mult: {from: 1, until: 2}}}",
    ],
)
def test_a_mistake_is_marked(server, spec, mistake):
    assert server.problems(spec, HEADER + mistake) != []


@pytest.mark.parametrize(
    "line",
    ["stop_early: no", "gates: rate(boss_seen) > 5%", "gates:", "show:", "slurm: {args: [-c, 4]}"],
)
def test_what_sweepgate_accepts_is_not_marked(server, spec, line):
    spec.write_text(f"{HEADER}seeds: {{A: {{from: 0, count: 99}}}}\n{line}")
    plan = [os.environ["SWEEPGATE"], "plan", spec.name]
    subprocess.run(plan, cwd=spec.parent, check=True, capture_output=True)
    assert server.problems(spec, spec.read_text()) == []


def test_a_knob_in_a_grid_has_help_and_its_range_completes(server, spec):
    server.problems(spec, HEADER + "grid:\n  xp_mult:\n    from: 1\n    ")
    assert "XP" in server.at("hover", spec, 3, 4)["contents"]["value"]
    offered = server.at("completion", spec, 5, 4)["items"]
    assert {"to", "step"} <= {item["label"] for item in offered}
