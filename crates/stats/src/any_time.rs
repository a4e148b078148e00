//! Confidence sequences: intervals that hold however often they are looked at, wherever play stops.
//!
//! Counts of successes take a beta-binomial mixture, which is exact. Any other stat takes its ordinary
//! interval at the level of a normal mixture, which is as good as that interval is. Both are in Howard,
//! Ramdas, McAuliffe and Sekhon (2021).

use libm::{exp, expm1, log, log1p};

use crate::beta::{Beta, logistic, logit};
use crate::distributions::{normal_cdf, normal_quantile};
use crate::interval::Interval;
use crate::roots::crossing;

/// The weight of the beta mixture, in trials. It is centred on the rate that is being tested.
const PRIOR_TRIALS: f64 = 20.0;
/// The same for the normal mixture, which makes it tightest at about 200 seeds.
const PRIOR_SEEDS: f64 = 25.0;
/// A rate with lower log odds is taken as zero.
const LOWEST_LOG_ODDS: f64 = -30.0;

/// How many standard errors an end of the sequence lies from an estimate on `seeds`, if it may miss
/// the truth with a chance of `tail` over all numbers of seeds.
pub fn standard_errors(seeds: f64, tail: f64) -> f64 {
    let odds = (1.0 + seeds / PRIOR_SEEDS).sqrt() / (2.0 * tail);
    (2.0 * (1.0 + PRIOR_SEEDS / seeds) * log1p(odds)).sqrt()
}

/// The level of the ordinary interval on `seeds` that gives a sequence of this `level`.
pub fn ordinary_level(seeds: usize, level: f64) -> f64 {
    1.0 - 2.0 * normal_cdf(-standard_errors(seeds as f64, (1.0 - level) / 2.0))
}

/// The sequence's two-sided p-value, from the ordinary one on `seeds`.
pub(crate) fn p_value(seeds: usize, ordinary: f64) -> f64 {
    let (n, z) = (seeds as f64, normal_quantile(ordinary / 2.0));
    ((1.0 + n / PRIOR_SEEDS).sqrt() / expm1(z * z / (2.0 * (1.0 + PRIOR_SEEDS / n)))).min(1.0)
}

/// The evidence of `k` successes in `n` trials that their chance is above `rate`. If it is not, this
/// ever reaches `1 / tail` with a chance of at most `tail`.
pub fn evidence(k: usize, n: usize, rate: f64) -> f64 {
    exp(ln_evidence(k, n, logit(rate)))
}

fn ln_evidence(k: usize, n: usize, log_odds: f64) -> f64 {
    // Of the chance of a failure, so that the part above the rate is a lower tail.
    let prior =
        Beta { a: PRIOR_TRIALS * logistic(-log_odds), b: PRIOR_TRIALS * logistic(log_odds) };
    let posterior = Beta { a: prior.a + (n - k) as f64, b: prior.b + k as f64 };
    // The Bayes factor is the ratio of the two densities at the rate, each cut off there.
    let ln_mass_over_density = |beta: Beta| beta.ln_cdf(-log_odds) - beta.ln_density(-log_odds);
    ln_mass_over_density(posterior) - ln_mass_over_density(prior)
}

/// The rates that `k` successes in `n` trials do not rule out.
pub(crate) fn rate_interval(k: usize, n: usize, tail: f64) -> Interval {
    let lowest_log_odds = |count: usize| {
        if count == 0 || tail == 0.0 {
            return f64::NEG_INFINITY;
        }
        let (a, b) = (count as f64, (n - count) as f64 + 0.5);
        let shortfall = |log_odds: f64| -log(tail) - ln_evidence(count, n, log_odds);
        match crossing(shortfall, LOWEST_LOG_ODDS, log(a / b), 3.0 * (1.0 / a + 1.0 / b).sqrt()) {
            LOWEST_LOG_ODDS => f64::NEG_INFINITY,
            log_odds => log_odds,
        }
    };
    Interval { low: logistic(lowest_log_odds(k)), high: logistic(-lowest_log_odds(n - k)) }
}

/// Like [`quantile_ranks`](crate::quantile_ranks), for the sequence of the `q` quantile.
pub(crate) fn quantile_ranks(n: usize, q: f64, tail: f64) -> (Option<usize>, Option<usize>) {
    // The fewest values on one side that show its share to be above `share`.
    let fewest = |share: f64| {
        let (mut low, mut high) = (0, n + 1);
        while low < high {
            let k = low.midpoint(high);
            let is_enough = ln_evidence(k, n, logit(share)) >= -log(tail);
            (low, high) = if is_enough { (low, k) } else { (k + 1, high) };
        }
        (1..=n).contains(&low).then_some(low)
    };
    (fewest(1.0 - q).map(|above| n + 1 - above), fewest(q))
}
