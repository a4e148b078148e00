//! Tails and quantiles of the normal, t and binomial distributions.

use std::f64::consts::{SQRT_2, TAU};

use libm::{erfc, exp, log};

use crate::beta::{Beta, logit};

/// `P(Z <= z)` for a standard normal `Z`.
pub fn normal_cdf(z: f64) -> f64 {
    0.5 * erfc(-z / SQRT_2)
}

/// The inverse of [`normal_cdf`]; infinite at 0 and 1.
///
/// Abramowitz and Stegun 26.2.23, polished by Halley's method.
pub fn normal_quantile(p: f64) -> f64 {
    if p > 0.5 {
        return -normal_quantile(1.0 - p);
    }
    if p < f64::MIN_POSITIVE {
        return f64::NEG_INFINITY;
    }
    if p == 0.5 {
        return 0.0;
    }
    let t = (-2.0 * log(p)).sqrt();
    let mut z = (2.515517 + t * (0.802853 + t * 0.010328))
        / (1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
        - t;
    for _ in 0..2 {
        let step = (normal_cdf(z) - p) * TAU.sqrt() * exp(z * z / 2.0);
        z -= step / (1.0 + z * step / 2.0);
    }
    z
}

/// `P(T <= t)` for Student's `T` with `freedom` degrees of freedom; NaN without any.
pub fn t_cdf(t: f64, freedom: f64) -> f64 {
    let tail = 0.5 * Beta { a: freedom / 2.0, b: 0.5 }.cdf(log(freedom / (t * t)));
    if t > 0.0 { 1.0 - tail } else { tail }
}

/// The inverse of [`t_cdf`]; infinite at 0 and 1, NaN without degrees of freedom.
pub fn t_quantile(p: f64, freedom: f64) -> f64 {
    if p > 0.5 {
        return -t_quantile(1.0 - p, freedom);
    }
    if freedom.is_nan() || freedom <= 0.0 {
        return f64::NAN;
    }
    let z = normal_quantile(p);
    if z == 0.0 || !z.is_finite() {
        return z;
    }
    // The first terms of Fisher's expansion: a start, or with this much freedom the answer.
    let square = z * z;
    let second_order = (3.0 + square * (16.0 + 5.0 * square)) / (96.0 * freedom);
    let guess = z * (1.0 + ((square + 1.0) / 4.0 + second_order) / freedom);
    if freedom > 1e5 {
        return guess;
    }
    let start = log(freedom / (guess * guess));
    -freedom.sqrt() * exp(-Beta { a: freedom / 2.0, b: 0.5 }.quantile(2.0 * p, start) / 2.0)
}

/// The chance of `k` or more successes in `n` independent trials that each succeed with chance `p`.
pub fn binomial_at_least(k: usize, n: usize, p: f64) -> f64 {
    at_least_given_log_odds(k, n, logit(p))
}

/// The chance of `k` or fewer successes in `n` independent trials that each succeed with chance `p`.
pub fn binomial_at_most(k: usize, n: usize, p: f64) -> f64 {
    at_least_given_log_odds(n.saturating_sub(k), n, -logit(p))
}

fn at_least_given_log_odds(k: usize, n: usize, log_odds: f64) -> f64 {
    match k {
        0 => 1.0,
        _ if k > n => 0.0,
        _ => Beta { a: k as f64, b: (n - k + 1) as f64 }.cdf(log_odds),
    }
}
