//! Turns counts of yes and no into normal readings of a probit, by expectation propagation
//! (Minka, 2001).

use libm::{exp, log};
use sweepgate_stats::normal_cdf;

use super::{Normal, Site};

const NODES: usize = 25;
/// A reading that says next to nothing.
const WEAKEST_PRECISION: f64 = 1e-3;

/// Where propagation starts: the smoothed share's probit, by the delta method.
pub fn first_reading(site: &Site) -> Normal {
    let share = (site.mean() * site.count() + 0.5) / (site.count() + 1.0);
    let mean = sweepgate_stats::normal_quantile(share);
    let variance = share * (1.0 - share) * std::f64::consts::TAU * exp(mean * mean) / site.count();
    Normal { mean, variance }
}

/// Moves `reading` toward the one that, joined with what the other sites say, has the moments that
/// the site's counts would give. Each run counts as `weight` of one.
pub fn refine(reading: Normal, others: Normal, site: &Site, weight: f64) -> Normal {
    let yes = weight * site.mean() * site.count();
    let no = weight * site.count() - yes;
    let ln_posterior = |probit: f64| {
        let ln_chance = |z: f64| log(normal_cdf(z).max(f64::MIN_POSITIVE));
        let gap = probit - others.mean;
        yes * ln_chance(probit) + no * ln_chance(-probit) - 0.5 * gap * gap / others.variance
    };
    let joined = moments(ln_posterior, moments(ln_posterior, others));
    let precision = (1.0 / joined.variance - 1.0 / others.variance).max(WEAKEST_PRECISION);
    let pull = joined.mean * (precision + 1.0 / others.variance) - others.mean / others.variance;
    // All sites move at once, which overshoots without damping.
    let damp = |old: f64, new: f64| 0.3 * old + 0.7 * new;
    let precision = damp(1.0 / reading.variance, precision);
    let mean = damp(reading.mean / reading.variance, pull) / precision;
    Normal { mean, variance: 1.0 / precision }
}

/// The mean and variance of a density, summed over a grid that `near` lays out.
fn moments(ln_density: impl Fn(f64) -> f64, near: Normal) -> Normal {
    let step = 9.0 * near.variance.sqrt() / (NODES - 1) as f64;
    let nodes: [f64; NODES] =
        std::array::from_fn(|node| near.mean + step * (node as f64 - (NODES / 2) as f64));
    let logs = nodes.map(ln_density);
    let peak = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let weights = logs.map(|ln| exp(ln - peak));
    let total: f64 = weights.iter().sum();
    let expect = |of: &dyn Fn(f64) -> f64| {
        nodes.iter().zip(weights).map(|(&node, weight)| weight * of(node)).sum::<f64>() / total
    };
    let mean = expect(&|node| node);
    Normal { mean, variance: expect(&|node| (node - mean) * (node - mean)).max(step * step / 8.0) }
}
