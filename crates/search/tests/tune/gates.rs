//! Every kind of gate.

use sweepgate_gates::Verdict;

use super::*;

#[test]
fn each_stat_is_met_where_it_truly_holds() {
    // The truth: `a` must lie in this range.
    let cases = [
        ("p10(score) >= 4", 0.528, 0.9),
        ("median(score) between 6 and 8", 0.6, 0.8),
        ("mean(score) within 1 of 7", 0.6, 0.8),
        ("min(score) >= 3", 0.45, 0.9),
        ("max(score) >= 8", 0.55, 0.9),
        ("max(score) <= 3.5", 0.0, 0.19),
        ("rate(score < 5) < 30%", 0.552, 0.9),
    ];
    for (check, low, high) in cases {
        assert_within(knob(&Case::new(rising, &gated(check, "a")).accepted(), "a"), low, high);
    }
}

#[test]
fn a_ratio_is_met() {
    let paid = |x: &[f64], luck: &mut Luck| {
        let price = libm::exp(luck.normal() / 2.0);
        Played { price, ..score(price * (10.0 * x[0] + luck.normal())) }
    };
    let tuning = Case::new(paid, &gated("ratio(score, price) between 6 and 8", "ab")).accepted();

    assert_within(knob(&tuning, "a"), 0.6, 0.8);
}

#[test]
fn a_bare_yes_or_no_is_brought_into_a_band() {
    let toss = |x: &[f64], luck: &mut Luck| Played {
        won: 4.0 * x[0] - 2.0 + luck.normal() > 0.0,
        ..Played::default()
    };
    let tuning = Case::new(toss, &gated("rate(won) between 45% and 95%", "ab")).accepted();

    assert_within(knob(&tuning, "a"), 0.47, 0.91);
}

#[test]
fn a_gate_against_another_arm_counts_that_arm_and_leaves_it_alone() {
    for check in ["mean(score) within 20% of 2 * old", "median(score) >= old + 2"] {
        let spec = format!(
            "arms: {{old: {{set: {{a: 0.3}}}}, new: {{}}}}
            gates: [{{check: {check}, arms: [new]}}]\n{}",
            searching("ab", "arm: new")
        );
        let (tuning, trials) = Case::new(rising, &spec).search(0).unwrap();

        assert_eq!(tuning.outcome, Outcome::Accepted, "{check}");
        assert_within(knob(&tuning, "a"), 0.5, 0.8);
        assert_eq!(tuning.finalists.last().unwrap().runs, 120);
        let of_old = trials.iter().filter(|trial| trial.setting["a"] == 0.3.into());
        assert!(of_old.map(|trial| trial.seeds.count).sum::<u64>() > 60);
    }
}

#[test]
fn one_setting_must_suit_every_tuned_arm() {
    let maps = |x: &[f64], luck: &mut Luck| score(10.0 * x[0] + x[11] + luck.normal());
    let spec = format!(
        "arms: {{woods: {{set: {{l: 0}}}}, glade: {{set: {{l: 2}}}}}}
        gates: [{{check: mean(score) between 5 and 9}}]\n{}",
        searching("ab", "arms: [woods, glade]")
    );
    let tuning = Case::new(maps, &spec).accepted();

    assert_within(knob(&tuning, "a"), 0.5, 0.7);
    assert_eq!(tuning.finalists.last().unwrap().gates.len(), 2);
}

#[test]
fn a_knob_that_would_break_an_identity_is_held() {
    // `l` is the mode. `a` leaks into both modes, and `b` works in the first only.
    let modes = |x: &[f64], luck: &mut Luck| {
        score(20.0 * x[0] + if x[11] == 0.0 { 10.0 * x[1] } else { 0.0 } + luck.of_seed())
    };
    let spec = format!(
        "arms: {{normal: {{set: {{l: 0}}}}, hard: {{set: {{l: 1}}}}, old: {{set: {{l: 1}}}}}}
        gates: [{{check: mean(score) >= 9, arms: [normal]}}, {{check: identical to old, arms: [hard]}}]\n{}",
        searching("ab", "arms: [normal, hard]")
    );

    assert_eq!(changed(&Case::new(modes, &spec).accepted()), ["b"]);
}

#[test]
fn a_required_margin_is_reached_in_every_block() {
    let spec = format!("require: margin\n{}", gated("median(score) >= 5", "a"));
    let tuning = Case::new(rising, &spec).accepted();

    assert_eq!(tuning.finalists.last().unwrap().gates[0].verdict, Verdict::PassWithMargin);
}

#[test]
fn a_setting_is_tuned_to_hold_in_every_situation_and_group() {
    let by_level = |x: &[f64], luck: &mut Luck| Played {
        won: luck.of_seed() > 0.0,
        ..score(10.0 * x[0] - x[1] + luck.normal())
    };
    let spec = "grid: {b: [1, 2, 3]}
        across: b
        targets: {goal: 6 - b}
        gates: [mean(score) within 1 of goal, {check: mean(score) > 2, by: won, over: b}, {check: mean(score) falls, along: b}]
        tune: {budget: 3000, knobs: {a: {from: 0, to: 1}}}";

    let tuning = Case::new(by_level, spec).accepted();

    assert_within(knob(&tuning, "a"), 0.52, 0.68);
    assert_eq!(tuning.finalists[0].gates.len(), 3 + 2 + 2);
}
