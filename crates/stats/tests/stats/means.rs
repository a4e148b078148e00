use sweepgate_stats::Pairing::{Paired, Unpaired};
use sweepgate_stats::{Basis, Interval, Sample, contrast, is_thin, one_sample_t, rate_interval};

use crate::dice::{Dice, lives};
use crate::{assert_close, repeated};

#[test]
fn a_long_tail_widens_only_its_own_side() {
    let values: Vec<f64> = (1..20).chain([60]).map(f64::from).collect();
    let Interval { low, high } = Sample::mean(&values).estimate(0.95).interval;
    assert_close(low, 6.673268, 1e-6);
    assert_close(high, 34.744188, 1e-6);
}

#[test]
fn a_thin_mean_has_a_lower_end_from_its_sign_and_no_upper_one() {
    let values = repeated(&[(100.0, 19), (40.0, 1)]);
    let mean = Sample::mean(&values).infer();
    assert_close(mean.interval(0.95).low, 79.48784, 1e-6);
    assert_eq!(
        (mean.interval(0.95).high, mean.bases()),
        (f64::INFINITY, [Basis::Sign, Basis::TooThin])
    );
    let negated: Vec<f64> = values.iter().map(|value| -value).collect();
    assert_close(Sample::mean(&negated).estimate(0.95).interval.high, -79.48784, 1e-6);
    let both_signs = repeated(&[(100.0, 19), (-40.0, 1)]);
    assert_eq!(Sample::mean(&both_signs).estimate(0.95).interval, Interval::UNBOUNDED);
}

#[test]
fn a_sample_is_thin_under_twenty_values_or_five_that_differ() {
    let with =
        |differing: usize, n: usize| is_thin(&repeated(&[(9.0, differing), (0.3, n - differing)]));
    assert_eq!([with(9, 19), with(4, 500), with(5, 20), with(16, 20)], [true, true, false, true]);
    assert!(is_thin(&repeated(&[(0.1 + 0.2, 20), (0.3, 20)])));
}

#[test]
fn on_zeros_and_ones_the_bounded_interval_is_clopper_and_pearsons_or_students() {
    for (k, n) in [(0, 30), (3, 12), (18, 30), (200, 200), (2, 5_000)] {
        let values = repeated(&[(1.0, k), (0.0, n - k)]);
        let found = Sample::Mean(&values, Interval::UNIT).estimate(0.95).interval;
        let (exact, student) =
            (rate_interval(k, n, 0.95), one_sample_t(&values).estimate(0.95).interval);
        assert_close(found.low, exact.low.min(student.low.max(0.0)), 1e-7);
        assert_close(found.high, exact.high.max(student.high.min(1.0)), 1e-7);
    }
}

#[test]
fn seeds_of_equal_weight_count_once_however_many_rows_they_have() {
    let (wins, rows) = (repeated(&[(12.0, 18), (0.0, 12)]), [12.0; 30]);
    assert_close(
        Sample::Ratio(&wins, &rows, Interval::UNIT).estimate(0.95).interval.low,
        0.406035,
        1e-6,
    );
}

#[test]
fn a_large_bounded_sample_errs_on_the_wide_side() {
    let values: Vec<f64> = (0..1_001).map(|seed| f64::from(seed * 37 % 101)).collect();
    let reach = |values: &[f64]| {
        let found = Sample::Mean(values, Interval { low: 0.0, high: 1_000.0 }).estimate(0.95);
        found.interval.high - found.value
    };
    assert!((1.0..2.0).contains(&(reach(&values) / reach(&values[..1_000]))));
}

#[test]
fn a_ratio_is_unbounded_while_its_denominator_may_be_zero() {
    let arms = Dice::default().arms(2, 40, 0.0);
    let numerators = lives(&arms[0], 5.0, 0.1);
    assert_eq!(Sample::ratio(&numerators, &arms[1]).estimate(0.95).interval, Interval::UNBOUNDED);
}

#[test]
fn arms_that_rarely_differ_assume_a_largest_change_or_take_their_ranges() {
    let values = lives(&Dice::default().luck(40), 60.0, 0.2);
    let largest = values.iter().copied().fold(0.0, f64::max);
    let unseen = rate_interval(0, 40, 0.95).high;
    let assumed = contrast(Sample::mean(&values), Sample::mean(&values), 1.0, Paired);
    assert_eq!(assumed.bases(), [Basis::LargestChange(largest); 2]);
    assert_close(assumed.interval(0.95).high, unseen * largest, 1e-7);
    let ranged = Sample::Mean(&values, Interval { low: 0.0, high: 500.0 });
    assert_close(contrast(ranged, ranged, 1.0, Paired).interval(0.95).low, -500.0 * unseen, 1e-7);
    let zeros = Sample::mean(&[0.0; 40]);
    assert_eq!(contrast(zeros, zeros, 1.0, Paired).interval(0.95), Interval::UNBOUNDED);
}

#[test]
fn the_interval_of_a_difference_reaches_zero_at_its_p_value() {
    let arms = Dice::default().response(&[80.0, 60.0], 40);
    let ranged = |values| Sample::Mean(values, Interval { low: 0.0, high: 400.0 });
    for (a, b, pairing) in [
        (Sample::mean(&arms[0]), Sample::mean(&arms[1]), Paired),
        (Sample::mean(&arms[0]), Sample::mean(&arms[1]), Unpaired),
        (ranged(&arms[0]), ranged(&arms[1]), Paired),
    ] {
        let difference = contrast(a, b, 1.0, pairing);
        assert!(difference.interval(1.0 - difference.p()).low.abs() < 1e-5, "{difference:?}");
    }
}
