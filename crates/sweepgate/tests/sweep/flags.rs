use serde_json::Value;

use crate::common::{Sandbox, cell, flags};
use crate::{bell, coin, table};

fn flags_of(x: impl Fn(u64) -> f64, rest: &str) -> Vec<String> {
    let report = table(&["a"], |_, seed| x(seed), rest).sweep(0);
    flags(cell(&report, "a")).into_iter().map(String::from).collect()
}

#[test]
fn an_ordinary_cell_has_no_flags() {
    assert_eq!(flags_of(bell, "gates: [median(x) > -1]"), [""; 0]);
}

#[test]
fn two_groups_are_flagged() {
    assert_eq!(flags_of(|seed| bell(seed) + (seed % 2 * 9) as f64, ""), ["bimodal"]);
    let capped = "metrics: {x: {cap: 50}}\nshow: [p25(x)]";
    assert_eq!(
        flags_of(|seed| if seed % 4 == 0 { 50.0 } else { bell(seed) }, capped),
        ["split_outcome"]
    );
}

#[test]
fn a_gated_rate_brings_in_the_metric_that_drives_it() {
    let x = |seed| bell(seed) + (seed % 2 * 9) as f64;
    let metrics =
        "metrics: {seen: {expr: seed_is_known, driven_by: x}, seed_is_known: {expr: true}}\n";
    assert_eq!(flags_of(x, &format!("{metrics}show: [rate(seen)]")), [""; 0]);
    assert_eq!(flags_of(x, &format!("{metrics}gates: [rate(seen) > 50%]")), ["bimodal"]);
}

#[test]
fn blocks_that_differ_are_flagged() {
    assert_eq!(flags_of(|seed| bell(seed) + (seed / 40) as f64 * 0.5, ""), ["blocks_disagree"]);
    assert_eq!(flags_of(|seed| f64::from(seed < 35), "show: [rate(x)]"), ["blocks_disagree"]);
}

#[test]
fn a_stat_at_the_cap_is_a_lower_bound() {
    let report =
        table(&["a"], |_, seed| bell(seed).min(-0.1), "metrics: {x: {cap: -0.1}}").sweep(0);
    let stat = &cell(&report, "a")["pooled"]["stats"]["median(x)"];
    assert_eq!((&stat["at_least"], &stat["ci"][1]), (&true.into(), &Value::Null));
    assert!(flags(cell(&report, "a")).contains(&"censored"));
}

#[test]
fn constant_and_missing_values_are_flagged() {
    assert_eq!(flags_of(|_| 3.0, ""), ["constant"]);
    assert_eq!(
        flags_of(|seed| if seed == 7 { -1.0 } else { bell(seed) }, "metrics: {x: {missing: -1}}"),
        ["missing_values"]
    );
}

#[test]
fn a_pass_on_one_block_or_at_a_bound_is_flagged() {
    let spec = "model: coin\nseeds: {A: {from: 0, count: 40}}\ngrid: {p: [0.9, 1]}\ngates: [rate(win) > 50%]";
    let report = Sandbox::with_spec(spec).sweep(0);
    assert_eq!(flags(cell(&report, "p=0.9")), ["single_block"]);
    assert_eq!(flags(cell(&report, "p=1")), ["at_bound", "single_block"]);
}

#[test]
fn a_difference_is_noise_until_it_survives_correction_for_all_cells() {
    // Against the baseline, p=0.6 gains on 8 seeds or so and loses on none.
    let is_noise = |arms: &str| {
        let report = coin(&format!("arms: {{base: {{}}, up: {{set: {{p: 0.6}}}}, {arms}}}\nbaseline: base\nshow: [rate(win)]")).sweep(0);
        assert_eq!(
            report["comparisons"][0]["noise_level"],
            flags(cell(&report, "up")) == ["noise_level"]
        );
        report["comparisons"][0]["noise_level"] == true
    };
    assert!(!is_noise(""));
    assert!(is_noise("others: {grid: {p: {from: 0.499, to: 0.501, count: 200}}}"));
}

#[test]
fn runs_that_do_not_say_whether_they_were_stopped_are_named() {
    let spec = "data: {file: runs.csv}\nmetrics: {t: {censored_when: late}}\nshow: [median(t)]";
    let sandbox = crate::common::Sandbox::with_spec(spec);
    sandbox.write("runs.csv", "seed,t,late\n1,5,\n2,6,\n3,9,true\n");
    sandbox.run(&["run", "spec.yaml"]).exits(0).says("`late` has no value in 2 runs");
}
