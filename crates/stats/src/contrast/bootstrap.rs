//! The percentile bootstrap (Efron, 1979) of a difference between medians.
//!
//! Other quantiles are left to order statistics: resamples cannot reach past the few values in a
//! tail, so the end of the interval on that side misses too often.

use std::ops::RangeInclusive;

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::Rng;

use super::{Pairing, Quantiled};
use crate::interval::Interval;
use crate::order::Position;

const SEED: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
/// Below these sizes the bootstrap's intervals are too short; above them order statistics do as well.
const SIZES: RangeInclusive<usize> = 30..=200;
/// The values that a whole family of comparisons may draw: some hundredths of a second.
const MOST_DRAWS: usize = 10_000_000;

/// The sorted differences of the resamples.
#[derive(Clone, Debug)]
pub(super) struct Bootstrap(Vec<f64>);

impl Bootstrap {
    /// `None` where the bootstrap would be unreliable or slow.
    pub fn if_suitable(
        a: Quantiled,
        b: Quantiled,
        pairing: Pairing,
        family: usize,
    ) -> Option<Self> {
        let family = family.max(1);
        // At least five resamples lie beyond each end of a 95% interval corrected for the family.
        let resamples = family.saturating_mul(200).max(1000) - 1;
        let suits = |Quantiled { values, q }: Quantiled| {
            q == 0.5
                && SIZES.contains(&values.len())
                && resamples.saturating_mul(family).saturating_mul(values.len()) <= MOST_DRAWS
                && values.iter().all(|value| value.abs() < f64::MAX / 2.0)
        };
        (suits(a) && suits(b)).then(|| Self::resample(a, b, pairing, resamples))
    }

    /// The one-sided p-value; `beyond` supplies one that is smaller than the resamples can resolve.
    pub fn tail_at_zero(&self, beyond: impl FnOnce() -> f64) -> f64 {
        let at_most_zero = self.0.partition_point(|&difference| difference <= 0.0);
        let at_least_zero = self.0.len() - self.0.partition_point(|&difference| difference < 0.0);
        let crossing = at_most_zero.min(at_least_zero);
        let tail = (crossing + 1) as f64 / (self.0.len() + 1) as f64;
        if crossing == 0 { tail.min(beyond()) } else { tail }
    }

    /// `beyond` supplies the interval for a `tail` that is smaller than the resamples can resolve.
    pub fn interval(&self, tail: f64, beyond: impl FnOnce() -> Interval) -> Interval {
        let count = self.0.len();
        match (tail * (count + 1) as f64 + 1e-9) as usize {
            0 => beyond().including(self.0[0]).including(self.0[count - 1]),
            rank => Interval { low: self.0[rank - 1], high: self.0[count - rank] },
        }
    }

    fn resample(a: Quantiled, b: Quantiled, pairing: Pairing, resamples: usize) -> Self {
        let mut generator = Pcg64Mcg::new(SEED);
        let mut draw = |counts: &mut Vec<usize>, n: usize| {
            counts.clear();
            counts.resize(n, 0);
            for _ in 0..n {
                counts[((u128::from(generator.next_u64()) * n as u128) >> 64) as usize] += 1;
            }
        };
        let (a, b, mut counts) = (Ranked::new(a), Ranked::new(b), Vec::new());
        let difference = |_| {
            draw(&mut counts, a.sorted.len());
            let quantile_a = a.quantile(&counts);
            if pairing == Pairing::Unpaired {
                draw(&mut counts, b.sorted.len());
            }
            quantile_a - b.quantile(&counts)
        };
        let mut differences: Vec<f64> = (0..resamples).map(difference).collect();
        differences.sort_unstable_by(f64::total_cmp);
        Self(differences)
    }
}

/// A sample sorted once, so that a resample is only a count for each seed.
struct Ranked {
    /// Each seed's index and value.
    sorted: Vec<(usize, f64)>,
    position: Position,
}

impl Ranked {
    fn new(sample: Quantiled) -> Self {
        let mut sorted: Vec<(usize, f64)> = sample.values.iter().copied().enumerate().collect();
        sorted.sort_by(|a, b| a.1.total_cmp(&b.1));
        Self { position: Position::of_quantile(sorted.len(), sample.q), sorted }
    }

    fn quantile(&self, counts: &[usize]) -> f64 {
        let (mut seen, mut next) = (0, 0);
        let mut value_at = |index: usize| {
            while seen <= index {
                seen += counts[self.sorted[next].0];
                next += 1;
            }
            self.sorted[next - 1].1
        };
        let below = value_at(self.position.below);
        self.position.between(below, value_at(self.position.above))
    }
}
