//! Rows whose keys are ids, so that each run brings new metrics.

use serde_json::Value;

use crate::common::Sandbox;
use crate::{bot, stat};

const RUNS: u64 = 1_200;
const ROWS: &str = r#"for s in $(seq $1 $2); do
    echo "{\"seed\": $s, \"x\": $s, \"damage\": {\"unit$s\": $((s % 4)), \"boss\": 10}}"
done"#;
const SHOW: &str = "show: [mean(x), mean(total(damage)), mean(damage.unit7), mean(damage.*)]";

fn game(rest: &str) -> Sandbox {
    bot(ROWS, "'{seed}', '{last_seed}'", "batch: 250", RUNS, rest)
}

#[track_caller]
fn assert_has_every_value(report: &Value) {
    assert_eq!(stat(report, "default", "mean(total(damage))"), 11.5);
    assert_eq!(stat(report, "default", "mean(damage.unit7)"), 3.0);
    let groups = report["groups"].as_array().unwrap();
    let sum: f64 = groups.iter().map(|group| group["value"].as_f64().unwrap()).sum();
    assert_eq!((groups.len() as u64, sum), (RUNS + 1, 10.0 + 1.5 * RUNS as f64));
}

#[test]
fn ids_are_not_shown_unasked_and_the_report_says_so() {
    let sandbox = game("");
    let report = sandbox.sweep(0);
    let stats = report["cells"][0]["pooled"]["stats"].as_object().unwrap();
    assert!(stats.contains_key("median(damage.boss)"));
    assert!(!stats.keys().any(|stat| stat.contains("unit")));
    sandbox.run(&["report", "spec.yaml"]).exits(0).says("`damage.unit1` look like ids");
}

#[test]
fn no_value_is_lost_by_the_store_the_export_or_a_table() {
    let sandbox = game(SHOW);
    assert_has_every_value(&sandbox.sweep(0));
    assert_has_every_value(&sandbox.run(&["report", "spec.yaml", "--json"]).exits(0).json());

    let mut print = std::process::Command::new("sh");
    print.arg(sandbox.path("bot.sh")).args(["1", &RUNS.to_string()]);
    sandbox.write("runs.jsonl", print.output().unwrap().stdout);
    for file in ["results/spec/runs.parquet", "runs.jsonl"] {
        sandbox.write("table.yaml", format!("data: {{file: {file}}}\n{SHOW}"));
        assert_has_every_value(&sandbox.run(&["run", "table.yaml", "--json"]).exits(0).json());
    }
}

#[test]
fn diff_sees_one_changed_value_of_one_id() {
    let sandbox = game("");
    sandbox.run(&["run", "spec.yaml", "--out", "before"]).exits(0);
    sandbox.write("bot.sh", ROWS.replace("s % 4", "s % 4 + (s == 900)"));
    sandbox.run(&["run", "spec.yaml", "--out", "after"]).exits(0);
    let cell = &sandbox.run(&["diff", "before", "after", "--json"]).json()["cells"][0];
    assert_eq!(cell["differing_seeds"], serde_json::json!([900]));
    assert_eq!(cell["differing_metrics"], serde_json::json!(["damage.unit900"]));
}
