"""`groups[]` and `items[]` of report.json against the same numbers worked out from the raw rows."""

import re
from collections import Counter
from itertools import pairwise, product
from statistics import fmean

import pytest
import reference
from game import CARDS, STRENGTH

LEVELS = [1, 2, 20]
BOTS = ["novice", "expert"]
GRID = {"level": LEVELS, "bot": BOTS}
HEROES = sorted(STRENGTH)


def having(rows, **values):
    return [row for row in rows if all(row[name] == value for name, value in values.items())]


def column(rows, name):
    return [row[name] for row in rows]


def groups(report, stat, count):
    """Those of a stat or a gate's check, of which there must be `count`."""
    found = [group for group in report["groups"] if group.get("check", group["stat"]) == stat]
    assert len(found) == count, found
    return found


def shown(report, stat):
    (cell,) = report["cells"]
    return cell["pooled"]["stats"][stat]


def expect(group, expected, runs=None):
    value, interval = expected
    assert group["value"] == pytest.approx(value, abs=1e-9), group
    assert group["ci"] == pytest.approx(list(interval), abs=1e-5), group
    assert runs is None or group["runs"] == runs, group


def expect_rate(group, values, alpha=0.025):
    expect(group, reference.rate(values, alpha), len(values))


def test_where_selects_runs(sweep):
    show = ["median(time_s where won)", "mean(time_s where won)", 'rate(won where weapon == "bow")']
    report, rows = sweep("climb", {"show": show})
    times = column(having(rows, won=True), "time_s")
    expect(shown(report, show[0]), reference.middle(times))
    expect(shown(report, show[1]), reference.mean(times))
    expect(shown(report, show[2]), reference.rate(column(having(rows, weapon="bow"), "won")))


def test_by_splits_each_cell_at_a_label_or_at_the_items_of_a_list(sweep):
    show = [
        {"stat": "rate(won)", "by": "weapon"},
        {"stat": "mean(time_s)", "by": ["weapon", "won"]},
        {"stat": "rate(item in picked)", "by": "offered"},
    ]
    report, rows = sweep("climb", {"show": show}, {"level": [1, 2]}, seeds=400)
    for group in groups(report, "rate(won)", 6):
        runs = having(rows, level=group["knobs"]["level"], **group["by"])
        expect_rate(group, column(runs, "won"))
    for group in groups(report, "mean(time_s)", 12):
        times = column(having(rows, level=group["knobs"]["level"], **group["by"]), "time_s")
        expect(group, reference.mean(times), len(times))
    for group in groups(report, "rate(item in picked)", 8):
        card, runs = group["by"]["offered"], having(rows, level=group["knobs"]["level"])
        saw_it = [run for run in runs if any(card in offer for offer in run["offered"])]
        expect_rate(group, [card in run["picked"] for run in saw_it])


def test_over_pools_cells_with_equal_weight_and_the_seed_as_the_unit(sweep):
    show = [{"stat": stat, "over": "level"} for stat in ("rate(won)", "rate(won where floor > 2)")]
    report, rows = sweep("climb", {"show": show}, GRID)
    for group in groups(report, "rate(won)", 2):
        runs = having(rows, bot=group["knobs"]["bot"])
        assert len(group["cells"]) == 3 and "level" not in group["knobs"]
        expect(group, reference.bounded((run["seed"], run["won"], 1) for run in runs), len(runs))
    for group in groups(report, "rate(won where floor > 2)", 2):
        runs = [run for run in having(rows, bot=group["knobs"]["bot"]) if run["floor"] > 2]
        # The cells weigh equally before the condition selects among their runs.
        expect(group, reference.bounded((run["seed"], run["won"], 1) for run in runs), len(runs))


