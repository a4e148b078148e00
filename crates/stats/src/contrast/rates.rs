//! The difference between two rates.

use super::{Pairing, largest_z};
use crate::distributions::{normal_cdf, normal_quantile};
use crate::hypothesis::{fisher_exact, mcnemar};
use crate::interval::{Interval, tail_of};
use crate::moments::square;
use crate::sample::successes;

/// The interval of `rate(a) - rate(b)` over `pairs` seeds, of which `only` succeeded in just the one.
pub fn paired_rates_interval(only: [usize; 2], pairs: usize, level: f64) -> Interval {
    let [a, b] = only.map(|k| Count { k, n: pairs });
    let rates = RateDifference { a, b, both: Some(0), scale: 1.0 };
    rates.interval(level, rates.p())
}

/// `rate(a) - scale * rate(b)`, for samples that are not empty.
#[derive(Clone, Debug)]
pub(super) struct RateDifference {
    a: Count,
    b: Count,
    /// The pairs in which both succeeded, if the samples are paired.
    both: Option<usize>,
    scale: f64,
}

impl RateDifference {
    pub fn new(a: &[f64], b: &[f64], scale: f64, pairing: Pairing) -> Self {
        let count = |values: &[f64]| Count { k: successes(values), n: values.len() };
        let both = (pairing == Pairing::Paired)
            .then(|| a.iter().zip(b).filter(|&(&a, &b)| a != 0.0 && b != 0.0).count());
        Self { a: count(a), b: count(b), both, scale }
    }

    pub fn difference(&self) -> f64 {
        self.a.rate() - self.scale * self.b.rate()
    }

    /// Exact for plain differences. A scaled one has no exact test, so its interval is inverted.
    pub fn p(&self) -> f64 {
        match self.both {
            _ if self.scale != 1.0 => {
                2.0 * normal_cdf(-largest_z(37.0, |z| !self.newcombe(z).contains(0.0)))
            }
            Some(both) => mcnemar(self.a.k - both, self.b.k - both),
            None => fisher_exact(self.a.k, self.a.n, self.b.k, self.b.n),
        }
    }

    /// The intervals are approximate, so one is stretched to zero where the test's `p` allows zero.
    pub fn interval(&self, level: f64, p: f64) -> Interval {
        let tail = tail_of(level);
        let z = -normal_quantile(tail);
        let interval = match self.both {
            Some(both) if self.scale == 1.0 => self.bonett_price(both, z),
            _ => self.newcombe(z),
        };
        let interval = if p > 2.0 * tail { interval.including(0.0) } else { interval };
        let Interval { low, high } = interval.including(self.difference());
        Interval { low: low.max(-self.scale.max(0.0)), high: high.min(1.0 - self.scale.min(0.0)) }
    }

    /// Bonett and Price (2012): a Wald interval after adding a discordant pair of each kind.
    fn bonett_price(&self, both: usize, z: f64) -> Interval {
        let n = (self.a.n + 2) as f64;
        let (only_a, only_b) = ((self.a.k - both + 1) as f64 / n, (self.b.k - both + 1) as f64 / n);
        let centre = only_a - only_b;
        Interval::around(centre, z * ((only_a + only_b - square(centre)) / n).sqrt())
    }

    /// Newcombe (1998): each rate's distance to the end of its own interval, added as errors add.
    fn newcombe(&self, z: f64) -> Interval {
        let (a, b) = (self.a.wilson(z), self.b.wilson(z));
        let scaled_b = Interval::around(self.scale * b.low, 0.0).including(self.scale * b.high);
        let (centre_a, centre_b) = (self.a.rate(), self.scale * self.b.rate());
        let correlation = self.correlation() * self.scale.signum();
        let add = |x: f64, y: f64| (x * x + y * y - 2.0 * correlation * x * y).max(0.0).sqrt();
        Interval::between(
            self.difference() - add(centre_a - a.low, scaled_b.high - centre_b),
            self.difference() + add(a.high - centre_a, centre_b - scaled_b.low),
        )
    }

    /// The phi coefficient of the pairs, a positive one reduced by Newcombe's continuity correction.
    fn correlation(&self) -> f64 {
        let Some(both) = self.both else { return 0.0 };
        let (n, k_a, k_b) = (self.a.n as f64, self.a.k as f64, self.b.k as f64);
        let excess = n * both as f64 - k_a * k_b;
        let excess = if excess > 0.0 { (excess - n / 2.0).max(0.0) } else { excess };
        if excess == 0.0 { 0.0 } else { excess / (k_a * (n - k_a) * k_b * (n - k_b)).sqrt() }
    }
}

#[derive(Clone, Copy, Debug)]
struct Count {
    k: usize,
    n: usize,
}

impl Count {
    fn rate(self) -> f64 {
        self.k as f64 / self.n as f64
    }

    /// Wilson's score interval with continuity correction, which is close to Clopper-Pearson.
    fn wilson(self, z: f64) -> Interval {
        let n = self.n as f64;
        let lowest = |count: usize| {
            if count == 0 {
                return 0.0;
            }
            let k = count as f64 - 0.5;
            (k + z * z / 2.0 - z * (k * (n - k) / n + z * z / 4.0).sqrt()) / (n + z * z)
        };
        Interval { low: lowest(self.k), high: 1.0 - lowest(self.n - self.k) }
    }
}
