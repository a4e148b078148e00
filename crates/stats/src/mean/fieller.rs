//! Fieller's (1954) interval of a ratio of sums: the ratios that a t test of `x - ratio * y` allows.

use crate::distributions::t_quantile;
use crate::moments::square;

#[derive(Clone, Copy, Debug)]
pub(super) struct Fieller {
    ratio: f64,
    freedom: f64,
    /// The variances of the means of `x - ratio * y` and of `y`, and their covariance, each over the
    /// squared mean of `y`.
    of_residuals: f64,
    of_denominators: f64,
    covariance: f64,
}

impl Fieller {
    pub fn of(seeds: &[(f64, f64)], ratio: f64) -> Self {
        let n = seeds.len() as f64;
        let usual = seeds.iter().map(|seed| seed.1).sum::<f64>() / n;
        let scaled = seeds.iter().map(|(x, y)| ((x - ratio * y) / usual, y / usual - 1.0));
        let moment = |of: fn((f64, f64)) -> f64| scaled.clone().map(of).sum::<f64>() / (n * n - n);
        Self {
            ratio,
            freedom: n - 1.0,
            of_residuals: moment(|(residual, _)| square(residual)),
            of_denominators: moment(|(_, denominator)| square(denominator)),
            covariance: moment(|(residual, denominator)| residual * denominator),
        }
    }

    /// That of the negated numerators.
    pub fn negated(self) -> Self {
        Self { ratio: -self.ratio, covariance: -self.covariance, ..self }
    }

    /// Unbounded unless the denominators' mean is clear of zero.
    pub fn lower_end(self, tail: f64) -> f64 {
        let t2 = square(t_quantile(tail, self.freedom));
        let (curvature, slope) = (1.0 - t2 * self.of_denominators, t2 * self.covariance);
        let root = (square(slope) + curvature * t2 * self.of_residuals).sqrt();
        let end = self.ratio - (slope + root) / curvature;
        if curvature > 0.0 && !end.is_nan() { end } else { f64::NEG_INFINITY }
    }
}