def test_along_compares_neighbours_seed_by_seed(sweep):
    spike, skill = "rate(won) never falls by 20%", "rate(won) rises"
    gates = [{"check": spike, "along": "level"}, {"check": skill, "along": "bot", "over": "level"}]
    report, rows = sweep("climb", {"gates": gates}, GRID)

    def step(before, after):
        pairs = zip(before, after, strict=True)
        return reference.bounded([(a["seed"], b["won"] - a["won"], 1) for a, b in pairs], low=-1)

    for group in groups(report, spike, 4):
        levels, bot = (group["from"], group["by"]["level"]), group["knobs"]["bot"]
        assert levels in pairwise(LEVELS)
        expect(group, step(*(having(rows, bot=bot, level=level) for level in levels)))
        assert (group["verdict"] == "fail") == (levels == (2, 20)), group
    (group,) = groups(report, skill, 1)
    expect(group, step(*(having(rows, bot=bot) for bot in BOTS)))
    assert group["verdict"] == "pass_with_margin"


def test_a_target_is_a_line_a_list_an_expression_or_a_table(sweep, tmp_path):
    table = dict(zip(product(LEVELS, BOTS), [0.45, 0.9, 0.3, 0.6, 0.05, 0.25], strict=True))
    line, listed = {1: 0.75, 2: 0.7, 20: 0.2}, {"novice": 0.2, "expert": 0.7}
    lines = [f"{level},{bot},{value}\n" for (level, bot), value in table.items()]
    (tmp_path / "goals.csv").write_text("level,bot,win_rate\n" + "".join(lines))
    targets = {
        "line": ({"level": {0: "80%", 10: "30%", 30: "10%"}}, lambda level, _: line[level]),
        "listed": ({"bot": {"novice": "20%", "expert": "70%"}}, lambda _, bot: listed[bot]),
        "formula": ("0.7 - level / 50", lambda level, _: 0.7 - level / 50),
        "table": ({"file": "goals.csv"}, lambda level, bot: table[level, bot]),
    }
    questions = {
        "targets": {name: written for name, (written, _) in targets.items()},
        "gates": [{"name": name, "check": f"rate(won) > {name}"} for name in targets],
    }
    report, rows = sweep("climb", questions, GRID)
    verdicts = set()
    for cell in report["cells"]:
        level, bot = cell["knobs"]["level"], cell["knobs"]["bot"]
        won = column(having(rows, level=level, bot=bot), "won")
        assert column(cell["gates"], "name") == list(targets)
        for gate in cell["gates"]:
            target = targets[gate["name"]][1](level, bot)
            limit = re.search(r"sets the limit at ([\d.]+)%", gate["detail"])[1]
            assert float(limit) / 100 == pytest.approx(target, abs=0.0006), gate
            assert gate["verdict"] == reference.verdict_above(target, [won[:100], won[100:]]), gate
            verdicts.add(gate["verdict"])
    assert {"pass_with_margin", "fail"} <= verdicts


def test_share_and_dropoff_have_a_group_for_each_label_and_stage(sweep):
    report, rows = sweep("climb", {"show": ["share(death_cause)", "dropoff(floor, not won)"]})
    for group in groups(report, "share(death_cause)", 3):
        label = group["by"]["death_cause"]
        expect_rate(group, [(row["death_cause"] or "none") == label for row in rows])
    for group in groups(report, "dropoff(floor, not won)", 5):
        floor = group["by"]["floor"]
        reached = [row for row in rows if row["floor"] >= floor]
        expect_rate(group, [row["floor"] == floor and not row["won"] for row in reached])


@pytest.mark.parametrize("absent", [None, 0])
def test_a_star_has_a_group_for_each_position_or_key(sweep, absent):
    metrics = {} if absent is None else {"damage.*": {"absent": absent}}
    report, rows = sweep("climb", {"show": ["mean(hp.*)", "mean(damage.*)"], "metrics": metrics})
    for position, group in enumerate(groups(report, "mean(hp.*)", 5)):
        assert str(group["by"]["key"]) == str(position)
        values = [row["hp"][position] for row in rows if position < len(row["hp"])]
        expect(group, reference.mean(values), len(values))
    for group in groups(report, "mean(damage.*)", 3):
        values = [row["damage"].get(group["by"]["key"], absent) for row in rows]
        values = [value for value in values if value is not None]
        expect(group, reference.mean(values), len(values))


