//! The beta distribution, from which the binomial, t and F distributions all follow.
//!
//! This is not `statrs` for two reasons: samples reach 20 million, where its continued fraction is
//! cut short, and it calls the platform's `exp` and `ln`, which differ between machines.

use std::f64::consts::TAU;

use libm::{exp, lgamma, log, log1p};

/// The beta distribution with positive shapes `a` and `b`.
///
/// Points are given as log odds, `ln(x / (1 - x))`, which keeps both tails accurate.
#[derive(Clone, Copy)]
pub(crate) struct Beta {
    pub a: f64,
    pub b: f64,
}

impl Beta {
    pub fn cdf(self, log_odds: f64) -> f64 {
        exp(self.ln_cdf(log_odds))
    }

    pub fn ln_cdf(self, log_odds: f64) -> f64 {
        if log_odds.is_infinite() {
            return log_odds.min(0.0);
        }
        self.ln_cdf_given(log_odds, self.ln_density(log_odds))
    }

    /// The log odds at which the distribution function is `p`, for `0 < p <= 0.5`.
    ///
    /// The log of that function is concave in the log odds, so Newton's method converges from any start.
    pub fn quantile(self, p: f64, start: f64) -> f64 {
        let target = log(p);
        let mut log_odds = start;
        for _ in 0..100 {
            let ln_density = self.ln_density(log_odds);
            let ln_cdf = self.ln_cdf_given(log_odds, ln_density);
            let miss = ln_cdf - target;
            log_odds -= (miss * exp(ln_cdf - ln_density)).clamp(-30.0, 30.0);
            // Convergence is quadratic: the step just taken leaves about the square of this.
            if miss.abs() < 1e-7 {
                break;
            }
        }
        log_odds
    }

    /// The density of the log odds, in the saddle-point form of Loader (2000), which does not
    /// subtract large log-gamma values from each other.
    pub fn ln_density(self, log_odds: f64) -> f64 {
        let Self { a, b } = self;
        let total = a + b;
        0.5 * log(a * b / (TAU * total)) + stirling_error(total)
            - stirling_error(a)
            - stirling_error(b)
            - deviance(a, total * logistic(log_odds))
            - deviance(b, total * logistic(-log_odds))
    }

    fn ln_cdf_given(self, log_odds: f64, ln_density: f64) -> f64 {
        let Self { a, b } = self;
        let x = logistic(log_odds);
        if x < (a + 1.0) / (a + b + 2.0) {
            ln_density - log(a * continued_fraction(a, b, x))
        } else {
            log1p(-exp(ln_density) / (b * continued_fraction(b, a, logistic(-log_odds))))
        }
    }
}

pub(crate) fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + exp(-log_odds))
}

pub(crate) fn logit(p: f64) -> f64 {
    log(p / (1.0 - p))
}

/// The denominator in DLMF 8.17.22, by Lentz's method.
fn continued_fraction(a: f64, b: f64, x: f64) -> f64 {
    let nonzero = |value: f64| if value.abs() < 1e-300 { 1e-300 } else { value };
    let (mut value, mut upper, mut lower) = (1.0, 1.0, 0.0);
    let mut include = |term: f64| {
        upper = nonzero(1.0 + term / upper);
        lower = 1.0 / nonzero(1.0 + term * lower);
        upper * lower
    };
    for step in 0..100_000 {
        let m = f64::from(step);
        let base = a + 2.0 * m;
        let odd = include(-(a + m) * (a + b + m) * x / (base * (base + 1.0)));
        let even = include((m + 1.0) * (b - m - 1.0) * x / ((base + 1.0) * (base + 2.0)));
        value *= odd * even;
        if value.is_nan() || (odd * even - 1.0).abs() < 1e-14 {
            break;
        }
    }
    value
}

/// What Stirling's formula leaves out of `ln Γ(x)`.
fn stirling_error(x: f64) -> f64 {
    if x < 15.0 {
        return lgamma(x) - (x - 0.5) * log(x) + x - 0.5 * log(TAU);
    }
    let r = 1.0 / (x * x);
    (1.0 / 12.0 - r * (1.0 / 360.0 - r * (1.0 / 1260.0 - r * (1.0 / 1680.0 - r / 1188.0)))) / x
}

fn deviance(count: f64, expected: f64) -> f64 {
    let excess = (expected - count) / count;
    let ln_ratio = if excess.abs() < 0.5 { log1p(excess) } else { log(expected / count) };
    count * (excess - ln_ratio)
}
