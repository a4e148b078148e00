//! Means on runs that are thin, and games that do not vary.

use sweepgate_gates::Verdict::{Fail, Inconclusive, Pass, PassWithMargin};
use sweepgate_gates::{Outcome, Verdict, thin_means, too_few_seeds};

use crate::{TWO_BLOCKS, plan, sweep};

fn verdict(check: &str, rest: &str, game: impl Fn(u64) -> f64) -> Verdict {
    let spec = format!("{TWO_BLOCKS}gates: ['{check}']\n{rest}");
    sweep(&plan(&spec), &|_, seed| Some(game(seed))).verdict(0)
}

/// 10, but for one run of 12 in each block.
fn nearly_constant(seed: u64) -> f64 {
    if seed.is_multiple_of(40) { 12.0 } else { 10.0 }
}

#[test]
fn a_thin_mean_clears_an_upper_limit_only_within_a_known_range() {
    assert_eq!(verdict("mean(x) < 50", "", nearly_constant), Inconclusive);
    assert_eq!(
        verdict("mean(x) < 50", "metrics: {x: {range: [0, 100]}}", nearly_constant),
        PassWithMargin
    );
    assert_eq!(
        verdict("mean(x) < 50", "metrics: {x: {range: [0, 2000]}}", nearly_constant),
        Inconclusive
    );
    assert_eq!(verdict("mean(least(x, 100)) < 50", "", nearly_constant), PassWithMargin);
    let derived = "metrics: {x: {range: [-.inf, 50]}, y: {expr: 2 * x}}";
    assert_eq!(verdict("mean(y) < 50", derived, nearly_constant), PassWithMargin);
}

#[test]
fn a_thin_mean_allows_for_unseen_zeros_and_still_fails_on_what_was_seen() {
    assert_eq!(verdict("mean(x) > 9.9", "", nearly_constant), Inconclusive);
    assert_eq!(verdict("mean(x) > 9", "", nearly_constant), PassWithMargin);
    assert_eq!(verdict("mean(x) between 20 and 30", "", nearly_constant), Fail);
    assert_eq!(verdict("mean(x) < 5", "", nearly_constant), Fail);
}

#[test]
fn a_column_of_zeros_is_not_taken_for_a_rate() {
    assert_eq!(verdict("mean(x) < 0.5", "", |seed| f64::from(seed == 3)), Inconclusive);
    assert_eq!(verdict("mean(x) < 0.5", "", |seed| f64::from(seed % 8 == 3)), PassWithMargin);
}

#[test]
fn one_game_played_many_times_passes_nothing_unless_it_is_declared_deterministic() {
    for check in ["rate(x > 0) > 50%", "median(x) > 5", "mean(x) > 5", "max(x) < 9"] {
        assert_eq!(verdict(check, "", |_| 7.0), Inconclusive, "{check}");
        assert_eq!(verdict(check, "deterministic: true", |_| 7.0), Pass, "{check}");
    }
    assert_eq!(verdict("median(x) > 8", "", |_| 7.0), Fail);
    assert_eq!(verdict("mean(x) between 6.99 and 7", "deterministic: true", |_| 7.0), Pass);
    let exact = format!("{TWO_BLOCKS}gates: [mean(x) < 8]\ndeterministic: true\nrequire: margin");
    assert_eq!(sweep(&plan(&exact), &|_, _| Some(7.0)).outcome, Outcome::Accepted);
}

#[test]
fn a_constant_cell_passes_without_margin_if_the_game_may_still_use_its_seed() {
    assert_eq!(verdict("rate(x > 0) > 50%", "", |_| 1.0), Pass);
    let spec = format!("{TWO_BLOCKS}arms: {{a: , b: }}\ngates: [median(x) > 5]");
    let judged = sweep(&plan(&spec), &|cell, seed| Some(7.0 + (cell as u64 * seed) as f64));
    assert_eq!([judged.verdict(0), judged.verdict(1)], [Pass, PassWithMargin]);
}

#[test]
fn a_mean_on_under_twenty_seeds_is_warned_of() {
    let warnings = |check: &str, seeds: u32| {
        let plan = plan(&format!("seeds: {{A: {{from: 0, count: {seeds}}}}}\ngates: ['{check}']"));
        [too_few_seeds(&plan), thin_means(&plan)].concat().concat()
    };
    assert!(warnings("mean(x) < 5", 12).contains("cannot pass on 12 seeds: it needs at least 20"));
    assert!(warnings("mean(x) > 5", 12).contains("wide interval on 12 seeds"));
    assert!(warnings("mean(least(x, 9)) < 5", 12).contains("wide interval"));
    assert_eq!(warnings("mean(x) < 5", 20), "");
}
