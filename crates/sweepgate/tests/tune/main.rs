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

#[test]
fn a_linked_knob_is_shipped_as_the_knobs_that_it_drives() {
    let spec = COIN.replace("{p: {from: 0.1, to: 0.95}}", "{ease: {from: 0, to: 1}}");
    let sandbox = Sandbox::with_spec(&format!("{spec}linked: {{ease: {{p: 0.9 * ease}}}}\n"));

    let ease = tune(&sandbox, &["--json"]).exits(0).json()["knobs"]["ease"].as_f64().unwrap();

    let shipped = sandbox.json("results/spec/tuned.json");
    assert_eq!(shipped.as_object().unwrap().len(), 1);
    assert!((shipped["p"].as_f64().unwrap() - 0.9 * ease).abs() < 1e-9);
}

/// Today's coin is fair, and an earlier build's won 80% of the time.
fn against_an_earlier_build(seeds: u32) -> Sandbox {
    let blocks = |count| format!("model: coin\nseeds: {{A: {{from: 1, count: {count}}}}}\n");
    let sandbox = Sandbox::with_spec(&format!(
        "{}arms: {{old: {{results: results/old}}, new: {{set: {{p: 0.5}}}}}}
gates: [{{check: rate(win) within 10% of old, arms: [new]}}]
tune: {{knobs: {{p: {{from: 0.1, to: 0.95}}}}}}",
        blocks(seeds)
    ));
    sandbox.write("old.yaml", blocks(400) + "set: {p: 0.8}");
    sandbox.run(&["run", "old.yaml"]).exits(0);
    sandbox
}

#[test]
fn an_earlier_builds_runs_are_a_target_for_tune_and_solve() {
    let sandbox = against_an_earlier_build(400);
    let along = ["--knob", "p", "--between", "0.1", "0.95", "--target", "rate(win) = old"];

    let tuning = tune(&sandbox, &["--json"]).exits(0).json();
    let solved =
        sandbox.run(&[&["solve", "spec.yaml", "--json"], &along[..]].concat()).exits(0).json();

    assert!((tuning["knobs"]["p"].as_f64().unwrap() - 0.8).abs() < 0.1, "{tuning}");
    assert_eq!(tuning["finalists"].as_array().unwrap().last().unwrap()["runs"], 400);
    let [low, high] = [0, 1].map(|end| solved["ci"][end].as_f64().unwrap());
    assert!(0.65 < low && low < 0.8 && 0.8 < high && high < 0.95, "{solved}");
}

#[test]
fn an_earlier_build_that_lacks_a_declared_seed_is_refused() {
    tune(&against_an_earlier_build(500), &[]).exits(2).says("no recorded run of seed 401");
}

#[test]
fn solve_each_writes_a_table_for_a_spreadsheet() {
    let sandbox = Sandbox::with_spec(
        "model: coin
seeds: {A: {from: 1, count: 400}}
linked: {level: {p: p / level}}
grid: {level: [1, 2]}
across: level
targets: {goal: {level: {1: 30%, 2: 90%}}}
gates: [rate(win) within 10% of goal]",
    );
    let along = ["--each", "level", "--knob", "p", "--between", "0.1", "0.6", "--json"];

    let table = sandbox.run(&[&["solve", "spec.yaml"], &along[..]].concat()).exits(1).json();

    let csv = sandbox.read("results/spec/solve.csv");
    let rows: Vec<&str> = csv.lines().collect();
    assert_eq!(rows[0], "level,p,low,high,finding,closest,rate(win),target");
    assert!(rows[1].starts_with(&format!("1,{},", table["solutions"][0]["value"])), "{csv}");
    assert!(rows[2].starts_with("2,,,,out_of_reach,0.6,"), "{csv}");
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
    fn a_game_that_plays_batches_is_started_few_times() {
        let sandbox = Sandbox::with_spec(
            "command: {run: [sh, game.sh, '{seed}', '{count}', '{knob.power}', '{knob.idle}'], batch: 100, dir: game}
seeds: {A: {from: 1, count: 50}, B: {from: 51, count: 50}}
set: {power: 10, idle: 10}
gates: [mean(score) between 60 and 70]
tune: {knobs: {power: {from: 0, to: 100}, idle: {from: 0, to: 100}}}",
        );
        let script = r#"echo >> ../starts
for seed in $(seq $1 $(($1 + $2 - 1))); do echo "{\"seed\": $seed, \"score\": $(($3 + seed * 7919 % 23))}"; done"#;
        sandbox.write("game/game.sh", script);

        tune(&sandbox, &[]).exits(0).says("1 of 2 knobs changed");

        let starts = sandbox.read("starts").lines().count();
        assert!(starts <= 14, "{starts}");
    }

    /// A hero wins with a chance of its share of both powers. Hero `a` starts level with the field.
    fn roster(knobs: &str) -> Sandbox {
        let sandbox = Sandbox::with_spec(&format!(
            "command:
  run: [awk, -v, 'from={{seed}}', -v, 'count={{count}}', -v, 'p1={{knob.p1}}', -v, 'p2={{knob.p2}}', -f, game.awk, power.ini]
  batch: 600
  knobs: {{a: {{file: power.ini, at: a}}, b: {{file: power.ini, at: b}}, c: {{file: power.ini, at: c}}, p1: a, p2: a}}
seeds: {{A: {{from: 1, count: 300}}, B: {{from: 301, count: 300}}}}
grid: {{p1: [a, b, c], p2: [a, b, c]}}
versus: {{sides: [p1, p2], score: won}}
gates: [{{check: mean(score) between 44% and 56%, by: player}}]
tune: {{knobs: {{{knobs}}}}}"
        ));
        sandbox.write("power.ini", "a = 100\nb = 200\nc = 50\n");
        sandbox.write(
            "game.awk",
            r#"{ power[$1] = $3 }
END { for (seed = from; seed < from + count; seed++) {
    luck = (seed * 0.6180339887 + index("abc", p1) * 0.31 + index("abc", p2) * 0.17) % 1
    printf "{\"seed\": %d, \"won\": %s}\n", seed, (luck < power[p1] / (power[p1] + power[p2]) ? "true" : "false")
} }"#,
        );
        sandbox
    }

    #[test]
    fn a_roster_is_balanced_and_the_answer_applied_to_its_files() {
        let sandbox =
            roster("a: {from: 40, to: 250}, b: {from: 40, to: 250}, c: {from: 40, to: 250}");

        tune(&sandbox, &[]).exits(0).says("passes with 2 of 3 knobs changed");
        sandbox.run(&["apply", "spec.yaml", "--tuned", "--write"]).exits(0);

        assert!(sandbox.path("results/spec/charts/tune-targets.png").exists());
        assert_eq!(sandbox.read("results/spec/tuned.yaml").matches("set:").count(), 1);
        sandbox.sweep(0);
    }

    #[test]
    fn a_hero_that_the_knobs_cannot_reach_is_named() {
        let sandbox = roster("a: {from: 90, to: 110}, b: {from: 90, to: 250}");

        tune(&sandbox, &[]).exits(1).says("These knobs cannot reach").says("for `c`");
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
