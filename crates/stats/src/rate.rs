//! The share of trials that succeed.

use crate::beta::{Beta, logistic};
use crate::distributions::normal_quantile;
use crate::interval::{Interval, tail_of};

/// The interval of Clopper and Pearson (1934) for `k` successes in `n` independent trials.
///
/// It covers at least as often as `level` says, whatever the true rate. With no trials it is 0 to 1.
pub fn rate_interval(k: usize, n: usize, level: f64) -> Interval {
    let (k, tail) = (k.min(n), tail_of(level));
    let z = normal_quantile(tail);
    let lowest_log_odds = |count: usize| {
        if count == 0 || tail == 0.0 {
            return f64::NEG_INFINITY;
        }
        let (a, b) = (count as f64, (n - count + 1) as f64);
        Beta { a, b }.quantile(tail, libm::log(a / b) + z * (1.0 / a + 1.0 / b).sqrt())
    };
    Interval { low: logistic(lowest_log_odds(k)), high: logistic(-lowest_log_odds(n - k)) }
}

pub(crate) fn successes(values: &[f64]) -> usize {
    values.iter().filter(|&&value| value != 0.0).count()
}

/// The share of runs that a kind of outcome can have, and still be absent from `n` runs one time in 20.
pub fn unseen_share(n: usize) -> f64 {
    1.0 - libm::pow(0.05, 1.0 / n as f64)
}
