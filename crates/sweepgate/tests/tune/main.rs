//! `tune`, through the binary. The search itself is tested in its own crate.

#[path = "../common/mod.rs"]
mod common;

use common::{Sandbox, cell, repo};

const COIN: &str = "model: coin
seeds: {A: {from: 1, count: 40}, B: {from: 41, count: 40}}
gates: [{check: rate(win) > 50%}]
tune: {budget: 600, knobs: {p: {from: 0.1, to: 0.95}}}
";
const ARMS: &str = "arms:\n  unfair: {set: {p: 0.2}}\n";

fn tune(sandbox: &Sandbox, flags: &[&str]) -> common::Ran {
    sandbox.run(&[&["tune", "spec.yaml"], flags].concat())
}

#[test]
fn normal_is_tuned_and_reported_in_100_columns() {
    let (sandbox, spec) = (Sandbox::new(), repo("experiments/tune-normal.yaml"));

    let ran =
        sandbox.run(&["tune", spec.to_str().unwrap()]).exits(0).says("pts on rate(boss_seen)");

    assert!(ran.stdout.starts_with("ACCEPTED"));
    assert!(ran.stdout.lines().all(|line| line.chars().count() <= 100));
    let tuning = sandbox.json("results/tune-normal/tune.json");
    assert_eq!(tuning["runs"], sandbox.json("results/tune-normal/manifest.json")["played"]);
    assert_eq!(tuning["knobs"], sandbox.json("results/tune-normal/tuned.json"));
    assert!(sandbox.read("results/tune-normal/charts/tune.svg").contains("biomass_ramp_s"));
    assert!(sandbox.path("results/tune-normal/charts/tune.png").exists());
}

#[test]
fn the_written_arm_passes_a_sweep_on_the_stored_runs() {
    let sandbox = Sandbox::with_spec(&format!("{COIN}{ARMS}"));
    let tuning = tune(&sandbox, &["--json"]).exits(0).json();

    let arm = sandbox.read("results/spec/tuned.yaml").replace("arms:\n", "");
    sandbox.write(
        "spec.yaml",
        format!("{}{ARMS}{arm}", COIN.replace("budget", "arm: unfair, budget")),
    );
    let report = sandbox.sweep(1);

    assert_eq!(cell(&report, "unfair_tuned")["knobs"]["p"], tuning["knobs"]["p"]);
    assert!(cell(&report, "unfair_tuned")["verdict"].as_str().unwrap().starts_with("pass"));
    assert_eq!(sandbox.played(), 80, "only the untuned arm is new");
}

#[test]
fn the_answer_is_the_same_at_any_jobs_and_from_the_store() {
    let sandbox = Sandbox::with_spec(COIN);
    let first = tune(&sandbox, &["--json", "--jobs", "1"]).exits(0).stdout;

    assert_eq!(tune(&sandbox, &["--json"]).stdout, first);
    assert_eq!(sandbox.played(), 0);
    assert_eq!(tune(&sandbox, &["--json", "--fresh", "--jobs", "3"]).stdout, first);
    assert!(sandbox.played() > 0);
    assert_eq!(tune(&sandbox, &["--json", "--search-seed", "7"]).json()["search_seed"], 7);
}

#[test]
fn a_sweep_and_a_search_share_a_folder() {
    let sandbox = Sandbox::with_spec(&format!("{COIN}{ARMS}"));
    sandbox.sweep(1);
    let report = sandbox.read("results/spec/report.json");

    tune(&sandbox, &[]).exits(0);
    assert_eq!(sandbox.read("results/spec/report.json"), report);
    sandbox.run(&["run", "spec.yaml", "--fresh"]).exits(1);

    assert!(sandbox.path("results/spec/charts/tune.svg").exists());
}

#[test]
fn a_failed_search_takes_away_earlier_values() {
    let sandbox = Sandbox::with_spec(COIN);
    tune(&sandbox, &[]).exits(0);
    sandbox.write("spec.yaml", COIN.replace("to: 0.95", "to: 0.3").replace("600", "200"));

    tune(&sandbox, &[]).exits(1).says("not confirmed").says("Widen the ranges");

    assert_eq!(sandbox.json("results/spec/tune.json")["outcome"], "rejected");
    assert!(!sandbox.path("results/spec/tuned.json").exists());
    assert!(!sandbox.path("results/spec/tuned.yaml").exists());
}

#[test]
fn set_moves_the_start() {
    tune(&Sandbox::with_spec(COIN), &["--set", "p=0.93"]).exits(0).says("passes with no change");
}

#[test]
fn too_small_a_budget_is_refused_before_a_folder_is_made() {
    let sandbox = Sandbox::with_spec(&COIN.replace("600", "79"));

    tune(&sandbox, &[]).exits(2).says("cannot pay for one confirmation, which takes 80 runs");

    assert!(!sandbox.path("results").exists());
}

#[cfg(unix)]
mod commands {
    use super::*;

    /// The score is the knob `power`, and the program takes no seed.
    fn program(arguments: &str, check: &str) -> Sandbox {
        let sandbox = Sandbox::with_spec(&format!(
            "command: {{run: [sh, game.sh, {arguments}], seeded: false}}
seeds: {{A: {{from: 1, count: 4}}, B: {{from: 5, count: 4}}}}
gates: [{{check: '{check}'}}]
tune: {{budget: 150, knobs: {{power: {{from: 0, to: 100}}}}}}
"
        ));
        sandbox.write("game.sh", r#"echo "{\"score\": $((${1#--power=}))}""#);
        sandbox
    }

    #[test]
    fn a_knob_without_a_value_or_a_type_is_given_whole_numbers() {
        let sandbox = program("'{knobs}'", "mean(score) between 70 and 76");
        sandbox.write("spec.yaml", sandbox.read("spec.yaml") + "deterministic: true\n");

        tune(&sandbox, &[]).exits(0).says("had no value");

        let power = sandbox.json("results/spec/tuned.json")["power"].as_u64().unwrap();
        assert!((70..=76).contains(&power));
    }

    #[test]
    fn a_misspelt_metric_is_a_mistake_in_the_spec() {
        tune(&program("'{knobs}'", "mean(scor) > 70"), &[]).exits(2).says("did you mean `score`");
    }

    #[test]
    fn a_knob_that_the_program_is_never_given_is_refused() {
        tune(&program("'5'", "mean(score) > 70"), &[]).exits(2).says("never given");
    }

    #[test]
    fn a_program_that_always_fails_is_incomplete() {
        let sandbox = program("'{knobs}'", "mean(score) > 70");
        sandbox.write("game.sh", "exit 3");

        tune(&sandbox, &[]).exits(4);
    }
}
