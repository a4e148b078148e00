//! One sample and the stat that is taken of it.

use crate::clustered::{ClusteredQuantile, ClusteredRows};
use crate::inference::{Inference, Method};
use crate::interval::{Estimate, Interval};
use crate::mean::{MeanInterval, jackknife};
use crate::moments::Moments;
use crate::order::{NearQuantile, select_quantile};
use crate::rate::successes;

/// Independent values, one a seed, and the stat to take of them.
///
/// Values are finite, except that a quantile's may be infinite.
#[derive(Clone, Copy, Debug)]
pub enum Sample<'a> {
    /// Values, and the range that any seed's value is known to lie in.
    Mean(&'a [f64], Interval),
    /// Values of 0 or 1.
    Rate(&'a [f64]),
    /// Values in any order, and `q`.
    Quantile(&'a [f64], f64),
    /// Numerators, denominators, and the range that any seed's quotient is known to lie in. The stat
    /// is sum over sum, which makes it a weighted mean as well.
    Ratio(&'a [f64], &'a [f64], Interval),
    /// Rows that are not one to a seed, and `q`.
    Clustered(ClusteredRows<'a>, f64),
}

impl<'a> Sample<'a> {
    /// The mean of values that could be anything.
    pub fn mean(values: &'a [f64]) -> Self {
        Self::Mean(values, Interval::UNBOUNDED)
    }

    /// The ratio of values that could be anything.
    pub fn ratio(numerators: &'a [f64], denominators: &'a [f64]) -> Self {
        Self::Ratio(numerators, denominators, Interval::UNBOUNDED)
    }

    pub fn len(self) -> usize {
        match self {
            Self::Mean(values, _) | Self::Rate(values) | Self::Quantile(values, _) => values.len(),
            Self::Ratio(numerators, denominators, _) => numerators.len().min(denominators.len()),
            Self::Clustered(rows, _) => rows.values.len(),
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The stat; NaN for an empty sample or denominators that sum to zero.
    pub fn value(self) -> f64 {
        match self {
            Self::Mean(values, _) => Moments::of(values.iter().copied()).mean,
            Self::Rate(values) => successes(values) as f64 / values.len() as f64,
            Self::Quantile(values, q) => select_quantile(values, q),
            Self::Clustered(rows, q) => rows.quantile(q),
            Self::Ratio(numerators, denominators, _) => {
                let total = |values: &[f64]| values[..self.len()].iter().sum::<f64>();
                let ratio = total(numerators) / total(denominators);
                if ratio.is_finite() { ratio } else { f64::NAN }
            }
        }
    }

    pub fn infer(self) -> Inference {
        let method = match self {
            Self::Mean(values, range) => Method::Mean(MeanInterval::of_mean(values, range).into()),
            Self::Ratio(numerators, denominators, range) => {
                Method::Mean(MeanInterval::of_ratio(numerators, denominators, range).into())
            }
            Self::Clustered(rows, q) => Method::Clustered(ClusteredQuantile::new(rows, q)),
            Self::Rate(values) => {
                Method::Rate { successes: successes(values), trials: values.len() }
            }
            Self::Quantile(values, q) => {
                let near = NearQuantile::new(values, q);
                return Inference { value: near.value, method: Method::Quantile(near) };
            }
        };
        Inference { value: self.value(), method }
    }

    pub fn estimate(self, level: f64) -> Estimate {
        self.infer().estimate(level)
    }

    /// What each seed gave: a value, a ratio's quotient, or its rows.
    pub fn of_each_seed(self) -> Vec<f64> {
        match self {
            Self::Mean(values, _) | Self::Rate(values) | Self::Quantile(values, _) => values.into(),
            Self::Ratio(x, y, _) => x.iter().zip(y).map(|(x, y)| x / y).collect(),
            Self::Clustered(rows, _) => rows.values.into(),
        }
    }

    /// Values whose mean varies as the stat does: a ratio's come from the jackknife. Not for quantiles.
    pub(crate) fn pseudo_values(self) -> Vec<f64> {
        match self {
            Self::Ratio(x, y, _) => {
                jackknife(&x.iter().copied().zip(y.iter().copied()).collect::<Vec<_>>()).1
            }
            _ => self.of_each_seed(),
        }
    }

    /// The range that any seed's value is known to lie in.
    pub(crate) fn range(self) -> Interval {
        match self {
            Self::Mean(_, range) | Self::Ratio(.., range) => range,
            Self::Rate(_) => Interval::UNIT,
            Self::Quantile(..) | Self::Clustered(..) => Interval::UNBOUNDED,
        }
    }
}
