use sweepgate_stats::sequential::{Decision, Look, boundaries, look_sizes};
use sweepgate_stats::{binomial_at_least, rate_interval};

/// The exact chance of passing at some look, one trial at a time, if drops are ignored.
fn chance_to_pass(looks: &[Look], p: f64) -> f64 {
    let (mut undecided, mut passed) = (vec![1.0], 0.0);
    for look in looks {
        while undecided.len() <= look.trials {
            undecided.push(0.0);
            for k in (1..undecided.len()).rev() {
                undecided[k] = undecided[k] * (1.0 - p) + undecided[k - 1] * p;
            }
            undecided[0] *= 1.0 - p;
        }
        for chance in undecided.iter_mut().skip(look.pass_at.unwrap_or(usize::MAX)) {
            passed += std::mem::take(chance);
        }
    }
    passed
}

#[test]
fn boundaries_for_over_half_of_80_are_the_documented_ones() {
    let looks = boundaries(0.5, 80, 0.025);
    let pass_at: Vec<usize> = looks.iter().filter_map(|look| look.pass_at).collect();
    let drop_at: Vec<usize> = looks.iter().filter_map(|look| look.drop_at).collect();
    assert_eq!(looks[0].pass_at, None);
    assert_eq!(pass_at, [18, 24, 30, 35, 40, 45, 50]);
    assert_eq!(drop_at, [2, 7, 13, 19, 26, 32, 40, 49]);
    let decisions = [7, 8, 17, 18].map(|successes| looks[1].decide(successes));
    assert_eq!(decisions, [Decision::Drop, Decision::Continue, Decision::Continue, Decision::Pass]);
}

#[test]
fn false_passes_stay_within_alpha() {
    for (p0, most) in [(0.5, 80), (0.1, 45), (0.9, 200), (0.02, 1234), (0.75, 3000)] {
        for alpha in [0.025, 0.025 / 18.0] {
            let chance = chance_to_pass(&boundaries(p0, most, alpha), p0);
            assert!(alpha / 3.0 < chance && chance <= alpha, "{chance} for {p0} of {most}");
        }
    }
}

#[test]
fn a_single_look_is_the_exact_binomial_test() {
    let pass_at = boundaries(0.3, 10, 0.025)[0].pass_at.unwrap();
    assert!(binomial_at_least(pass_at, 10, 0.3) <= 0.025);
    assert!(binomial_at_least(pass_at - 1, 10, 0.3) > 0.025);
}

#[test]
fn an_early_pass_always_has_an_interval_that_clears() {
    for (p0, most) in [(0.5, 80), (0.9, 60), (0.2, 500), (0.5, 1_000_000)] {
        for look in boundaries(p0, most, 0.025) {
            if let Some(k) = look.pass_at {
                assert!(rate_interval(k, look.trials, 0.95).low >= p0, "{look:?}");
                assert!(look.drop_at < look.pass_at, "{look:?}");
            }
        }
    }
}

#[test]
fn looks_end_at_the_maximum_and_thin_out() {
    assert_eq!(look_sizes(25), [10, 20, 25]);
    assert!(look_sizes(0).is_empty());
    assert_eq!(look_sizes(1_000_000).len(), 100);
}

#[test]
fn nothing_is_decided_with_too_few_trials_to_pass() {
    for looks in [boundaries(0.95, 20, 0.025), boundaries(1.0, 20, 0.025)] {
        assert!(looks.iter().all(|look| look.pass_at.is_none() && look.drop_at.is_none()));
    }
    assert_eq!(boundaries(0.0, 20, 0.025)[0].pass_at, Some(1));
}
