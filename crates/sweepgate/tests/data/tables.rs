use serde_json::json;

use crate::common::{Sandbox, cell};

/// Sixty seeds whose times spread over 590 s, with `new` ahead by 2 or 3 s on each.
fn close_race() -> String {
    let row = |seed: u32| {
        let (block, time) = (if seed < 30 { "A" } else { "B" }, 100 + 10 * seed);
        format!("old,{block},{seed},{time}.5\nnew,{block},{seed},{}.5\n", time + 2 + seed % 2)
    };
    format!("arm,block,seed,survival_s\n{}", (0..60).map(row).collect::<String>())
}

const SPEC: &str = "data: {file: runs.csv}\nbaseline: old\ngates: [{check: mean(survival_s) > old, arms: [new]}]\n";

fn with_table(spec: &str, table: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::with_spec(spec);
    sandbox.write("runs.csv", table);
    sandbox
}

#[test]
fn a_spreadsheet_s_copy_gives_the_clean_file_s_report() {
    let clean = with_table(SPEC, close_race()).sweep(0);
    assert_eq!(cell(&clean, "new")["verdict"], "pass_with_margin");

    let german =
        close_race().replace(',', ";").replace('.', ",").replace("survival_s", "Survival_S ");
    let saved = format!("\u{feff}Woche 3;;;\n\n{german};;;\nSumme;;;47610\n").replace('\n', "\r\n");
    let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let ran = with_table(SPEC, utf16).run(&["run", "spec.yaml", "--json"]).exits(0);
    assert_eq!(ran.says("skipped line 125, holding totals").json(), clean);
}

#[test]
fn without_seeds_the_comparison_is_unpaired() {
    let sandbox = with_table(SPEC, close_race().replace("seed", "minute"));
    assert_eq!(sandbox.sweep(3)["comparisons"][0]["paired"], false);

    sandbox.write("spec.yaml", format!("{SPEC}seeds: {{A: {{from: 0, count: 10}}}}"));
    sandbox.run(&["run", "spec.yaml"]).exits(2).says("no seed column");
}

#[test]
fn declared_seeds_pick_rows_and_must_all_be_there() {
    let spec = |count: u32| format!("{SPEC}seeds: {{late: {{from: 12, count: {count}}}}}");
    let ran = with_table(&spec(48), close_race()).run(&["run", "spec.yaml", "--json"]).exits(0);
    assert_eq!(ran.says("left out 24 rows outside the spec's `seeds`").json()["runs"], 96);
    assert_eq!(cell(&with_table(&spec(49), close_race()).sweep(4), "new")["missing"], 1);
}

#[test]
fn a_bad_table_exits_2_with_its_file_and_line() {
    let sandbox = with_table(SPEC, close_race().replace("old,A,1,110.5", "old,A,1,110,5"));
    sandbox.run(&["run", "spec.yaml"]).exits(2).says("runs.csv: line 4 has 5 fields");
    Sandbox::with_spec(SPEC).run(&["run", "spec.yaml"]).exits(2).says("runs.csv: cannot read");
}

/// pandas wrote the fixture through pyarrow, with an index, a categorical `arm`, `uint64` seeds, and
/// columns of `int8`, `uint16`, `float32` and dates.
#[test]
fn parquet_from_pandas_is_read() {
    let file = include_bytes!("pandas.parquet");
    let spec = "data: {file: runs.csv}\nshow: [min(lives), max(gold), max(accuracy)]";
    let ran = with_table(spec, file).run(&["run", "spec.yaml", "--json"]).exits(0);
    let report = ran.says("skipped column `day`").json();
    let value = |name, stat: &str| cell(&report, name)["pooled"]["stats"][stat]["value"].clone();
    assert_eq!(value("hard", "min(lives)"), json!(-2.0));
    assert_eq!([value("easy", "max(gold)"), value("easy", "max(accuracy)")], [60002.0, 0.1]);

    with_table(spec, &file[..file.len() - 9]).run(&["run", "spec.yaml"]).exits(2).says("cut short");
}

#[test]
fn a_target_that_lacks_a_block_is_named_as_the_obstacle() {
    let table: String =
        close_race().split_inclusive('\n').filter(|row| !row.starts_with("old,B")).collect();
    let report = with_table(SPEC, table).sweep(3);
    assert!(report["reason"].as_str().unwrap().contains("while its target lacks runs"));
    assert_eq!(report["advice"], json!([]));
}

#[test]
fn a_table_s_flags_do_not_send_the_reader_to_a_game() {
    let table = "seed,status,x\n1,ok,4\n2,crash,\n3,ok,\n4,ok,6\n";
    let ran = with_table("data: {file: runs.csv}", table).run(&["run", "spec.yaml"]).exits(4);
    let ran = ran.says("where they were recorded").says("record one for every run");
    assert!(!ran.stdout.contains("replay"));
}

#[test]
fn cells_named_by_their_knobs_give_a_response() {
    let row = |run: u32| {
        let (armour, seed) = (run / 20, run % 20);
        format!(
            "armour={armour},{seed},{}\n",
            100 * u32::from(armour >= 2) + (seed * (armour + 3)) % 7
        )
    };
    let table = format!("cell,seed,score\n{}", (0..80).map(row).collect::<String>());
    let report = with_table("data: {file: runs.csv}\nshow: [mean(score)]", table).sweep(0);
    assert_eq!(report["knobs"][0]["name"], "armour");
    assert_eq!(crate::common::flags(&report["knobs"][0]), ["steep_step"]);
    let detail = report["knobs"][0]["flags"][0]["detail"].as_str().unwrap();
    assert!(detail.contains("between `armour` 1 and 2") && detail.contains("record runs"));
}

#[test]
fn a_band_between_two_arms_names_both() {
    let spec = "data: {file: runs.csv}\ngates: [{check: min(x) between low and high, arms: [mid]}]";
    let report = with_table(spec, "arm,x\nlow,2\nmid,3\nhigh,5\n").sweep(0);
    let detail = cell(&report, "mid")["gates"][0]["detail"].as_str().unwrap();
    assert!(detail.contains("`low` and `high` set the limit at 2 to 5"), "{detail}");
}

#[test]
fn a_gated_label_that_no_run_has_is_warned_of() {
    let stderr = |label: &str| {
        let spec = format!("data: {{file: runs.csv}}\ngates:\n  - rate(end == '{label}') < 90%");
        with_table(&spec, "end\ndied\nwon\n").run(&["run", "spec.yaml"]).stderr
    };
    assert!(stderr("dead").contains("no run has `end` equal to `dead`"));
    assert!(!stderr("died").contains("no run has"));
}

#[test]
fn cells_that_name_their_knobs_in_another_order_are_one_grid_and_other_knobs_are_none() {
    let knobs = |cells: [&str; 3]| {
        let rows = cells.map(|cell| format!("\"{cell}\",1,5\n\"{cell}\",2,7\n")).concat();
        let sandbox = Sandbox::with_spec("data: {file: runs.csv}");
        sandbox.write("runs.csv", format!("cell,seed,x\n{rows}")).sweep(0)["knobs"].clone()
    };
    let levels = &knobs(["hp=1,k=2", "k=2,hp=2", "hp=3,k=2"])[0]["levels"];
    assert_eq!(levels.as_array().unwrap().len(), 3);
    assert_eq!(knobs(["hp=1,k=2", "hp=2", "k=3"]), serde_json::json!([]));
}
