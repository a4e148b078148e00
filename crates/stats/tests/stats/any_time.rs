use sweepgate_stats::any_time::{evidence, ordinary_level};
use sweepgate_stats::{Inference, Pairing, Sample, contrast};

use crate::{assert_close, median, repeated};

fn rate(k: usize, n: usize) -> Inference {
    Sample::Rate(&repeated(&[(1.0, k), (0.0, n - k)])).infer().at_any_time(n)
}

#[test]
fn the_mixtures_have_their_reference_values() {
    assert_close(evidence(70, 100, 0.5), 766.587, 1e-6);
    assert_close((1.0 - ordinary_level(100, 0.95)) / 2.0, 0.000996, 1e-3);
}

#[test]
fn a_rate_s_interval_holds_exactly_the_rates_that_the_evidence_leaves() {
    for n in [1, 3, 20, 75, 400, 100_000] {
        for k in [0, 1, n / 10, n / 2, n - 1, n] {
            let interval = rate(k, n).interval(0.95);
            for threshold in [0.001, 0.02, 0.1, 0.3, 0.5, 0.77, 0.95, 0.999] {
                assert_eq!(interval.low > threshold, evidence(k, n, threshold) > 40.0, "{k}/{n}");
                let mirrored = evidence(n - k, n, 1.0 - threshold);
                assert_eq!(interval.high < threshold, mirrored > 40.0, "{k}/{n}");
            }
        }
    }
}

#[test]
fn a_rate_on_its_threshold_ever_clears_it_less_than_one_time_in_forty() {
    for threshold in [0.05, 0.5, 0.9] {
        // The exact chance of each count among the sequences that have not cleared, at every trial.
        let (mut open, mut cleared) = (vec![1.0], 0.0);
        for n in 1..=2_000 {
            open.push(0.0);
            for k in (0..open.len()).rev() {
                let from_below = if k > 0 { open[k - 1] * threshold } else { 0.0 };
                open[k] = open[k] * (1.0 - threshold) + from_below;
            }
            while evidence(open.len() - 1, n, threshold) >= 40.0 {
                cleared += open.pop().unwrap();
            }
        }
        assert!((0.01..=0.025).contains(&cleared), "{cleared} at {threshold}");
    }
}

#[test]
fn a_median_clears_when_the_rate_of_runs_beyond_its_threshold_does() {
    let values: Vec<f64> = (1..=100).map(f64::from).collect();
    let interval = median(&values).infer().at_any_time(100).interval(0.95);
    let fewest = (0..=100).find(|&k| evidence(k, 100, 0.5) >= 40.0).unwrap() as f64;
    assert_eq!(interval.ends(), [101.0 - fewest, fewest]);
}

#[test]
fn a_p_value_is_where_the_interval_reaches_zero() {
    let [a, b]: [Vec<f64>; 2] = [(7, 3.5), (11, 0.0)]
        .map(|(step, shift)| (0..100).map(|n| f64::from(n * step % 20) + shift).collect());
    let fixed = contrast(Sample::mean(&a), Sample::mean(&b), 1.0, Pairing::Paired);
    let (fixed_p, any_time) = (fixed.p(), fixed.at_any_time(100));
    assert!(any_time.p() > 10.0 * fixed_p && any_time.p() < 0.5, "{}", any_time.p());
    assert!(any_time.interval(1.0 - any_time.p()).low.abs() < 1e-4);
}

#[test]
fn a_few_values_give_a_wide_interval_and_no_panic() {
    for n in [0, 2, 3, 5] {
        let values: Vec<f64> = (0..n).map(|value| 3.0 * value as f64 - 2.0).collect();
        for sample in [Sample::mean(&values), median(&values)] {
            let interval = sample.infer().at_any_time(n).interval(0.95);
            assert!(interval.contains(-2.0) && interval.contains(9.0), "{n}: {interval:?}");
        }
    }
}
