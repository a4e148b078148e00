//! An estimate that can give its interval at any level.

use crate::any_time;
use crate::clustered::ClusteredQuantile;
use crate::distributions::normal_cdf;
use crate::interval::{Basis, Estimate, Interval, tail_of};
use crate::mean::MeanInterval;
use crate::order::NearQuantile;
use crate::paired_rates::PairedRates;
use crate::rank_difference::RankDifference;
use crate::rate::rate_interval;
use crate::roots::largest_where;
use crate::unpaired_rates::UnpairedRates;

/// The stat of a sample, or the difference between two, with what its interval needs.
#[derive(Clone, Debug)]
pub struct Inference {
    /// NaN if it is undefined.
    pub value: f64,
    pub(crate) method: Method,
}

#[derive(Clone, Debug)]
pub(crate) enum Method {
    Unknown,
    Certain,
    Rate {
        successes: usize,
        trials: usize,
    },
    Quantile(NearQuantile),
    Clustered(ClusteredQuantile),
    Mean(Box<MeanInterval>),
    PairedRates(PairedRates),
    UnpairedRates(UnpairedRates),
    Quantiles(Box<RankDifference>),
    /// The first less a multiple of the second. Their distances to the ends add as errors do.
    Independent(Box<[Inference; 2]>, f64),
    /// On this many seeds, where play may have stopped because of what they showed.
    AnyTime(Box<Inference>, usize),
}

impl Inference {
    /// A value with no sampling error.
    pub fn certain(value: f64) -> Self {
        Self { value, method: Method::Certain }
    }

    /// With intervals and p-values that hold at any stopping time. The value rests on `seeds`.
    pub fn at_any_time(self, seeds: usize) -> Self {
        match self.method {
            Method::Unknown | Method::Certain => self,
            _ => Self { value: self.value, method: Method::AnyTime(self.into(), seeds) },
        }
    }

    pub fn estimate(&self, level: f64) -> Estimate {
        Estimate { value: self.value, interval: self.interval(level) }
    }

    pub fn interval(&self, level: f64) -> Interval {
        let tail = tail_of(level);
        let interval = match &self.method {
            Method::Unknown => Interval::UNBOUNDED,
            Method::Certain => return Interval { low: self.value, high: self.value },
            Method::Rate { successes, trials } => rate_interval(*successes, *trials, level),
            Method::Quantile(values) => values.interval(level),
            Method::Clustered(rows) => rows.interval(tail),
            Method::Mean(_) if self.value.is_nan() => Interval::UNBOUNDED,
            Method::Mean(mean) => mean.interval(tail),
            Method::PairedRates(rates) => rates.interval(tail),
            Method::UnpairedRates(rates) => rates.interval(tail),
            Method::Quantiles(ranks) => {
                ranks.where_bounded(ranks.interval(tail).including(self.value), tail)
            }
            Method::Independent(parts, scale) => {
                self.in_quadrature(parts, *scale, |part| part.interval(level))
            }
            Method::AnyTime(fixed, seeds) => match &fixed.method {
                &Method::Rate { successes, trials } => {
                    any_time::rate_interval(successes, trials, tail)
                }
                Method::Quantile(values) => {
                    values.at_ranks(|n, q| any_time::quantile_ranks(n, q, tail))
                }
                _ => fixed.at_ordinary_level(*seeds, level, Self::interval),
            },
        };
        interval.including(self.value)
    }

    /// The interval if the sample holds every kind of run. It differs from [`Self::interval`] only
    /// for a [thin](crate::is_thin) mean or ratio, and must not be what passes a gate.
    pub fn interval_as_seen(&self, level: f64) -> Interval {
        match &self.method {
            Method::Mean(mean) => mean.interval_as_seen(tail_of(level)),
            Method::Independent(parts, scale) => {
                Some(self.in_quadrature(parts, *scale, |part| part.interval_as_seen(level)))
            }
            Method::AnyTime(fixed, seeds) if !fixed.counts_successes() => {
                Some(fixed.at_ordinary_level(*seeds, level, Self::interval_as_seen))
            }
            _ => None,
        }
        .unwrap_or_else(|| self.interval(level))
    }

    /// What the lower and the upper end rest on.
    pub fn bases(&self) -> [Basis; 2] {
        match &self.method {
            Method::Mean(mean) => mean.bases(),
            Method::Independent(parts, _) => {
                let [[low_a, high_a], [low_b, high_b]] = parts.each_ref().map(Self::bases);
                [low_a.weaker(high_b), high_a.weaker(low_b)]
            }
            Method::AnyTime(fixed, _) => fixed.bases(),
            _ => [Basis::Exact; 2],
        }
    }

    /// For a difference, the two-sided p-value: one less the level at which the interval reaches zero.
    pub fn p(&self) -> f64 {
        let tail = match &self.method {
            _ if self.value == 0.0 || self.value.is_nan() => return 1.0,
            Method::Certain => 0.0,
            Method::AnyTime(fixed, seeds) if !fixed.counts_successes() => {
                return any_time::p_value(*seeds, fixed.p());
            }
            Method::PairedRates(rates) => rates.tail_at_zero(self.value < 0.0),
            Method::UnpairedRates(rates) if let Some(p) = rates.exact_p => return p,
            Method::Mean(mean) => mean.tail_at_zero(self.value < 0.0),
            Method::Quantiles(ranks) => {
                ranks.tail_at_zero().max(ranks.smallest_tail(self.value > 0.0))
            }
            _ => {
                let clears = |z: f64| !self.interval(1.0 - 2.0 * normal_cdf(-z)).contains(0.0);
                normal_cdf(-largest_where(8.0, clears))
            }
        };
        (2.0 * tail).min(1.0)
    }

    fn counts_successes(&self) -> bool {
        matches!(self.method, Method::Rate { .. } | Method::Quantile(_))
    }

    /// On a few seeds, that level cannot be told from 1.
    fn at_ordinary_level(
        &self,
        seeds: usize,
        level: f64,
        interval: fn(&Self, f64) -> Interval,
    ) -> Interval {
        let level = any_time::ordinary_level(seeds, level);
        if level < 1.0 { interval(self, level) } else { Interval::UNBOUNDED }
    }

    fn in_quadrature(
        &self,
        [a, b]: &[Self; 2],
        scale: f64,
        interval: impl Fn(&Self) -> Interval,
    ) -> Interval {
        let (of_a, of_b, value_b) = (interval(a), interval(b).times(scale), scale * b.value);
        Interval::between(
            self.value - libm::hypot(a.value - of_a.low, of_b.high - value_b),
            self.value + libm::hypot(of_a.high - a.value, value_b - of_b.low),
        )
    }
}
