//! Places a gate's bound on a surface.
//!
//! Runs are seldom normal about the surface, so the place is fitted to what the gate will really
//! count, in the runs that are nearest to it.

use libm::{exp, log};
use sweepgate_stats::normal_cdf;

use super::Fitted;
use super::requirement::{Demand, SampleValues};
use crate::tune::power::PowerCurve;
use crate::tune::surface::Normal;

/// How far, in a run's deviations, the fitted mark may be expected from the nominal one.
const MARK_PRIOR_SD: f64 = 0.5;
/// The same for the log of the fitted spread.
const SPREAD_PRIOR_SD: f64 = 0.3;
/// Settings share seeds, so each run counts as less than one.
const RUN_WEIGHT: f64 = 0.7;
/// Most of the fitted mark's error is the surface's own, which is counted already.
const OWN_VARIANCE_SHARE: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub struct Threshold {
    pub sign: f64,
    /// Where on the surface half of the runs are good, or the mean is on the threshold.
    pub mark: f64,
    /// The standard deviation of a run there.
    pub spread: f64,
    /// The variance of `mark`.
    mark_variance: f64,
    power: PowerCurve,
}

impl Threshold {
    pub fn place(demand: &Demand, fitted: &Fitted) -> Self {
        let &Demand { sign, mark, power, .. } = demand;
        let nominal =
            Self { sign, mark, spread: fitted.surface.spread_at(mark), mark_variance: 0.0, power };
        demand.successes.as_ref().map_or(nominal, |successes| nominal.fit_to(successes, fitted))
    }

    /// The probit of the chance of clearing this bound, at a setting where the surface is `level`.
    pub fn score(&self, level: Normal, with_mark_variance: bool) -> f64 {
        let width = self.power.width * self.spread;
        let variance = width * width
            + level.variance
            + if with_mark_variance { self.mark_variance } else { 0.0 };
        (self.sign * (level.mean - self.mark) - self.power.height * self.spread) / variance.sqrt()
    }

    /// A probit regression of success on the surface, drawn toward the nominal mark and spread.
    fn fit_to(self, successes: &SampleValues, fitted: &Fitted) -> Self {
        let count = |&(sample, _): &(usize, Normal)| {
            let shares = || successes[sample].iter().filter(|share| !share.is_nan());
            [shares().sum(), shares().map(|share| 1.0 - share).sum()].map(|n: f64| RUN_WEIGHT * n)
        };
        let counts: Vec<[f64; 2]> = fitted.levels.iter().map(count).collect();
        // Both parameters are in units of their prior's deviation.
        let threshold = |[shift, stretch]: [f64; 2]| Self {
            mark: self.mark + MARK_PRIOR_SD * shift * self.spread,
            spread: self.spread * exp(SPREAD_PRIOR_SD * stretch),
            ..self
        };
        let ln_posterior = |at: [f64; 2]| {
            let Self { mark, spread, .. } = threshold(at);
            let of_site = |((_, level), [good, bad]): (&(usize, Normal), &[f64; 2])| {
                let z = self.sign * (level.mean - mark) / (spread * spread + level.variance).sqrt();
                // The floor keeps one freak run, far from the mark, from dragging it.
                let chance = 0.002 + 0.996 * normal_cdf(z);
                good * log(chance) + bad * log(1.0 - chance)
            };
            fitted.levels.iter().zip(&counts).map(of_site).sum::<f64>()
                - 0.5 * (at[0] * at[0] + at[1] * at[1])
        };
        let (best, peak) = maximise(&ln_posterior);
        let beside = |shift: f64| ln_posterior([best[0] + shift, best[1]]);
        let precision = ((2.0 * peak - beside(0.25) - beside(-0.25)) / 0.0625).max(1.0);
        let prior = MARK_PRIOR_SD * self.spread;
        Self { mark_variance: OWN_VARIANCE_SHARE * prior * prior / precision, ..threshold(best) }
    }
}

/// A compass search from the origin.
fn maximise(of: &impl Fn([f64; 2]) -> f64) -> ([f64; 2], f64) {
    let (mut best, mut peak, mut step) = ([0.0; 2], of([0.0; 2]), 1.0);
    while step > 0.02 {
        let around = [[step, 0.0], [-step, 0.0], [0.0, step], [0.0, -step]];
        let tried = around.into_iter().map(|by: [f64; 2]| [best[0] + by[0], best[1] + by[1]]);
        match tried.map(|at| (at, of(at))).find(|&(_, found)| found > peak) {
            Some(better) => (best, peak) = better,
            None => step /= 2.0,
        }
    }
    (best, peak)
}
