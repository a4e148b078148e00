//! The difference between the stats of two samples.

use crate::inference::{Inference, Method};
use crate::mean::{MeanInterval, Paired};
use crate::moments::extremes;
use crate::paired_rates::PairedRates;
use crate::rank_difference::{QuantileSample, RankDifference};
use crate::sample::Sample;
use crate::student::Pairing;
use crate::unpaired_rates::UnpairedRates;

/// A difference that is the same on every seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Degenerate {
    Identical,
    ConstantShift,
}

/// Estimates `stat(a) - scale * stat(b)`, assuming independent seeds.
///
/// | Stat | Paired | Unpaired |
/// |---|---|---|
/// | Mean, ratio | As a mean of each seed's difference | The two intervals, added in quadrature |
/// | Rate | The same, within its bounds: McNemar's test | Fisher's test, Newcombe's interval |
/// | Quantile | Order statistics | The same, each sample alone |
/// | Clustered quantile | As if unpaired | The two intervals, added in quadrature |
///
/// Samples of unequal length are taken as unpaired. Where nothing can be known (no values, or a
/// quantile against another kind of stat), the interval is unbounded. Two equal infinite quantiles
/// differ by 0.
pub fn contrast(a: Sample, b: Sample, scale: f64, pairing: Pairing) -> Inference {
    let is_paired = pairing == Pairing::Paired && a.len() == b.len();
    if a.is_empty() || b.is_empty() || !scale.is_finite() {
        return Inference { value: f64::NAN, method: Method::Unknown };
    }
    if let (Sample::Quantile(values_a, q_a), Sample::Quantile(values_b, q_b)) = (a, b) {
        let scaled = |value: &f64| if scale == 0.0 { 0.0 } else { scale * value };
        let values_b: Vec<f64> = values_b.iter().map(scaled).collect();
        let b = QuantileSample::new(&values_b, if scale < 0.0 { 1.0 - q_b } else { q_b });
        let ranks = RankDifference::new(QuantileSample::new(values_a, q_a), b, is_paired);
        return Inference { value: ranks.difference(), method: Method::Quantiles(ranks.into()) };
    }
    let value = a.value() - scale * b.value();
    let method = match (a, b) {
        (Sample::Clustered(..), _) | (_, Sample::Clustered(..)) => {
            Method::Independent([a.infer(), b.infer()].into(), scale)
        }
        (Sample::Quantile(..), _) | (_, Sample::Quantile(..)) => Method::Unknown,
        (Sample::Rate(a), Sample::Rate(b)) if is_paired => {
            Method::PairedRates(PairedRates::new(a, b, scale))
        }
        (Sample::Rate(a), Sample::Rate(b)) => {
            Method::UnpairedRates(UnpairedRates::new(a, b, scale))
        }
        _ if is_paired => {
            let [a, b] = [a, b].map(|side| Paired {
                values: side.of_each_seed(),
                pseudo_values: side.pseudo_values(),
                range: side.range(),
            });
            Method::Mean(MeanInterval::of_difference(&a, &b, scale, value).into())
        }
        _ => Method::Independent([a.infer(), b.infer()].into(), scale),
    };
    Inference { value, method }
}

/// Finds differences that vary by no more than rounding. One value shows no shift to be constant.
pub fn degeneracy(a: Sample, b: Sample, pairing: Pairing) -> Option<Degenerate> {
    let (a, b) = (a.pseudo_values(), b.pseudo_values());
    if a.is_empty() || b.is_empty() || !a.iter().chain(&b).all(|value| value.is_finite()) {
        return None;
    }
    let rounding = |a: f64, b: f64| 8.0 * f64::EPSILON * a.abs().max(b.abs());
    let all_differ_by = |shift: f64, slack: f64| {
        let fits = |a: f64, b: f64| (a - b - shift).abs() <= slack + rounding(a, b);
        if pairing == Pairing::Paired && a.len() == b.len() {
            return a.iter().zip(&b).all(|(&a, &b)| fits(a, b));
        }
        let [(low_a, high_a), (low_b, high_b)] = [&a, &b].map(|of| extremes(of.iter().copied()));
        fits(low_a, high_b) && fits(high_a, low_b)
    };
    if all_differ_by(0.0, 0.0) {
        Some(Degenerate::Identical)
    } else {
        let constant = a.len().min(b.len()) > 1 && all_differ_by(a[0] - b[0], rounding(a[0], b[0]));
        constant.then_some(Degenerate::ConstantShift)
    }
}
