//! `--shard` and `merge`.

use crate::common::{Ran, Sandbox};
use crate::support::*;

/// Plays a shard into `dir`, and returns the size of its share.
fn play(sandbox: &Sandbox, shard: &str, dir: &str) -> u64 {
    let ran = sandbox.run(&["run", "spec.yaml", "--shard", shard, "--out", dir, "--json"]);
    ran.exits(0).json()["runs"].as_u64().unwrap()
}

fn merge(sandbox: &Sandbox, dirs: &[&str]) -> Ran {
    sandbox.run(&[&["merge", "spec.yaml", "--out", "merged"], dirs].concat())
}

#[test]
fn merged_shards_give_the_single_machines_reports() {
    for spec in ["", "stop_early: true", "until_decided: {max_seeds: 301}"]
        .map(|rest| format!("{COIN}{rest}"))
    {
        let sandbox = Sandbox::with_spec(&spec);
        sandbox.sweep(0);
        let shares = ["1", "2", "3", "4"].map(|index| play(&sandbox, &format!("{index}/4"), index));
        assert_eq!(shares, [226, 226, 226, 225]);
        merge(&sandbox, &["3", "1", "4", "2", "1"]).exits(0);
        assert_same_reports(&sandbox, "merged", OUT);
        sandbox.run(&["run", "spec.yaml", "--out", "merged"]).exits(0).says("Played 0 runs");
    }
}

#[test]
fn a_shard_with_failed_runs_is_done_and_the_merge_reports_them() {
    let sandbox = with_bot("", "");
    sandbox.write("crash-2", "").sweep(4);
    for shard in ["1/2", "2/2"] {
        sandbox.run(&["run", "spec.yaml", "--shard", shard]).exits(0);
    }
    merge(&sandbox, &["results/spec/shards/1-of-2", "results/spec/shards/2-of-2"]).exits(4);
    assert_same_reports(&sandbox, "merged", OUT);
}

#[test]
fn missing_and_unfinished_shards_are_named() {
    let sandbox = with_bot("", "");
    play(&sandbox, "1/4", "1");
    sandbox.write("hold-5", "");
    let running = Running::start(&sandbox, &["run", "spec.yaml", "--shard", "3/4", "--out", "3"]);
    wait_until("the shard plays", || was_called(&sandbox, 5));
    running.signal("INT").exits(130);
    let merged = merge(&sandbox, &["1", "2", "3"]).exits(4);
    merged.says("2 shards missing: `2/4`, `4/4`").says("1 shard unfinished: `3/4`");
    assert_eq!(sandbox.json("merged/report.json")["outcome"], "incomplete");
}

#[test]
fn shards_of_another_build_are_refused() {
    let sandbox = with_bot("inputs: [rules.txt]", "");
    play(&sandbox, "1/2", "1");
    play(sandbox.write("rules.txt", "the second"), "2/2", "2");
    play(sandbox.write("bot.sh", sandbox.read("bot.sh") + "\n"), "1/2", "3");
    merge(&sandbox, &["1", "2"]).exits(2).says("1 and 2 hold runs of different games");
    merge(&sandbox, &["2", "3"]).exits(2).says("2 and 3 hold runs of different games");
    assert!(!sandbox.path("merged").exists());
}

#[test]
fn two_runs_of_one_seed_must_agree_unless_the_metric_is_ignored() {
    let sandbox = with_bot("", "");
    play(&sandbox, "1/2", "half");
    let mut lucky = sandbox.command(&["run", "spec.yaml", "--out", "lucky"]);
    Ran::from(lucky.env("LUCK", "1").output().unwrap()).exits(0);
    merge(&sandbox, &["half", "lucky"]).exits(2).says("on seed 1, and disagree on `score`");
    play(&sandbox, "2/2", "rest");
    sandbox.write("spec.yaml", bot_spec("", "metrics: {score: {ignore: true}}"));
    merge(&sandbox, &["half", "lucky", "rest"]).exits(0);
}

#[test]
fn a_shard_that_cannot_exist_is_bad_usage() {
    let sandbox = Sandbox::with_spec(COIN);
    for (shard, advice) in [("0/4", "from 1"), ("5/4", "1/4 to 4/4"), ("1/0", "1 to"), ("2", "I/N")]
    {
        sandbox.run(&["run", "spec.yaml", "--shard", shard]).exits(2).says(advice);
    }
}

#[test]
fn no_two_shards_have_one_slot() {
    let sandbox = with_bot("env: {SLOT: '{slot}'}", "");
    sandbox.write("bot.sh", "echo $SLOT >> calls; echo '{\"score\": 1}'");
    sandbox.run(&["run", "spec.yaml", "--shard", "3/4", "--jobs", "2"]).exits(0);
    let slots = take_calls(&sandbox);
    assert!(slots.len() == 2 && slots.iter().all(|slot| [4, 5].contains(slot)), "{slots:?}");
}

#[test]
fn a_share_that_may_fail_whole_is_played_whole() {
    for (rest, code) in [("max_failed: 15%", 0), ("", 4)] {
        let sandbox = with_bot("", rest);
        sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("count: 8", "count: 150"));
        sandbox.write("bot.sh", "exit 1").run(&["run", "spec.yaml", "--shard", "1/10"]).exits(code);
    }
}
