//! Many targets at once: the heroes of a roster, and the levels of a curve.

use libm::{exp, log};
use sweepgate_core::Rng;
use sweepgate_search::tune::Obstacle;

use super::toy::Crowd;
use super::*;

type Formula = fn(&[f64], [usize; 2], &mut Rng) -> bool;

const HEROES: &str = "seeds: {A: {from: 0, count: 300}, B: {from: 300, count: 300}}
    grid: {p1: [0, 1, 2, 3], p2: [0, 1, 2, 3]}
    versus: {sides: [p1, p2], score: won}
    gates: [{check: mean(score) between 45% and 55%, by: player}]";
const LEVELS: &str = "seeds: {A: {from: 0, count: 300}, B: {from: 300, count: 300}}
    grid: {p1: {from: 0, to: 5, step: 1}}
    across: p1
    targets: {goal: {p1: {0: 80%, 5: 50%}}}
    gates: [rate(won) within 10% of goal]";

fn case(formula: Formula, knobs: usize, spec: &str) -> Case {
    let ranges: Vec<String> = (0..knobs).map(|k| format!("x{k}: {{from: 0.5, to: 2}}")).collect();
    let spec = format!("{spec}\ntune: {{knobs: {{{}}}}}", ranges.join(", "));
    Case::of(Game::new(Crowd { name: "toy", knobs, formula }), &spec)
}

fn logistic(odds: f64) -> f64 {
    1.0 / (1.0 + exp(-odds))
}

fn goal(level: usize) -> f64 {
    0.8 - 0.06 * level as f64
}

/// The cells whose targets have this obstacle.
fn blamed(tuning: &Tuning, obstacle: Obstacle) -> Vec<&str> {
    let targets = tuning.targets.iter().filter(|target| target.obstacle == Some(obstacle));
    targets.map(|target| target.cell.as_str()).collect()
}

/// The answers of those of six searches that pass with just these knobs changed.
fn answers_that_change(case: &Case, knobs: [&str; 2]) -> Vec<Tuning> {
    let all = (0..6).map(|search_seed| case.search(search_seed).unwrap().0);
    all.filter(|it| it.outcome == Outcome::Accepted && changed(it) == knobs).collect()
}

#[test]
fn heroes_that_are_level_already_are_left_alone() {
    let duel: Formula = |x, [a, b], rng| {
        let strength = |hero: usize| [0.0, 0.8, 0.0, -0.8][hero] + 3.0 * log(x[hero]);
        rng.chance(logistic(strength(a) - strength(b)))
    };

    let answers = answers_that_change(&case(duel, 4, HEROES), ["x1", "x3"]);

    assert!(answers.len() >= 5, "{}", answers.len());
    for tuning in &answers {
        assert_within(knob(tuning, "x1"), 0.72, 0.82);
        assert_within(knob(tuning, "x3"), 1.23, 1.38);
    }
    let tuning = &answers[0];
    let judged = tuning.finalists.last().unwrap().gates.iter().map(|gate| &gate.cell);
    assert_eq!(judged.collect::<Vec<_>>(), ["0", "1", "2", "3"]);
    let quick = answers.iter().filter(|it| it.search_runs <= it.confirmation_runs);
    assert!(2 * quick.count() > answers.len());
}

#[test]
fn only_the_levels_that_are_off_the_curve_are_moved() {
    let level: Formula = |x, [level, _], rng| {
        let spike = [0.0, 0.0, -1.5, 0.0, 1.2, 0.0][level];
        rng.chance(logistic(log(goal(level) / (1.0 - goal(level))) + spike + 4.0 * log(x[level])))
    };

    let answers = answers_that_change(&case(level, 6, LEVELS), ["x2", "x4"]);

    assert!(answers.len() >= 5, "{}", answers.len());
}

#[test]
fn a_level_that_no_knob_can_reach_is_named() {
    let level: Formula = |x, [level, _], rng| {
        rng.chance(if level == 3 { 0.2 } else { goal(level) + 0.3 * log(x[level] / 1.4) })
    };

    let tuning = case(level, 6, LEVELS).tuning();

    assert_eq!((tuning.outcome, tuning.confirmation_runs), (Outcome::Rejected, 0));
    assert_eq!(blamed(&tuning, Obstacle::OutOfReach), ["p1=3"]);
    assert_eq!(blamed(&tuning, Obstacle::Missed), [""; 0]);
    assert_within(tuning.targets[3].closest.unwrap(), 0.15, 0.3);
}

#[test]
fn a_level_that_a_shared_knob_cannot_serve_with_the_others_is_named() {
    let level: Formula = |x, [level, _], rng| {
        rng.chance(goal(level) + 0.6 * log(x[0]) - if level == 3 { 0.3 } else { 0.0 })
    };

    let tuning = case(level, 1, LEVELS).tuning();

    assert_eq!(tuning.outcome, Outcome::Rejected);
    assert_eq!(blamed(&tuning, Obstacle::Missed), ["p1=3"]);
    assert_eq!(blamed(&tuning, Obstacle::OutOfReach), [""; 0]);
}

#[test]
fn blocks_too_small_to_prove_a_balanced_roster_are_blamed() {
    let even: Formula = |_, _, rng| rng.chance(0.5);
    let spec = HEROES.replace("count: 300", "count: 30");

    let tuning = case(even, 4, &spec).tuning();

    assert_ne!(tuning.outcome, Outcome::Accepted);
    assert!(!blamed(&tuning, Obstacle::TooClose).is_empty());
    assert_eq!(blamed(&tuning, Obstacle::OutOfReach), [""; 0]);
}
