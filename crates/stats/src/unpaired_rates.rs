//! The difference between the rates of two independent samples.

use crate::distributions::normal_quantile;
use crate::hypothesis::fisher_exact;
use crate::interval::Interval;
use crate::rate::successes;

/// `rate(a) - scale * rate(b)`, for samples that are not empty.
#[derive(Clone, Debug)]
pub(crate) struct UnpairedRates {
    a: Successes,
    b: Successes,
    scale: f64,
    /// Fisher's. A scaled difference has no exact test.
    pub exact_p: Option<f64>,
}

impl UnpairedRates {
    pub fn new(a: &[f64], b: &[f64], scale: f64) -> Self {
        let [a, b] = [a, b].map(|values| Successes { k: successes(values), n: values.len() });
        Self { a, b, scale, exact_p: (scale == 1.0).then(|| fisher_exact(a.k, a.n, b.k, b.n)) }
    }

    /// Newcombe (1998): each rate's distance to the end of its own interval, added as errors add. It
    /// is approximate, so it is stretched to zero where the exact test allows zero.
    pub fn interval(&self, tail: f64) -> Interval {
        let z = -normal_quantile(tail);
        let (a, b) = (self.a.wilson(z), self.b.wilson(z).times(self.scale));
        let (rate_a, rate_b) = (self.a.rate(), self.scale * self.b.rate());
        let interval = Interval::between(
            rate_a - rate_b - libm::hypot(rate_a - a.low, b.high - rate_b),
            rate_a - rate_b + libm::hypot(a.high - rate_a, rate_b - b.low),
        );
        let allows_zero = self.exact_p.is_some_and(|p| p > 2.0 * tail);
        let Interval { low, high } = if allows_zero { interval.including(0.0) } else { interval };
        Interval { low: low.max(-self.scale.max(0.0)), high: high.min(1.0 - self.scale.min(0.0)) }
    }
}

#[derive(Clone, Copy, Debug)]
struct Successes {
    k: usize,
    n: usize,
}

impl Successes {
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
