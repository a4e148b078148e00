//! Kinds of table besides a plain CSV of runs.

use serde_json::{Value, json};

use crate::common::{Ran, Sandbox, cell};

fn run(table: impl AsRef<[u8]>, data: &str, rest: &str) -> Ran {
    let sandbox = Sandbox::with_spec(&format!("data: {{file: table, {data}}}\n{rest}"));
    sandbox.write("table", table).run(&["run", "spec.yaml", "--json"])
}

fn value(report: &Value, name: &str, stat: &str) -> Value {
    cell(report, name)["pooled"]["stats"][stat]["value"].clone()
}

/// Asserts that a Parquet file holds the same runs as some JSON Lines, and returns its notes.
fn same_runs(parquet: &[u8], rows: &[Value]) -> Ran {
    let sandbox = Sandbox::new();
    let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
    sandbox.write("a.jsonl", lines).write("b.parquet", parquet);
    sandbox.run(&["diff", "a.jsonl", "b.parquet"]).exits(0).says("IDENTICAL")
}

/// pyarrow wrote the fixture in two row groups, with `decimal128`, `decimal256`, `float16` and
/// `duration[ms]` columns, lists of such values, a struct, a list of structs and a map.
#[test]
fn parquet_from_arrow_is_read_as_the_same_json_would_be() {
    let rows = [
        json!({"seed": 1, "price": 12.34, "wide": -1.234_567_890_123_456_8e21, "half": 0.1,
            "took": 1.5, "picked": ["bash", "guard"], "hp": [3, null], "offers": [["a"], []],
            "splits": [1.5], "costs": [1.25], "hero": {"hp": 5, "bag": ["x"]},
            "rounds": [{"kills": 1}, {"kills": 4}]}),
        json!({"seed": 2, "price": -0.05, "wide": 1.5, "half": -2.5, "took": 0.25, "picked": [],
            "hp": [7], "splits": [0.25], "costs": [], "rounds": [{"kills": 2}]}),
        json!({"seed": 3, "half": 65504, "hp": [1, 2, 4], "offers": [["b", "c"]], "splits": [],
            "costs": [null], "hero": {"bag": []}}),
    ];
    same_runs(include_bytes!("arrow.parquet"), &rows).says("skipped column `damage`");
}

/// DuckDB wrote the fixture, with a DECIMAL in each of its three widths, an INTERVAL and a VARIANT.
#[test]
fn parquet_from_duckdb_is_read_without_its_variant() {
    let rows = [1.0, 2.0, 3.0].map(|n| {
        json!({"seed": n, "small": 1.25 * n, "medium": -1.25 * n, "large": 1.25 * n,
            "took": 1.5 * n, "hp": [n, 2]})
    });
    same_runs(include_bytes!("duckdb.parquet"), &rows).says("skipped column `extra`");
}

/// openpyxl wrote the fixture. `Notes` holds a sentence; `Week 1` and `Week 2` each hold a title, a
/// table whose cells are formatted as percentages, and a row of totals.
#[test]
fn a_workbook_s_sheet_is_chosen_by_name() {
    let book = include_bytes!("playtest.xlsx");
    run(book, "", "").exits(2).says("`Week 1`").says("`sheet: Week 1` under `data`");
    let report = run(book, "sheet: week 2", "show: [mean(gold), max(hit)]").exits(0).json();
    assert_eq!(
        ["mean(gold)", "max(hit)"].map(|stat| value(&report, "default", stat)),
        [40.0, 0.57]
    );
}

#[test]
fn text_in_another_encoding_is_read_once_that_is_named() {
    let table = b"arm,x\ncaf\xe9,1\n";
    run(table, "", "").exits(2).says("line 2").says("`encoding: windows-1252`");
    let report = run(table, "encoding: windows-1252", "show: [max(x)]").exits(0).json();
    assert_eq!(value(&report, "café", "max(x)"), 1.0);
}

#[test]
fn a_log_of_steps_is_judged_by_its_runs() {
    let row = |at: u32| format!("{},{},{}\n", at / 6, at % 6, (5 - at % 6) * (10 + at / 6));
    let log = format!("[run number],[step],sheep\n{}", (0..48).map(row).collect::<String>());
    let gates = "gates: [rate(sheep > 0) > 50%]";
    run(&log, "", gates).exits(2).says("`per_seed: last`");
    assert_eq!(run(&log, "per_seed: last", gates).exits(1).json()["runs"], 8);
}

#[test]
fn knob_columns_give_cells_that_gates_can_pick() {
    let table = "hp,potions,seed,gold\n120,0,1,30\n80,0,1,10\n80,2,1,20\n120,2,1,40\n";
    let gates = "gates: [{check: max(gold) > 25, where: hp > 100}]";
    let report = run(table, "knob_columns: [hp, potions]", gates).exits(0).json();
    assert_eq!(report["cells"][1]["knobs"], json!({"hp": 80, "potions": 2}));
    assert_eq!(value(&report, "hp=120,potions=2", "max(gold)"), 40.0);
}

#[test]
fn a_column_of_percentages_is_compared_as_percentages() {
    let rows: String = (0..30).map(|seed| format!("{seed},{},3\n", 44 + seed % 3)).collect();
    let table = format!("seed,Accuracy (%),kills\n{rows}");
    let gate = |check: &str| run(&table, "", &format!("gates:\n  - {check}"));
    let report = gate("median(accuracy) > 80%").exits(1).json();
    assert_eq!(value(&report, "default", "median(accuracy)"), 0.45);
    gate("rate(accuracy > 40% and kills > 2) > 50%").exits(0);
    for check in [
        "mean(accuracy) < 80",
        "rate(accuracy < 80) > 50%",
        "rate(80 > accuracy) > 50%",
        "mean(accuracy) between 0 and 80",
    ] {
        gate(check).exits(2).says("write `80%`");
    }
    run(&table, "", "metrics: {accuracy: {missing: -1}}").exits(2).says("write `-0.01`");
    let report =
        run(&table, "", "metrics: {accuracy: {missing: 0.44, cap: 1}}\nshow: [min(accuracy)]")
            .json();
    assert_eq!(value(&report, "default", "min(accuracy)"), 0.45);
    run("hit %\n0.4\n0.9\n", "", "").exits(2).says("a share or a percentage");
}
