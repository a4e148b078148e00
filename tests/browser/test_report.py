"""report.html as a designer uses it."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import Locator, Page, expect

ARMS = """
model: coin
seeds: {A: {from: 0, count: 100}, B: {from: 100, count: 100}}
arms:
  fair: {}
  generous: {set: {p: 0.9}}
  harsh: {set: {p: 0.08}}
  nudged: {set: {p: 0.51}}
metrics:
  loot: {expr: value + 4 * win, unit: gold}
baseline: fair
show: [rate(win), median(loot)]
gates: [{check: rate(win) > 70%}]
accept: [generous]
"""

LARGE_GRID = """
model: coin
seeds: {A: {from: 0, count: 10}}
grid: {p: {from: 0.0001, to: 1, step: 0.0001}}
show: [rate(win)]
"""

HOSTILE_LABELS = [
    "</script><script>alert(1)</script>",
    "<img src=missing.png onerror=alert(2)>",
    "</text></svg><b>bold</b>",
    "<!--<script>",
    "\"'&amp; {{ 7 * 7 }}",
    "`<b>code</b>",
    "wide" * 60,
]


def sweepgate(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    if "SWEEPGATE" not in os.environ:
        pytest.fail("set SWEEPGATE to the path of the sweepgate binary")
    command = [str(Path(os.environ["SWEEPGATE"]).resolve()), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def open_report(page: Page, folder: Path, spec: str, exit_code: int = 0) -> None:
    (folder / "spec.yaml").write_text(spec)
    ran = sweepgate(folder, "run", "spec.yaml")
    assert ran.returncode == exit_code, ran.stderr
    page.goto((folder / "results/spec/report.html").as_uri())


def names(page: Page) -> Locator:
    return page.locator("#cell-table button[aria-expanded]")


def heading(page: Page, text: str) -> Locator:
    return page.locator("#cell-table thead").get_by_role("button", name=text)


def test_the_page_opens_on_the_outcome_and_its_reason(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, ARMS)
    expect(page.locator("h1")).to_have_text("accepted spec")
    expect(page.locator(".reason")).to_contain_text("generous passes")
    expect(page.locator(".reason")).to_be_in_viewport()


def test_a_flag_stands_beside_its_chart(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, ARMS)
    for flag, chart in [("bimodal", "Distribution of loot"), ("noise_level", "within noise")]:
        expect(page.locator(f"h3:text-is('{flag}') + ul + figure").first).to_contain_text(chart)


def test_columns_sort_by_value_in_both_directions(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, ARMS)
    heading(page, "rate(win)").click()
    expect(names(page)).to_have_text(["harsh", "fair", "nudged", "generous"])
    heading(page, "rate(win)").click()
    expect(names(page).first).to_have_text("generous")
    expect(page.locator("[aria-sort=descending]")).to_have_text("rate(win)")


def test_filters_combine(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, ARMS)
    page.select_option("#verdict", "fail")
    expect(names(page)).to_have_count(3)
    page.select_option("#flag", "noise_level")
    expect(names(page)).to_have_text(["nudged"])
    page.fill("#find", "p=0.08")
    expect(page.get_by_role("status")).to_have_text("No cell matches")
    page.select_option("#flag", "")
    expect(names(page)).to_have_text(["harsh"])


def test_the_keyboard_reaches_replay_commands_that_run(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, ARMS)
    heading(page, "flags").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".details small")).to_contain_text(["Worst", "Median", "Best"])
    for command in page.locator(".details pre").all_inner_texts():
        ran = sweepgate(tmp_path, *shlex.split(command)[1:])
        assert ran.returncode == 0, ran.stderr
    page.keyboard.press("Space")
    expect(page.locator(".details")).to_have_count(0)


def test_charts_follow_the_dark_theme(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, ARMS)

    def lightness(shape: str) -> int:
        fill = page.locator(f"figure {shape}").first.evaluate("e => getComputedStyle(e).fill")
        return sum(map(int, re.findall(r"\d+", fill))) // 3

    assert lightness("rect") > 200 and lightness("text") < 60
    page.emulate_media(color_scheme="dark")
    assert lightness("rect") < 60 and lightness("text") > 200


def test_hostile_labels_stay_text(page: Page, tmp_path: Path) -> None:
    runs = [
        json.dumps({"arm": label, "seed": seed, "score": seed + arm})
        for arm, label in enumerate(HOSTILE_LABELS)
        for seed in range(20)
    ]
    (tmp_path / "runs.jsonl").write_text("\n".join(runs))
    gate = {"name": HOSTILE_LABELS[1], "check": "median(score) > 100"}
    spec = {"data": {"file": "runs.jsonl"}, "baseline": HOSTILE_LABELS[0], "gates": [gate]}
    open_report(page, tmp_path, json.dumps(spec), exit_code=1)

    assert sorted(names(page).all_text_contents()) == sorted(HOSTILE_LABELS)
    for name in names(page).all():
        name.click()
    expect(page.locator("img, b")).to_have_count(0)
    expect(page.locator("script")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_ten_thousand_cells_are_paged_sorted_and_found(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, LARGE_GRID)
    expect(page.get_by_role("status")).to_have_text("1–50 of 10,000")
    assert page.locator("*").count() < 5000
    heading(page, "rate(win)").click()
    expect(names(page).first).to_have_text("p=0.0001")
    page.get_by_role("button", name="Next").click()
    expect(names(page).first).to_have_text("p=0.0051")
    page.fill("#find", "p=0.7777")
    expect(names(page)).to_have_text(["p=0.7777"])
