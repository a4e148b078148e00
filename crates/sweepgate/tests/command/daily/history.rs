use std::process::Stdio;

use serde_json::{Value, json};

use super::{GATE, commit, game, git, set_rules};
use crate::common::Sandbox;

fn sweeps(sandbox: &Sandbox) -> Vec<Value> {
    let history = sandbox.run(&["history", "spec.yaml", "--json"]).exits(0).json();
    history["sweeps"].as_array().unwrap().clone()
}

fn prune(sandbox: &Sandbox, keep: &str) -> Value {
    sandbox.run(&["prune", "spec.yaml", "--keep", keep, "--json"]).exits(0).json()
}

#[test]
fn each_build_is_one_entry_with_its_commit_outcome_and_gated_stats() {
    let sandbox = game(GATE);
    sandbox.run(&["history", "spec.yaml"]).exits(4);
    commit(&sandbox);
    sandbox.sweep(0);
    sandbox.sweep(0);
    set_rules(&sandbox, "chance=40");
    sandbox.sweep(1);
    let facts = |sweep: &Value| {
        json!([sweep["commit"], sweep["modified"], sweep["outcome"], sweep["stats"][0]["value"]])
    };
    let head = git(&sandbox, "rev-parse HEAD");
    assert_eq!(
        sweeps(&sandbox).iter().map(facts).collect::<Vec<_>>(),
        [json!([head, false, "accepted", 0.7]), json!([head, true, "rejected", 0.4])]
    );
    sandbox.run(&["history", "spec.yaml"]).exits(0).says("70% ✓").says("40% ✗");
    assert!(sandbox.path("results/spec/charts/history.1.png").exists());
}

#[test]
fn a_grouped_gate_is_remembered_group_by_group() {
    let sandbox = game("gates: [{check: 'rate(won) > 50%', by: side}]");
    set_rules(&sandbox, "chance=80 handicap=50");
    sandbox.sweep(1);
    let stats = &sweeps(&sandbox)[0]["stats"];
    assert_eq!((&stats[0]["value"], &stats[1]["value"]), (&json!(0.3), &json!(0.8)));
}

#[test]
fn prune_deletes_the_runs_of_old_sweeps_and_keeps_their_entries() {
    let sandbox = game(GATE);
    sandbox.run(&["prune", "spec.yaml"]).exits(4);
    assert!(!sandbox.path("results").exists());
    let played_at = |chance: u32| {
        set_rules(&sandbox, &format!("chance={chance}"));
        sandbox.sweep(0);
        sandbox.played()
    };
    assert_eq!([70, 71, 72, 73].map(played_at), [200; 4]);
    let size = || sandbox.path("results/spec/runs.sqlite").metadata().unwrap().len();
    let (before, pruned) = (size(), prune(&sandbox, "2"));
    assert!(size() < before && pruned["bytes_freed"] == before - size(), "{pruned}");
    let has_runs: Vec<Value> = sweeps(&sandbox).iter().map(|s| s["has_runs"].clone()).collect();
    assert_eq!(has_runs, [false, false, true, true]);
    assert_eq!([73, 72, 71].map(played_at), [0, 0, 200]);
    sandbox.run(&["prune", "spec.yaml", "--keep", "0"]).exits(2);
}

#[test]
fn prune_keeps_the_runs_of_bans() {
    let bot = r#"for seed in $(seq $1 $2); do
  if [ $(( seed % 2 )) = 0 ] && [ $3 != axe ]; then took=axe won=true; else took=bow won=false; fi
  echo "{\"seed\": $seed, \"won\": $won, \"took\": [\"$took\"], \"offered\": [\"axe\", \"bow\"]}"
done"#;
    let items = "items: {arms: {taken: took, offered: offered, outcome: won, ban: banned}}";
    let section = "batch: 100, knobs: {banned: {default: none}}";
    let sandbox = crate::bot(bot, "'{seed}', '{last_seed}', '{knob.banned}'", section, 100, items);
    let report = sandbox.sweep(0);
    assert!(sandbox.played() > 100);
    prune(&sandbox, "1");
    assert_eq!(sandbox.run(&["report", "spec.yaml", "--json"]).exits(0).json(), report);
    sandbox.sweep(0);
    assert_eq!(sandbox.played(), 0);
}

#[test]
fn a_prune_that_is_killed_loses_nothing_that_it_keeps() {
    let sandbox = Sandbox::new();
    for p in [0.3, 0.4, 0.5, 0.6] {
        let spec = format!("model: coin\nset: {{p: {p}}}\nseeds: {{A: {{from: 0, count: 30000}}}}");
        sandbox.write("spec.yaml", spec).sweep(0);
    }
    let store = std::fs::read(sandbox.path("results/spec/runs.sqlite")).unwrap();
    sandbox.write("before/runs.sqlite", &store);
    let journal = sandbox.path("results/spec/runs.sqlite-journal");
    let mut cut_short = 0;
    // The journal exists while the runs are deleted, and again while the file is compacted.
    for wanted in [1, 2, 1, 2, 1, 2] {
        sandbox.write("results/spec/runs.sqlite", &store);
        let mut command = sandbox.command(&["prune", "spec.yaml", "--keep", "1"]);
        let mut pruning = command.stdout(Stdio::null()).spawn().unwrap();
        let (mut journals, mut was_there) = (0, false);
        while journals < wanted && pruning.try_wait().unwrap().is_none() {
            let is_there = journal.exists();
            journals += u32::from(is_there && !was_there);
            was_there = is_there;
        }
        pruning.kill().unwrap();
        cut_short += u32::from(pruning.wait().unwrap().code().is_none());
        sandbox.run(&["diff", "before", "results/spec"]).exits(0).says("30,000 runs");
        assert_eq!(prune(&sandbox, "1")["kept_sweeps"], 1);
    }
    assert!(cut_short > 0);
}
