use serde_json::Value;

use crate::common::{Sandbox, flags, repo};
use crate::search;

fn experiment(name: &str) -> Sandbox {
    Sandbox::with_spec(&std::fs::read_to_string(repo(&format!("experiments/{name}.yaml"))).unwrap())
}

fn knobs<'a>(report: &'a Value, stat: &str) -> Vec<&'a Value> {
    report["knobs"].as_array().unwrap().iter().filter(|knob| knob["stat"] == stat).collect()
}

#[test]
fn only_flat_armour_has_a_cliff_and_solve_does_not_pass_it_off() {
    let sandbox = experiment("towers-cliff");
    let along = "spec.yaml --json --seeds 40 --knob tower_damage --between 0.8 1.1 --arm";
    let flat = search(&sandbox, &format!("cliff {along} flat --stat"), "rate(won)").exits(0).json();
    let between = [0, 1].map(|end| flat["between"][end].as_f64().unwrap());
    assert_eq!(flat["finding"], "cliff");
    assert!(0.92 <= between[0] && between[0] < between[1] && between[1] <= 0.95, "{between:?}");

    let percent = search(&sandbox, &format!("cliff {along} percent --stat"), "rate(won)").json();
    assert_ne!(percent["finding"], "cliff");

    let half = search(&sandbox, &format!("solve {along} flat --target"), "rate(won) = 60%");
    let half = half.exits(1).json();
    assert_eq!((&half["finding"], &half["value"]), (&"jumped_over".into(), &Value::Null));
}

#[test]
fn the_linked_knob_is_gradual() {
    let words = "cliff spec.yaml --seeds 40 --knob hardness --between 0 0.5 --stat";
    let ran = search(&experiment("towers-smooth"), words, "mean(waves_cleared)").exits(0);
    assert!(ran.stdout.starts_with("GRADUAL"), "{}", ran.stdout);
    assert!(ran.stdout.lines().all(|line| line.chars().count() <= 100), "{}", ran.stdout);
}

#[test]
fn the_steep_step_is_flagged_in_the_flat_arm_only() {
    let report = experiment("towers-cliff").sweep(0);
    let found: Vec<_> = knobs(&report, "rate(won)").into_iter().map(flags).collect();
    assert_eq!(found, [vec!["steep_step"], vec![]]);
}

#[test]
fn more_enemies_turn_the_response_back() {
    let report = experiment("towers-turnback").sweep(0);
    assert!(flags(knobs(&report, "mean(waves_cleared)")[0]).contains(&"non_monotone"));
}
