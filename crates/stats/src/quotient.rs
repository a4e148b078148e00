//! One sample's stat as a multiple of another's.

use libm::{exp, log, log1p};

use crate::interval::{Estimate, Interval, tail_of};
use crate::rank_difference::{QuantileSample, RankDifference};
use crate::rate::successes;
use crate::sample::Sample;
use crate::student::{Pairing, TTest, one_sample_t};

/// A rate with fewer successes or failures than this is too coarse for the jackknife.
const FEWEST_OF_AN_OUTCOME: usize = 5;

/// Estimates `stat(a) / stat(b)`, assuming independent seeds. `None` unless that is finite.
///
/// Works on the log of the quotient: by the jackknife for means, rates and ratios, deleting a seed
/// from both samples if they are paired, and by order statistics for quantiles. Where the log is no
/// guide (a stat that may be zero, a rate with few successes or failures), the two stats' own
/// intervals are divided, which is wider, and unbounded if the divisor may be zero.
pub fn quotient(a: Sample, b: Sample, pairing: Pairing, level: f64) -> Option<Estimate> {
    let pairing = if a.len() == b.len() { pairing } else { Pairing::Unpaired };
    let (value_a, value_b) = (a.value(), b.value());
    let value = value_a / value_b;
    if !value.is_finite() || !value_b.is_finite() {
        return None;
    }
    let of_logs = match (a, b) {
        (Sample::Quantile(values_a, q_a), Sample::Quantile(values_b, q_b)) => {
            (value_a > 0.0 && value_b > 0.0).then(|| {
                let (logs_a, logs_b) = (logs(values_a), logs(values_b));
                let (a, b) = (QuantileSample::new(&logs_a, q_a), QuantileSample::new(&logs_b, q_b));
                let (ranks, tail) =
                    (RankDifference::new(a, b, pairing == Pairing::Paired), tail_of(level));
                ranks.where_bounded(ranks.interval(tail), tail)
            })
        }
        _ => log_pseudo_values(a, level).zip(log_pseudo_values(b, level)).map(|(a, b)| {
            let test = TTest { mean: log(value.abs()), ..pairing.t_test(&a, &b) };
            test.interval(level)
        }),
    };
    let interval = match of_logs.filter(|logs| logs.low.is_finite() && logs.high.is_finite()) {
        Some(Interval { low, high }) => {
            Interval::around(exp(low).copysign(value), 0.0).including(exp(high).copysign(value))
        }
        None if a.len().min(b.len()) < 2 => Interval::UNBOUNDED,
        None => divide(a.estimate(level).interval, b.estimate(level).interval),
    };
    Some(Estimate { value, interval: interval.including(value) })
}

/// Values of zero or less sort first, as the log of zero does.
fn logs(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| log(value.max(0.0))).collect()
}

/// The pseudo-values of the log of the stat, up to a constant, if the stat is clear of zero.
fn log_pseudo_values(sample: Sample, level: f64) -> Option<Vec<f64>> {
    let suits = match sample {
        Sample::Quantile(..) | Sample::Clustered(..) => false,
        Sample::Rate(values) => {
            let k = successes(values);
            k.min(values.len() - k) >= FEWEST_OF_AN_OUTCOME
        }
        _ => !one_sample_t(&sample.pseudo_values()).estimate(level).interval.contains(0.0),
    };
    suits.then(|| {
        let (value, others) = (sample.value(), sample.len() as f64 - 1.0);
        let of_log = |pseudo_value: f64| -others * log1p((value - pseudo_value) / (others * value));
        sample.pseudo_values().into_iter().map(of_log).collect()
    })
}

fn divide(a: Interval, b: Interval) -> Interval {
    let corners = [a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high];
    if b.contains(0.0) || corners.iter().any(|corner| corner.is_nan()) {
        return Interval::UNBOUNDED;
    }
    corners.into_iter().fold(Interval::around(corners[0], 0.0), Interval::including)
}
