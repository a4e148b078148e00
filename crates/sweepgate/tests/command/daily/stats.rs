use serde_json::Value;

use super::{game, set_rules};
use crate::common::{Ran, Sandbox};

/// The folders `old` and `new`, of which the second has lost twenty points.
fn nerfed(rest: &str) -> Sandbox {
    let sandbox = game(rest);
    for (folder, rules) in [("results/old", "chance=90"), ("results/new", "chance=70")] {
        set_rules(&sandbox, rules);
        sandbox.run(&["run", "spec.yaml", "--out", folder]).exits(0);
    }
    sandbox
}

fn diff(sandbox: &Sandbox, more: &[&str]) -> Ran {
    sandbox.run(&[&["diff", "results/old", "results/new"], more].concat())
}

fn stats(ran: &Ran) -> Vec<Value> {
    let diff = ran.json();
    diff["cells"][0]["effects"].as_array().unwrap().iter().map(|it| it["stat"].clone()).collect()
}

#[test]
fn gated_and_shown_stats_lead_without_the_spec() {
    let sandbox = nerfed(
        "metrics: {prize: {expr: won * 10 + roll}}\nshow: [mean(prize)]\ngates: ['rate(prize > 5) > 50%', 'rate(won == 1) > 50%']",
    );
    std::fs::remove_file(sandbox.path("spec.yaml")).unwrap();
    let ran = diff(&sandbox, &["--json"]).exits(1);
    assert_eq!(stats(&ran), ["rate(won == 1)", "mean(prize)", "rate(won)"]);
    let text = diff(&sandbox, &[]).stdout;
    assert!(text.find("rate(won == 1)") < text.find("mean(prize)"), "{text}");
}

#[test]
fn only_named_stats_are_compared() {
    let sandbox = nerfed("");
    diff(&sandbox, &["--stat", "median(roll)"]).exits(0);
    let ran = diff(&sandbox, &["--stat", "mean( roll where won )", "--json"]).exits(1);
    assert_eq!(
        (stats(&ran), &ran.json()["tests"]),
        (vec!["mean(roll where won)".into()], &1.into())
    );
    diff(&sandbox, &["--stat", "rate(wun)"]).exits(2).says("did you mean `won`");
    diff(&sandbox, &["--stat", "avg(roll"]).exits(2).says("--stat `avg(roll`");
    diff(&sandbox, &["--stat", "max(roll)"]).exits(2).says("no test");
}

#[test]
fn the_items_of_a_list_are_tested_only_when_named() {
    let sandbox = Sandbox::new();
    for (file, more) in [("a.csv", 0), ("b.csv", 5)] {
        let rows: String = (0..30).map(|seed| format!("{seed},{seed},{}\n", seed + more)).collect();
        sandbox.write(file, format!("seed,hp.0,hp.1\n{rows}"));
    }
    assert!(stats(&sandbox.run(&["diff", "a.csv", "b.csv", "--json"]).exits(3)).is_empty());
    sandbox.run(&["diff", "a.csv", "b.csv", "--stat", "mean(hp.1)"]).exits(1);
}

#[test]
fn a_recorded_stat_keeps_its_groups_and_knobs() {
    let sandbox = nerfed("show: [{stat: rate(won), by: side}]");
    diff(&sandbox, &[]).exits(1).says("rate(won) side=1 90% 70%");
    for (folder, p) in [("results/old", 0.2), ("results/new", 0.6)] {
        let spec = "model: coin\nseeds: {A: {from: 0, count: 30}}\nshow: ['mean(value + knob.p)']";
        sandbox.write("coin.yaml", format!("{spec}\nset: {{p: {p}}}"));
        sandbox.run(&["run", "coin.yaml", "--out", folder]).exits(0);
    }
    diff(&sandbox, &[]).exits(1).says("mean(value + knob.p) 0.6882 1.088 +0.4");
}

#[test]
fn a_shown_stat_of_an_ignored_metric_leaves_two_builds_identical() {
    let rest = "metrics: {pid: {ignore: true}, twice: {expr: 2 * pid}}\nshow: [mean(twice)]";
    let sandbox =
        crate::bot("echo x=$1 pid=$$", crate::SEED, "output: {format: key_value}", 8, rest);
    for folder in ["results/old", "results/new"] {
        sandbox.run(&["run", "spec.yaml", "--out", folder]).exits(0);
    }
    diff(&sandbox, &[]).exits(0);
}
