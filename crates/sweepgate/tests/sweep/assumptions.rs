//! What a pass rests on, and how the report says so.

use crate::common::{Sandbox, cell, flags};
use crate::{bell, table};

const RUN: &[&str] = &["run", "spec.yaml"];

#[test]
fn a_band_shows_the_interval_that_decided() {
    let sandbox =
        table(&["a"], |_, seed| 50.0 + 30.0 * bell(seed), "gates: [mean(x) within 3 of 50]");
    let report = sandbox.sweep(0);
    let (gate, stats) = (&cell(&report, "a")["gates"][0], &cell(&report, "a")["pooled"]["stats"]);
    let high = |stat: &serde_json::Value| stat["ci"][1].as_f64().unwrap();
    assert_eq!(gate["level"], 0.9);
    assert!(high(&gate["pooled"]) < 53.0 && high(&stats["mean(x)"]) > 53.0, "{gate} {stats}");
    sandbox.run(RUN).says("by 90% intervals");
}

#[test]
fn a_passing_mean_says_what_it_may_have_missed_unless_it_has_a_range() {
    let spec = "gates: [mean(x) < 9]\n";
    let notes =
        |rest: &str| table(&["a"], |_, seed| bell(seed), rest).sweep(0)["notes"].to_string();
    assert!(notes(spec).contains("rarer than 1 run in 27 may be missing from these 80"));
    assert_eq!(notes(&format!("{spec}metrics: {{x: {{range: [-1, 1]}}}}")), "[]");
}

#[test]
fn a_thin_mean_names_its_assumption_or_its_remedy() {
    let thin =
        |gate: &str| table(&["a"], |_, seed| if seed == 3 { 12.0 } else { 10.0 }, gate).run(RUN);
    thin("gates: [mean(x) > 5]").exits(0).says("assuming that `x` is never negative");
    thin("gates: [mean(x) < 50]").exits(3).says("too much alike").says("range: [LOW, HIGH]");
}

#[test]
fn a_value_outside_its_range_is_an_error() {
    let sandbox = table(&["a"], |_, seed| seed as f64, "metrics: {x: {range: [0, 70]}}");
    sandbox.run(RUN).exits(2).says("`x` is 71 on seed 71 of `a`, outside its `range` of 0 to 70");
}

#[test]
fn an_extreme_passes_without_margin_and_says_how_much_could_break_it() {
    let extreme =
        |rest: &str| table(&["a"], |_, seed| bell(seed), &format!("gates: [max(x) <= 2]\n{rest}"));
    assert_eq!(cell(&extreme("").sweep(0), "a")["verdict"], "pass");
    extreme("")
        .run(RUN)
        .says("on 80 runs: it held on all of them, but up to 3.7% of runs could still break it");
    extreme("require: margin").run(RUN).exits(2).says("rate(x <= 2) > 99%");
}

#[test]
fn a_game_that_ignores_its_seed_is_inconclusive_until_it_is_declared_deterministic() {
    let same = |rest: &str| table(&["a"], |_, _| 7.0, &format!("gates: [median(x) > 5]\n{rest}"));
    let report = same("").sweep(3);
    assert!(report["reason"].as_str().unwrap().contains("may ignore its seed"));
    assert_eq!(flags(cell(&same("deterministic: true").sweep(0), "a")), [""; 0]);
}

#[test]
fn a_game_with_chance_in_it_cannot_be_declared_deterministic() {
    let spec = "model: coin\nseeds: {A: {from: 0, count: 9}}\ndeterministic: true";
    Sandbox::with_spec(spec).run(RUN).exits(2).says("differs between seeds 0 and");
}