def test_copies_of_a_row_add_no_certainty(sweep):
    report, _ = sweep("copies", {"show": ["rate(won)"]}, seeds=30)
    expect(shown(report, "rate(won)"), reference.rate([True] * 18 + [False] * 12))
    assert shown(report, "rate(won)")["ci"][0] == pytest.approx(0.406035, abs=1e-6)


def test_seeds_with_more_rows_weigh_more_but_are_one_unit(sweep):
    show = ["rate(won)", "mean(time_s)", {"stat": "rate(floor > 2)", "by": "weapon"}]
    report, rows = sweep("attempts", {"show": show})
    expect(shown(report, "rate(won)"), reference.bounded((r["seed"], r["won"], 1) for r in rows))
    assert shown(report, "mean(time_s)")["value"] == pytest.approx(fmean(column(rows, "time_s")))
    for group in groups(report, "rate(floor > 2)", 3):
        matching = having(rows, **group["by"])
        expect(group, reference.bounded((row["seed"], row["floor"] > 2, 1) for row in matching))


@pytest.mark.parametrize(
    ("mode", "sides", "grid"),
    [("duel", ["p1", "p2"], {"p1": HEROES, "p2": HEROES}), ("queue", ["left", "right"], {})],
    ids=["knobs", "metrics"],
)
def test_versus_sees_each_run_from_both_sides(sweep, mode, sides, grid):
    seat, field, matchups = "mean(score where first) > 1%", "mean(score) > 2%", "mean(score) > 3%"
    gates = [seat, {"check": field, "by": "player"}, {"check": matchups, "by": ["player", "rival"]}]
    versus = {"sides": sides, "score": "result"}
    report, rows = sweep(mode, {"versus": versus, "gates": gates}, grid, seeds=300)
    views = [
        {"seed": row["seed"], "player": row[me], "rival": row[you], "first": first, "score": score}
        for row in rows
        for (me, you), first, score in [
            (sides, True, row["result"]),
            (sides[::-1], False, 1 - row["result"]),
        ]
    ]

    def score(views):
        """Each matchup and seat weighs the same, however often it was played."""
        pairing = [(view["player"], view["rival"], view["first"]) for view in views]
        sizes = Counter(pairing)
        weights = zip(views, pairing, strict=True)
        return reference.bounded((v["seed"], v["score"], 1 / sizes[key]) for v, key in weights)

    expect(groups(report, seat, 1)[0], score(having(views, first=True)))
    no_mirrors = [view for view in views if view["player"] != view["rival"]]
    for group in groups(report, field, 3) + groups(report, matchups, 6):
        expect(group, score(having(no_mirrors, **group["by"])))


def test_lift_compares_takers_and_passers_with_as_many_offers(sweep):
    cards = {"taken": "picked", "offered": "offered", "outcome": "won"}
    report, rows = sweep("climb", {"items": {"cards": cards}}, seeds=1000)
    items = {item["item"]: item for item in report["items"]}
    assert sorted(items) == sorted(CARDS)
    for card, item in items.items():
        assert item["offered"] == sum(card in offer for row in rows for offer in row["offered"])
        assert item["taken"] == sum(row["picked"].count(card) for row in rows)
        assert (item["list"], item["confirmed"]) == ("cards", None)
        if card != "dud":
            expect(item | {"value": item["lift"]}, reference.lift(rows, card, "won"))
    assert items["dud"]["lift"] is None
    flags = [items[card]["flags"] for card in ("axe", "cap", "dud")]
    assert flags == [["dominant"], ["trap"], ["never_taken"]]
