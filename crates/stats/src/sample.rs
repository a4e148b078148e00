//! One sample and the stat that is taken of it.

use crate::beta::{Beta, logistic};
use crate::distributions::normal_quantile;
use crate::interval::{Estimate, Interval, tail_of};
use crate::moments::Moments;
use crate::order::{select_estimate, select_quantile};
use crate::student::{TTest, one_sample_t};

/// Independent values, one a seed, and the stat to take of them.
///
/// Values are finite, except that a quantile's may be infinite.
#[derive(Clone, Copy, Debug)]
pub enum Sample<'a> {
    /// With Student's t interval, which is approximate unless the values are normal.
    Mean(&'a [f64]),
    /// Values of 0 or 1, with [`rate_interval`].
    Rate(&'a [f64]),
    /// Values in any order and `q`, with [`quantile_interval`](crate::quantile_interval).
    Quantile(&'a [f64], f64),
    /// Numerators and denominators: sum over sum, with an approximate jackknife interval (Tukey, 1958).
    Ratio(&'a [f64], &'a [f64]),
}

impl Sample<'_> {
    pub fn len(self) -> usize {
        match self {
            Self::Mean(values) | Self::Rate(values) | Self::Quantile(values, _) => values.len(),
            Self::Ratio(numerators, denominators) => numerators.len().min(denominators.len()),
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The stat; NaN for an empty sample or denominators that sum to zero.
    pub fn value(self) -> f64 {
        match self {
            Self::Mean(values) => Moments::of(values.iter().copied()).mean,
            Self::Rate(values) => successes(values) as f64 / values.len() as f64,
            Self::Quantile(values, q) => select_quantile(values, q),
            Self::Ratio(numerators, denominators) => {
                let total = |values: &[f64]| values[..self.len()].iter().sum::<f64>();
                let ratio = total(numerators) / total(denominators);
                if ratio.is_finite() { ratio } else { f64::NAN }
            }
        }
    }

    /// The stat with its interval.
    ///
    /// For a mean or a ratio, the interval is unbounded below two values and has no width when every
    /// seed gives the same value, which the caller should point out.
    pub fn estimate(self, level: f64) -> Estimate {
        match self {
            Self::Mean(values) => one_sample_t(values).estimate(level),
            Self::Rate(values) => Estimate {
                value: self.value(),
                interval: rate_interval(successes(values), values.len(), level),
            },
            Self::Quantile(values, q) => select_estimate(values, q, level),
            Self::Ratio(..) => {
                TTest { mean: self.value(), ..one_sample_t(&self.pseudo_values()) }.estimate(level)
            }
        }
    }

    /// The jackknife's `n * stat - (n - 1) * stat without the seed`, for each seed. They vary as the
    /// values behind a mean do, and for a mean or a rate they are the values. Not for quantiles.
    pub(crate) fn pseudo_values(self) -> Vec<f64> {
        match self {
            Self::Mean(values) | Self::Rate(values) | Self::Quantile(values, _) => values.to_vec(),
            Self::Ratio(numerators, denominators) => {
                let (ratio, others) = (self.value(), self.len() as f64 - 1.0);
                let total: f64 = denominators[..self.len()].iter().sum();
                let pseudo_value = |(numerator, denominator): (&f64, &f64)| {
                    ratio + others * (numerator - ratio * denominator) / (total - denominator)
                };
                numerators.iter().zip(denominators).map(pseudo_value).collect()
            }
        }
    }
}

/// The interval of Clopper and Pearson (1934) for `k` successes in `n` independent trials.
///
/// It covers at least as often as `level` says, whatever the true rate. With no trials it is 0 to 1.
pub fn rate_interval(k: usize, n: usize, level: f64) -> Interval {
    let (k, tail) = (k.min(n), tail_of(level));
    let z = normal_quantile(tail);
    let lowest_log_odds = |count: usize| {
        if count == 0 || tail == 0.0 {
            return f64::NEG_INFINITY;
        }
        let (a, b) = (count as f64, (n - count + 1) as f64);
        Beta { a, b }.quantile(tail, libm::log(a / b) + z * (1.0 / a + 1.0 / b).sqrt())
    };
    Interval { low: logistic(lowest_log_odds(k)), high: logistic(-lowest_log_odds(n - k)) }
}

pub(crate) fn successes(values: &[f64]) -> usize {
    values.iter().filter(|&&value| value != 0.0).count()
}
