//! Lists, and several rows a seed, on their way through the store and the exports.

use serde_json::json;

use crate::common::Sandbox;
use crate::{SEED, bot, stat};

/// Seed N prints N rows, whose `gold` counts from 1.
const HEROES: &str = r#"for i in $(seq $1); do
  echo "{\"seed\": $1, \"gold\": $i, \"hp\": [$i, null], \"picked\": [[\"a\"], []]}"
done"#;

fn heroes(per_seed: &str, seeds: u64) -> Sandbox {
    bot(HEROES, SEED, &format!("output: {{per_seed: {per_seed}}}"), seeds, "show: [mean(gold)]")
}

fn replay(sandbox: &Sandbox, seed: &str, code: i32) -> serde_json::Value {
    sandbox.run(&["replay", "spec.yaml", "default", seed, "--json"]).exits(code).json()
}

#[test]
fn every_row_is_stored_and_a_seed_is_played_once() {
    let sandbox = heroes("all", 3);
    assert_eq!(stat(&sandbox.sweep(0), "default", "mean(gold)"), 10.0 / 6.0);
    assert_eq!(sandbox.played(), 3);

    sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("count: 3", "count: 4"));
    assert_eq!(sandbox.run(&["plan", "spec.yaml", "--json"]).json()["stored"], 3);
    assert_eq!(stat(&sandbox.sweep(0), "default", "mean(gold)"), 2.0);
    assert_eq!(sandbox.played(), 1);

    sandbox.write("back.yaml", "data: {file: results/spec/runs.parquet}\nshow: [mean(gold)]");
    let back = sandbox.run(&["run", "back.yaml", "--json"]).exits(0).json();
    assert_eq!(stat(&back, "default", "mean(gold)"), 2.0);
    assert_eq!(sandbox.run(&["plan", "back.yaml", "--json"]).json()["runs"], 4);
}

#[test]
fn shards_merge_with_all_their_rows() {
    let sandbox = heroes("all", 4);
    for (shard, out) in [("1/2", "a"), ("2/2", "b"), ("1/1", "c")] {
        sandbox.run(&["run", "spec.yaml", "--shard", shard, "--out", out]).exits(0);
    }
    let merged = sandbox.run(&["merge", "spec.yaml", "a", "b", "c", "--json"]).exits(0).json();
    assert_eq!(stat(&merged, "default", "mean(gold)"), 2.0);
}

#[test]
fn replay_and_check_compare_every_row() {
    let sandbox = heroes("all", 3);
    sandbox.sweep(0);
    let replayed = replay(&sandbox, "2", 0);
    let second = json!({"gold": 2, "hp": [2, null], "picked": [["a"], []]});
    assert_eq!((&replayed["identical"], &replayed["stored"]["rows"][1]), (&json!(true), &second));
    // The first row is the same for every seed.
    sandbox.run(&["check", "spec.yaml"]).exits(0).says("Another seed gives another result");

    sandbox.write("bot.sh", format!("{HEROES}\necho \"{{\\\"gold\\\": $$}}\""));
    sandbox.run(&["replay", "spec.yaml", "default", "2"]).exits(1).says("gold, row 3");
    sandbox.run(&["check", "spec.yaml"]).exits(1).says("not repeatable");
}

#[test]
fn lists_of_numbers_are_combined_item_by_item() {
    for (per_seed, first) in [("last", 3), ("mean", 2), ("sum", 6)] {
        let metrics = &replay(&heroes(per_seed, 3), "3", 0)["metrics"];
        assert_eq!(
            (&metrics["hp"], &metrics["picked"]),
            (&json!([first, null]), &json!([["a"], []]))
        );
    }
}

#[test]
fn exported_lists_read_back_identical() {
    let script = r#"case $1 in
  1) echo '{"n": [1.5, null], "deep": [["a"], []], "flags": [true], "mixed": [1, "x"], "odd": "no list"}' ;;
  2) echo '{"n": [], "deep": [[], ["b", null]], "mixed": [[2], null], "odd": ["b"], "empty": []}' ;;
  3) echo '{"x": 1}' ;;
esac"#;
    let sandbox = bot(script, SEED, "", 3, "show: [max(x)]");
    sandbox.sweep(0);
    let diff = sandbox.run(&["diff", "results/spec", "results/spec/runs.parquet"]).exits(0);
    diff.says("IDENTICAL");
}

#[test]
fn a_secret_in_a_list_of_any_row_is_masked() {
    let script = r#"echo '{"x": 1}'; echo "{\"x\": 2, \"keys\": [[\"$2\"]]}""#;
    let sandbox = bot(script, "'{seed}', '{env.TOKEN}'", "output: {per_seed: all}", 1, "");
    let mut replay = sandbox.command(&["replay", "spec.yaml", "default", "1", "--json"]);
    let output = replay.env("TOKEN", "hunter2-hunter2").output().unwrap();
    let replayed: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(replayed["rows"][1]["keys"], json!([["{env.TOKEN}"]]));
}

#[test]
fn a_seed_with_too_many_values_fails() {
    let script = r#"printf '{"x": ['; yes 1, | head -n 1000001; echo ']}'"#;
    bot(script, SEED, "", 1, "").run(&["run", "spec.yaml"]).exits(4).says("1,000,000 values");
}
