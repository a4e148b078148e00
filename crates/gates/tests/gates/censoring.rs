use sweepgate_gates::Verdict::{self, Fail, Inconclusive, PassWithMargin};
use sweepgate_measure::{Evaluator, LEVEL, StatColumn};

use crate::{TWO_BLOCKS, plan, sweep, table};

const CAPPED: &str = "metrics: {x: {cap: 100}, half: {expr: x / 2}}\n";

/// Three runs in four reach the cap in cell 0; in cell 1 none does.
fn game(cell: usize, seed: u64) -> Option<f64> {
    Some(if cell == 0 && !seed.is_multiple_of(4) { 100.0 } else { 40.0 + (seed % 7) as f64 })
}

fn verdict(check: &str, arm: &str) -> Verdict {
    let spec = format!(
        "{TWO_BLOCKS}{CAPPED}arms: {{capped: , free: }}\ngates: [{{check: '{check}', arms: {arm}}}]"
    );
    sweep(&plan(&spec), &game).verdict(usize::from(arm == "free"))
}

#[test]
fn a_lower_bound_clears_only_a_lower_limit() {
    for (check, expected) in [
        ("median(x) >= 100", PassWithMargin),
        ("mean(x) > 70", PassWithMargin),
        ("median(x) > free", PassWithMargin),
        ("mean(x) > 99", Inconclusive),
        ("mean(x) < 99", Inconclusive),
        ("mean(half) < 99", Inconclusive),
        ("median(x) <= 100", Inconclusive),
        ("max(x) <= 100", Inconclusive),
        ("median(x) between 90 and 100", Inconclusive),
        ("mean(100 - x) > 1", Inconclusive),
        ("rate(x > 100) < 50%", Inconclusive),
        ("ratio(1000, x) > 5", Inconclusive),
        ("ratio(1000, x) < 20", PassWithMargin),
        // Whatever lies beyond the cap, it is not under 50.
        ("median(x) < 50", Fail),
    ] {
        assert_eq!(verdict(check, "capped"), expected, "{check}");
    }
}

#[test]
fn what_the_cap_does_not_touch_is_exact() {
    for check in ["mean(least(x, 100)) < 99", "rate(x >= 100) < 95%", "p10(x) < 50", "min(x) < 50"]
    {
        assert!(verdict(check, "capped").passes(), "{check}");
    }
}

#[test]
fn a_censored_target_clears_nothing() {
    for check in ["median(x) < capped", "mean(x) > 0.1 * capped"] {
        assert_eq!(verdict(check, "free"), Inconclusive, "{check}");
    }
}

#[test]
fn an_interval_that_reaches_the_cap_is_unbounded() {
    let plan = plan(&format!("{TWO_BLOCKS}{CAPPED}show: [median(x)]"));
    let read = |capped: u64| {
        let table =
            table(&|_, seed| Some(if seed < capped { 100.0 } else { seed as f64 }), 0, 0..40);
        let measured =
            StatColumn::new(&Evaluator::new(&plan, &plan.cells[0], &table), &plan.show[0]);
        let reading = measured.estimate(&Vec::from_iter(0..40), LEVEL);
        (reading.at_least, reading.ci.unwrap()[1].is_finite())
    };
    assert_eq!(
        [13, 14, 19, 20].map(read),
        [(false, true), (false, false), (false, false), (true, false)]
    );
}

#[test]
fn a_sentinel_is_missing_unless_the_condition_does_not_need_it() {
    let judge = |check: &str| {
        let plan = plan(&format!("{TWO_BLOCKS}metrics: {{x: {{missing: -1}}}}\ngates: [{check}]"));
        sweep(&plan, &|_, seed| Some(if seed == 5 { -1.0 } else { 9.0 })).cells[0].gates[0].unusable
    };
    assert_eq!(["rate(x > 0) > 50%", "rate(x > 0 or true) > 50%"].map(judge), [1, 0]);
}

#[test]
fn a_run_that_does_not_say_whether_it_was_stopped_may_have_been() {
    let metrics = "metrics: {known: {expr: x / (x > 50)}, t: {expr: x, censored_when: known < 0}}";
    let judge = |x: f64| {
        let plan = plan(&format!("{TWO_BLOCKS}{metrics}\ngates: [median(t) < 200]"));
        sweep(&plan, &|_, seed| Some(x + (seed % 5) as f64)).verdict(0)
    };
    assert_eq!([60.0, 40.0].map(judge), [PassWithMargin, Inconclusive]);
}

#[test]
fn an_infinite_value_is_missing_even_in_a_comparison_unless_it_is_clamped() {
    let unusable = |check: &str| {
        let plan = plan(&format!("{TWO_BLOCKS}gates: ['{check}']"));
        let judged = sweep(&plan, &|_, seed| Some(if seed < 3 { f64::INFINITY } else { 9.0 }));
        judged.cells[0].gates[0].unusable
    };
    let checks = ["rate(x > 5) > 50%", "rate(1 / (x - 9) > 5) > 50%", "mean(least(x, 20)) > 5"];
    assert_eq!(checks.map(unusable), [3, 77, 0]);
}
