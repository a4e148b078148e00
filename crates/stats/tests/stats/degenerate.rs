//! Whatever the input, there is no panic, no NaN in an interval and no p-value outside 0 to 1.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use sweepgate_stats::*;

fn values() -> impl Strategy<Value = Vec<f64>> {
    let awkward =
        vec![0.0, -0.0, 1.0, 1.0 + f64::EPSILON, 5e-324, 1e-200, 1e200, f64::MAX, f64::MIN];
    let of = |value: BoxedStrategy<f64>| {
        prop_oneof![
            prop::collection::vec(value.clone(), 0..4),
            prop::collection::vec(value.clone(), 16),
            prop::collection::vec(value, 0..40),
        ]
    };
    prop_oneof![
        of(select(awkward).boxed()),
        of((-2..4).prop_map(f64::from).boxed()),
        of((-10.0..100.0).boxed()),
        of(Just(3.0).boxed()),
    ]
}

fn level() -> impl Strategy<Value = f64> {
    select(vec![0.0, 0.01, 0.5, 0.9, 0.95, 1.0 - 1e-9, 1.0])
}

fn fraction() -> impl Strategy<Value = f64> {
    select(vec![0.0, 0.001, 0.25, 0.5, 0.9, 1.0])
}

/// The greatest values become infinite, as the worst case for a failed run does.
fn with_failures(values: &[f64]) -> Vec<f64> {
    values
        .iter()
        .map(|value| if value.abs() > 90.0 { value * f64::INFINITY } else { *value })
        .collect()
}

#[track_caller]
fn assert_sound(Estimate { value, interval }: Estimate) {
    assert!(interval.low <= interval.high, "{interval:?}");
    assert!(!value.is_finite() || interval.contains(value), "{value} outside {interval:?}");
}

proptest! {
    #![proptest_config(Config {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn estimates_and_comparisons_are_sound(
        (a, b, c) in (values(), values(), values()),
        (q, level) in (fraction(), level()),
        scale in select(vec![1.0, 1.0, 3.0, 0.0, -1.0]),
        pairing in select(vec![Pairing::Paired, Pairing::Unpaired]),
    ) {
        let [won_a, won_b] = [&a, &b].map(|of| of.iter().map(|&x| f64::from(x > 0.0)).collect::<Vec<_>>());
        let (failed_a, failed_b) = (with_failures(&a), with_failures(&b));
        for (a, b) in [
            (Sample::mean(&a), Sample::mean(&b)),
            (Sample::Mean(&won_a, Interval::UNIT), Sample::Mean(&won_b, Interval::UNIT)),
            (Sample::Rate(&won_a), Sample::Rate(&won_b)),
            (Sample::ratio(&a, &c), Sample::ratio(&b, &c)),
            (Sample::Quantile(&a, q), Sample::Quantile(&b, q)),
            (Sample::Quantile(&failed_a, q), Sample::Quantile(&failed_b, q)),
            (Sample::Quantile(&a, q), Sample::mean(&b)),
        ] {
            let (estimate, difference) = (a.estimate(level), contrast(a, b, scale, pairing));
            prop_assert!(estimate.interval.low <= estimate.interval.high, "{a:?}");
            prop_assert!((0.0..=1.0).contains(&difference.p()), "{difference:?}");
            assert_sound(Estimate { value: difference.value, interval: difference.interval(level) });
            quotient(a, b, pairing, level).into_iter().for_each(assert_sound);
            if let (Sample::Quantile(..), Sample::Quantile(..), false) = (a, b, a.is_empty() || b.is_empty()) {
                prop_assert!(!estimate.value.is_nan() && !difference.value.is_nan());
            }
        }
        prop_assert!((0.0..=1.0).contains(&mann_whitney(&a, &b)));
    }

    #[test]
    fn findings_about_shape_are_sound(levels in prop::collection::vec(values(), 4..30), cap in 0.0..100.0) {
        let (a, b) = (&levels[0], &levels[1]);
        let capped: Vec<bool> = a.iter().map(|&value| value >= cap).collect();
        for found in [two_groups(a, &capped, Some(cap)), two_groups(a, &[], None)].into_iter().flatten() {
            prop_assert!(found.lower.count > 0 && found.upper.count > 0 && !found.divide.is_nan());
        }
        prop_assert!(kaplan_meier(a, &capped).is_sorted_by(|x, y| x.survival >= y.survival));
        if let Some(line) = trend::fit_line(a, b) {
            assert_sound(line.slope_estimate(0.95));
        }
        prop_assert!(trend::off_trend(a, b).is_none_or(|found| 4 * found.rows.len() <= a.len()));
        for knob in response::importance(&[&levels[..2], &levels[2..], &[]], Pairing::Paired) {
            prop_assert!((0.0..=1.0).contains(&knob.share) && (0.0..=1.0).contains(&knob.p_adjusted));
        }
        prop_assert!(response::steep_step(&levels, Pairing::Paired).is_none_or(|found| found.share >= 0.5));
        let bracket = response::Bracket { low: a, high: b };
        prop_assert!((0.0..=1.0).contains(&response::confirm_cliff(bracket, bracket).p_narrowed));
    }

    #[test]
    fn boundaries_never_pass_and_drop_the_same_count(p0 in fraction(), most in 0..300_usize, alpha in fraction()) {
        for look in sequential::boundaries(p0, most, alpha) {
            prop_assert!(look.pass_at.is_none() || look.drop_at < look.pass_at, "{look:?}");
        }
    }
}
