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

NUMBERED_ARMS = """
model: coin
seeds: {A: {from: 0, count: 20}}
arms: {n20: {set: {p: 0.5}}, n2: {set: {p: 0.15}}, n3: {set: {p: 0.075}}}
show: [rate(win)]
"""

FILE_KNOBS = """
command:
  run: [sh, bot.sh, "{seed}"]
  dir: game
  knobs: {hp: {file: balance.ini, at: hp}, map: {file: balance.ini, at: map}}
seeds: {A: {from: 0, count: 20}, B: {from: 20, count: 20}}
gates: [{check: median(score) > 50}]
accept: any
"""

BOT = """hp=$(sed -n 's/^hp = //p' balance.ini)
echo "{\\"score\\": $((hp + $1 % 5 + (hp > 35) * 100))}"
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
    return page.locator("#cell-table .name button")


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
    expect(page.locator("figure[id^=all-cells]")).to_contain_text("lowest, 0%: p=0.0001")
    heading(page, "rate(win)").click()
    expect(names(page).first).to_have_text("p=0.0001")
    page.get_by_role("button", name="Next").click()
    expect(names(page).first).to_have_text("p=0.0051")
    page.fill("#find", "p=0.7777")
    expect(names(page)).to_have_text(["p=0.7777"])


def open_file_game(page: Page, folder: Path, rest: str) -> None:
    (folder / "game").mkdir()
    (folder / "game/balance.ini").write_text("hp = 5\nmap = 1\n")
    (folder / "game/bot.sh").write_text(BOT)
    open_report(page, folder, FILE_KNOBS + rest)


@pytest.mark.parametrize("width", [390, 1280])
def test_the_first_screen_says_what_to_ship(page: Page, tmp_path: Path, width: int) -> None:
    page.set_viewport_size({"width": width, "height": 844})
    open_file_game(page, tmp_path, "grid: {hp: [10, 20, 30, 40]}")
    for words in ["Setting to ship: hp=40", "steeply between hp 30 and 40", "apply spec.yaml"]:
        expect(page.locator("header").get_by_text(words)).to_be_in_viewport()

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    command = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert sweepgate(tmp_path, *command[1:], "--write").returncode == 0
    assert (tmp_path / "game/balance.ini").read_text() == "hp = 40\nmap = 1\n"


def test_no_command_writes_a_situation_into_the_game(page: Page, tmp_path: Path) -> None:
    open_file_game(page, tmp_path, "grid: {hp: [10, 40], map: [1, 2]}\nacross: [map]")
    expect(page.locator("header p.strong")).to_have_text("Setting to ship: hp=40")
    expect(page.locator("header pre")).to_have_count(0)


def test_a_rejected_sweep_offers_nothing_to_ship(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, ARMS.replace("[generous]", "[generous, harsh]"), exit_code=1)
    expect(page.locator("header p.strong")).to_have_count(0)


def test_a_comparison_gives_both_values(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, ARMS)
    expect(page.locator("header p.strong")).to_have_text("Setting to ship: generous")
    expect(page.locator("header p.strong + p")).to_have_text("It sets p=0.9.")
    cells = json.loads((tmp_path / "results/spec/report.json").read_text())["cells"]
    rates = {cell["name"]: cell["pooled"]["stats"]["rate(win)"]["value"] for cell in cells}
    shown = page.locator("header tbody tr").first.locator("td").all_inner_texts()[1:3]
    assert [float(text.split("%")[0]) / 100 for text in shown] == pytest.approx(
        [rates["generous"], rates["fair"]]
    )


def test_a_term_is_explained_where_it_stands(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, ARMS)
    page.locator(".reason").get_by_role("button", name="margin").press("Enter")
    expect(page.locator(".reason")).to_contain_text("margin (The gate is clearly met")


def test_names_link_to_cells_and_charts_and_back_returns(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, ARMS)
    page.locator(".reason").get_by_role("link", name="generous").press("Enter")
    expect(names(page)).to_have_text(["generous"])
    expect(names(page)).to_be_focused()
    expect(page.locator(".details")).to_be_in_viewport()
    page.go_back()
    expect(names(page)).to_have_count(4)
    expect(page.locator("h1")).to_be_in_viewport()
    page.locator("header").get_by_role("link", name="rate(win)").first.click()
    expect(page.locator("figure:target")).to_contain_text("rate(win)")


def test_back_and_a_shared_address_restore_the_table(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, ARMS)
    page.select_option("#verdict", "passing")
    names(page).click()
    address = page.url
    page.select_option("#verdict", "fail")
    page.get_by_role("navigation").get_by_role("link", name="Gates").click()
    expect(names(page)).to_have_count(3)
    page.go_back()
    page.go_back()
    other = page.context.new_page()
    other.goto(address)
    for one in [page, other]:
        expect(names(one)).to_have_text(["generous"])
        expect(one.locator("#verdict")).to_have_value("passing")
        expect(one.locator(".details")).to_have_count(1)


def test_knobs_sort_as_numbers_and_names_are_found_exactly(page: Page, tmp_path: Path) -> None:
    open_report(page, tmp_path, NUMBERED_ARMS)
    page.locator("#cell-table thead").get_by_role("button", name="p", exact=True).click()
    expect(page.locator("td.knob")).to_have_text(["0.075", "0.15", "0.5"])
    for query, found in [("n2", ["n2"]), ("n2*", ["n2", "n20"]), ("p=0.5", ["n20"])]:
        page.fill("#find", query)
        expect(names(page)).to_have_text(found)


def test_numbers_in_names_sort_by_value(page: Page, tmp_path: Path) -> None:
    labels = ["x=-10", "x=-2", "x=0.15", "x=0.5", "x=2", "x=10"]
    runs = [json.dumps({"arm": arm, "seed": 0, "score": 1}) for arm in sorted(labels)]
    (tmp_path / "runs.jsonl").write_text("\n".join(runs))
    open_report(page, tmp_path, "data: {file: runs.jsonl}\nshow: [mean(score)]")
    heading(page, "cell").click()
    expect(names(page)).to_have_text(labels)


def test_a_phone_shows_the_page_and_a_cell_s_details_whole(page: Page, tmp_path: Path) -> None:
    page.set_viewport_size({"width": 390, "height": 844})
    open_report(page, tmp_path, ARMS)
    names(page).first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    button = page.locator(".details").get_by_role("button", name="Copy").first
    assert button.evaluate("e => e.getBoundingClientRect().right") <= 390


def test_a_phone_shows_a_regression_and_each_verdict_without_scrolling_sideways(
    page: Page, tmp_path: Path
) -> None:
    gate = "{name: most players win their first fight with the ogre, check: rate(win) > 20%}"
    seeds = "seeds: {A: {from: 0, count: 100}, B: {from: 100, count: 100}}"
    (tmp_path / "spec.yaml").write_text(f"model: coin\n{seeds}\ngates: [{gate}]")
    assert sweepgate(tmp_path, "run", "spec.yaml", "--set", "p=0.9").returncode == 0
    flags = ["--against", "last", "--regressions-only", "--tolerance", "5%"]
    assert sweepgate(tmp_path, "run", "spec.yaml", *flags).returncode == 1
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "results/spec/report.html").as_uri())

    expect(page.locator("header")).to_contain_text("1 regression since sweep 1.")
    parts = page.locator(".caption div, td.good:last-child, td.bad:last-child")
    assert {"regression", "✓ pass with margin"} <= {
        text.strip() for text in parts.all_inner_texts()
    }
    assert max(parts.evaluate_all("all => all.map(it => it.getBoundingClientRect().right)")) < 390
