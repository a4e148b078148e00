//! Which failures stay on record.

use crate::common::Sandbox;
use crate::support::*;

fn failed(sandbox: &Sandbox, code: i32) -> u64 {
    sandbox.sweep(code)["cells"][0]["pooled"]["failed"].as_u64().unwrap()
}

#[test]
fn a_crash_stays_until_the_build_changes_or_the_sweep_is_fresh() {
    let sandbox = with_bot("", "");
    assert_eq!(failed(sandbox.write("crash-2", ""), 4), 1);
    remove(&sandbox, "crash-2");
    sandbox.run(&["run", "spec.yaml"]).exits(4).says("keeping 1 earlier failed run");
    sandbox.run(&["report", "spec.yaml"]).exits(4);
    assert_eq!(failed(sandbox.write("rules.txt", "mended"), 0), 0);
    assert_eq!(failed(sandbox.write("rules.txt", "first"), 4), 1);
    sandbox.run(&["run", "spec.yaml", "--fresh"]).exits(0);
}

#[test]
fn a_merge_keeps_a_crash_that_another_folder_did_not_have() {
    let sandbox = with_bot("", "");
    sandbox.run(&["run", "spec.yaml", "--out", "good"]).exits(0);
    sandbox.write("crash-2", "").run(&["run", "spec.yaml", "--out", "bad"]).exits(4);
    for [one, other] in [["good", "bad"], ["bad", "good"]] {
        let merged = sandbox.run(&["merge", "spec.yaml", one, other, "--json"]).exits(4).json();
        assert_eq!(merged["cells"][0]["pooled"]["failed"], 1);
    }
}

#[test]
fn a_game_that_could_not_run_at_all_is_tried_again() {
    let sandbox = with_bot("", "");
    (1..=8).for_each(|seed| _ = sandbox.write(&format!("crash-{seed}"), ""));
    assert_eq!(failed(&sandbox, 4), 8);
    (1..=8).for_each(|seed| remove(&sandbox, &format!("crash-{seed}")));
    assert_eq!(failed(&sandbox, 0), 0);
}

#[test]
fn a_timeout_is_tried_again_only_with_more_time() {
    let sandbox = with_bot("timeout: 3s", "");
    assert_eq!(failed(sandbox.write("hold-2", ""), 4), 1);
    remove(&sandbox, "hold-2");
    assert_eq!(failed(&sandbox, 4), 1);
    assert_eq!(failed(sandbox.write("spec.yaml", bot_spec("timeout: 1m", "")), 0), 0);
    assert_eq!(sandbox.played(), 1);
}

#[test]
fn a_run_that_was_ended_from_outside_is_tried_again() {
    let sandbox = with_bot("", "");
    sandbox.write("bot.sh", sandbox.read("bot.sh").replace("exit 3", "kill -TERM $$"));
    assert_eq!(failed(sandbox.write("crash-2", ""), 4), 1);
    remove(&sandbox, "crash-2");
    assert_eq!(failed(&sandbox, 0), 0);
}
