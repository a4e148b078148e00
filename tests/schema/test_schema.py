"""Every shipped spec points to a schema and satisfies it, as an editor would check."""

import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

ROOT = Path(__file__).parents[2]
SPECS = sorted((ROOT / "experiments").rglob("*.yaml"))


def errors(text, schema_path):
    schema = json.loads(schema_path.read_text())
    Draft7Validator.check_schema(schema)
    spec = YAML(typ="safe").load(text)
    return [error.message for error in Draft7Validator(schema).iter_errors(spec)]


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.stem)
def test_a_shipped_spec_satisfies_the_schema_it_names(spec):
    text = spec.read_text()
    named = re.match(r"# yaml-language-server: \$schema=(\S+)\n", text)
    assert named
    assert errors(text, spec.parent / named[1]) == []


@pytest.mark.parametrize(
    "mistake",
    [
        "gate: []",
        "set: {biomass_start_frac: 0.01}",
        "set: {profile: godlike}",
        "arms: {a: {set: {max_hp_mult: much}}}",
        "grid: {xp_mult: {from: 1, until: 2}}",
        "seeds: {A: {from: -1, count: 3}}",
        "data: {file: runs.csv}",
    ],
)
def test_the_schema_catches_a_mistake(mistake):
    schema = ROOT / "schema/survival.json"
    assert errors("model: survival\n", schema) == []
    assert errors(f"model: survival\n{mistake}", schema) != []
