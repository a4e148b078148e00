//! A slice of the `false_passes` benchmark: every case, on 40 seeds and few trials.

#[path = "../examples/false_passes/cases.rs"]
mod cases;
#[path = "../examples/false_passes/simulate.rs"]
mod simulate;

use sweepgate_stats::binomial_at_least;

/// No method sees a jackpot that the sample lacks.
const UNSEEN_JACKPOTS: &str = "**no `range`**";
/// Too few of its runs differ for the mean to have an upper end.
const NEEDS_A_RANGE: &str = "on a constant";

#[test]
fn a_claim_on_its_threshold_is_made_no_more_often_than_allowed() {
    for case in cases::all() {
        let trials = 600 / case.cost;
        let wrong = (case.share(false, 40, trials) * trials as f64).round() as usize;
        let is_too_often = binomial_at_least(wrong, trials as usize, case.allowed) < 0.001;
        let name = case.name;
        assert_eq!(is_too_often, name.contains(UNSEEN_JACKPOTS), "{name}: {wrong} of {trials}");
    }
}

#[test]
fn a_claim_that_is_clearly_true_is_made() {
    for case in cases::all().iter().filter(|case| !case.name.contains(NEEDS_A_RANGE)) {
        let power = case.share(true, 200, 40 / case.cost);
        assert!(power >= 0.8, "{}: {power}", case.name);
    }
}

/// At 40 seeds the interval is too wide to pass either way.
#[test]
fn medians_of_almost_identical_arms_keep_their_level_on_many_seeds() {
    let is_wanted = |case: &simulate::Case| case.name == "Median near an almost identical arm";
    let case = cases::all().into_iter().find(is_wanted).unwrap();
    let wrong = case.share(false, 200, 2_000);
    assert!(wrong <= case.allowed, "{wrong}");
}
