//! The difference between the stats of two samples.

mod bootstrap;
mod quantiles;
pub(crate) mod ranks;
mod rates;

use crate::interval::Interval;
use crate::moments::{Moments, extremes};
use crate::sample::Sample;
use crate::student::{TTest, paired_t, welch_t};
use quantiles::QuantileDifference;
use rates::RateDifference;
pub use rates::paired_rates_interval;

/// Whether the values of two samples at one index come from the same seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    Paired,
    Unpaired,
}

/// A difference that is the same on every seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Degenerate {
    Identical,
    ConstantShift,
}

/// An estimated difference, from [`contrast`].
#[derive(Clone, Debug)]
pub struct Contrast {
    /// NaN if either stat is undefined. Two equal infinite quantiles differ by 0.
    pub difference: f64,
    /// Two-sided, against a difference of zero.
    pub p: f64,
    pub degenerate: Option<Degenerate>,
    method: Method,
}

/// Estimates `stat(a) - scale * stat(b)`, assuming independent seeds.
///
/// | Stat | Paired | Unpaired |
/// |---|---|---|
/// | Mean | Paired t | Welch |
/// | Ratio | Jackknife, deleting a seed from both | Jackknife of each, Welch |
/// | Rate | McNemar, Bonett-Price interval | Fisher, Newcombe's interval |
/// | Quantile | Order statistics; for medians, a bootstrap of pairs | The same, each sample alone |
///
/// `family` is the number of comparisons that `p` or the level will be corrected for. The bootstrap
/// grows with it, and gives way to order statistics where it would be slow or unreliable.
///
/// Samples of unequal length are taken as unpaired. Where nothing can be known (too few values, or
/// a quantile against another kind of stat), `p` is 1 and the interval is unbounded; that of two
/// rates is then their whole range. See [`TTest`] for a difference that never varies.
pub fn contrast(a: Sample, b: Sample, scale: f64, pairing: Pairing, family: usize) -> Contrast {
    let pairing = pairing.possible_for(a, b);
    if a.is_empty() || b.is_empty() || !scale.is_finite() {
        return Contrast::unknown(f64::NAN);
    }
    match (a, b) {
        (Sample::Rate(values_a), Sample::Rate(values_b)) => {
            let rates = RateDifference::new(values_a, values_b, scale, pairing);
            Contrast {
                difference: rates.difference(),
                p: rates.p(),
                degenerate: degeneracy(values_a, &scaled(values_b, scale), pairing),
                method: Method::Rates(rates),
            }
        }
        (Sample::Quantile(values_a, q_a), Sample::Quantile(values_b, q_b)) => {
            let values_b = scaled(values_b, scale);
            let q_b = if scale < 0.0 { 1.0 - q_b } else { q_b };
            let degenerate = degeneracy(values_a, &values_b, pairing).filter(|_| q_a == q_b);
            let (a, b) = (Quantiled::new(values_a, q_a), Quantiled::new(&values_b, q_b));
            let quantiles = QuantileDifference::new(a, b, pairing, family, degenerate);
            Contrast {
                difference: quantiles.difference,
                p: quantiles.p(),
                degenerate,
                method: Method::Quantiles(Box::new(quantiles)),
            }
        }
        (Sample::Quantile(..), _) | (_, Sample::Quantile(..)) => {
            Contrast::unknown(a.value() - scale * b.value())
        }
        _ => jackknife_contrast(a, b, scale, pairing),
    }
}

impl Contrast {
    pub fn interval(&self, level: f64) -> Interval {
        match &self.method {
            Method::Unknown => Interval::UNBOUNDED,
            Method::Student(test) => test.interval(level),
            Method::Rates(rates) => rates.interval(level, self.p),
            Method::Quantiles(quantiles) => quantiles.interval(level),
        }
    }

    fn unknown(difference: f64) -> Self {
        Self { difference, p: 1.0, degenerate: None, method: Method::Unknown }
    }
}

impl Pairing {
    pub(crate) fn possible_for(self, a: Sample, b: Sample) -> Self {
        if a.len() == b.len() { self } else { Self::Unpaired }
    }

    /// The paired or Welch test of `mean(a) - mean(b)`.
    pub(crate) fn t_test(self, a: &[f64], b: &[f64]) -> TTest {
        match self {
            Self::Paired => paired_t(a, b),
            Self::Unpaired => welch_t(a, b),
        }
    }
}

/// Unsorted values, at least one, and the quantile to take of them.
#[derive(Clone, Copy)]
pub(crate) struct Quantiled<'a> {
    values: &'a [f64],
    q: f64,
}

impl<'a> Quantiled<'a> {
    pub fn new(values: &'a [f64], q: f64) -> Self {
        Self { values, q: q.clamp(0.0, 1.0) }
    }
}

#[derive(Clone, Debug)]
enum Method {
    Unknown,
    Student(TTest),
    Rates(RateDifference),
    Quantiles(Box<QuantileDifference>),
}

fn jackknife_contrast(a: Sample, b: Sample, scale: f64, pairing: Pairing) -> Contrast {
    let (values_a, values_b) = (a.pseudo_values(), scaled(&b.pseudo_values(), scale));
    let degenerate = degeneracy(&values_a, &values_b, pairing);
    let difference = match degenerate {
        Some(Degenerate::Identical) => 0.0,
        _ => a.value() - scale * b.value(),
    };
    let test = match degenerate {
        Some(_) => {
            let count = a.len().min(b.len()) as f64;
            TTest::of(Moments { count, mean: difference, deviation: 0.0 })
        }
        None => TTest { mean: difference, ..pairing.t_test(&values_a, &values_b) },
    };
    Contrast { difference, p: test.p(), degenerate, method: Method::Student(test) }
}

fn scaled(values: &[f64], scale: f64) -> Vec<f64> {
    values.iter().map(|value| if scale == 0.0 { 0.0 } else { scale * value }).collect()
}

/// Finds differences that vary by no more than rounding. One value shows no shift to be constant.
fn degeneracy(a: &[f64], b: &[f64], pairing: Pairing) -> Option<Degenerate> {
    if !a.iter().chain(b).all(|value| value.is_finite()) {
        return None;
    }
    let rounding = |a: f64, b: f64| 8.0 * f64::EPSILON * a.abs().max(b.abs());
    let all_differ_by = |shift: f64, slack: f64| {
        let fits = |a: f64, b: f64| (a - b - shift).abs() <= slack + rounding(a, b);
        match pairing {
            Pairing::Paired => a.iter().zip(b).all(|(&a, &b)| fits(a, b)),
            Pairing::Unpaired => {
                let (low_a, high_a) = extremes(a.iter().copied());
                let (low_b, high_b) = extremes(b.iter().copied());
                fits(low_a, high_b) && fits(high_a, low_b)
            }
        }
    };
    if all_differ_by(0.0, 0.0) {
        Some(Degenerate::Identical)
    } else {
        let constant = a.len().min(b.len()) > 1 && all_differ_by(a[0] - b[0], rounding(a[0], b[0]));
        constant.then_some(Degenerate::ConstantShift)
    }
}

/// The largest `z` in `0..=limit` at which `holds`, which is true up to some point and then false.
fn largest_z(limit: f64, holds: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (0.0, limit);
    for _ in 0..32 {
        let middle = (low + high) / 2.0;
        if holds(middle) {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}
