//! How far on the passing side a setting has to be for the confirmation to pass.
//!
//! Distances are in standard deviations of one run. For a share of runs that is its probit.

use libm::log;
use sweepgate_spec::Plan;
use sweepgate_stats::{binomial_at_least, normal_cdf, normal_quantile, t_quantile};

/// At a distance `z`, the confirmation passes with a chance of about `Φ((z - height) / width)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PowerCurve {
    pub height: f64,
    pub width: f64,
}

/// The probits of the chances of clearing one response's upper and lower bounds; infinite without one.
pub type Scores = [f64; 2];

/// The declared blocks, and the error that one bound may spend on them.
pub struct Confirmation {
    blocks: Vec<usize>,
    margin: bool,
    /// One-sided, for a block's own interval and for the corrected, pooled one.
    tail: f64,
    pooled_tail: f64,
}

impl Confirmation {
    /// Each seed counts as `worth` independent runs.
    pub fn new(plan: &Plan, is_band: bool, candidates: usize, worth: f64) -> Self {
        let runs = |seeds: u64| ((seeds as f64 * worth).round() as usize).max(1);
        let tail = if is_band { 0.05 } else { 0.025 };
        Self {
            blocks: plan.blocks.iter().map(|block| runs(block.size())).collect(),
            margin: plan.require_margin,
            tail,
            pooled_tail: tail / candidates as f64,
        }
    }

    /// For showing that more than `share` of runs succeed.
    pub fn share(&self, share: f64) -> PowerCurve {
        let needed = |runs: usize, tail: f64| {
            first_where(runs + 1, |count| binomial_at_least(count, runs, share) <= tail).min(runs)
        };
        let in_block = |&runs: &usize| match self.margin {
            true => needed(runs, self.tail),
            false => ((share * runs as f64) as usize + 1).min(runs),
        };
        let counts: Vec<usize> = self.blocks.iter().map(in_block).collect();
        let pooled = needed(self.seeds(), self.pooled_tail);
        PowerCurve::of(|z| {
            let chance = |count, runs| binomial_at_least(count, runs, normal_cdf(z));
            let blocks = counts.iter().zip(&self.blocks).map(|(&count, &runs)| chance(count, runs));
            chance(pooled, self.seeds()).min(blocks.product())
        })
    }

    /// For showing that a mean is above zero.
    pub fn mean(&self) -> PowerCurve {
        let needed = |runs: usize, tail: f64| t_quantile(1.0 - tail, runs.max(2) as f64 - 1.0);
        let in_block = |&runs: &usize| if self.margin { needed(runs, self.tail) } else { 0.0 };
        let scores: Vec<f64> = self.blocks.iter().map(in_block).collect();
        let pooled = needed(self.seeds(), self.pooled_tail);
        PowerCurve::of(|z| {
            let chance = |score: f64, runs: usize| normal_cdf(z * (runs as f64).sqrt() - score);
            let blocks = scores.iter().zip(&self.blocks).map(|(&score, &runs)| chance(score, runs));
            chance(pooled, self.seeds()).min(blocks.product())
        })
    }

    /// For a success in every run.
    pub fn every_run(&self) -> PowerCurve {
        PowerCurve::of(|z| libm::pow(normal_cdf(z), self.seeds() as f64))
    }

    /// For a success somewhere in each block.
    pub fn some_run(&self) -> PowerCurve {
        let in_block = |z: f64, runs: usize| 1.0 - libm::pow(normal_cdf(-z), runs as f64);
        PowerCurve::of(|z| self.blocks.iter().map(|&runs| in_block(z, runs)).product())
    }

    fn seeds(&self) -> usize {
        self.blocks.iter().sum()
    }
}

impl PowerCurve {
    /// Agrees with a rising `chance` where that is 50% and 90%.
    fn of(chance: impl Fn(f64) -> f64) -> Self {
        let steps = 1 << 16;
        let distance = |step: usize| 16.0 * step as f64 / steps as f64 - 6.0;
        let [even, likely] = [0.5, 0.9]
            .map(|wanted| distance(first_where(steps, |s| chance(distance(s)) >= wanted)));
        Self { height: even, width: ((likely - even) / normal_quantile(0.9)).max(1e-4) }
    }
}

/// The log of the chance of clearing both bounds.
pub fn ln_chance_of(&[a, b]: &Scores) -> f64 {
    let (worse, better) = (a.min(b), a.max(b));
    // No runs are both too high and too low, so the two ways to miss add up. The floor keeps a
    // slope to follow where they leave nothing.
    let between = normal_cdf(worse) - normal_cdf(-better);
    let floor = log(0.02) + ln_normal_cdf(worse) + ln_normal_cdf(better);
    if better > 8.0 - worse.min(0.0) {
        ln_normal_cdf(worse)
    } else {
        log(between.max(0.0)).max(floor)
    }
}

pub fn ln_normal_cdf(z: f64) -> f64 {
    match z > -30.0 {
        true => log(normal_cdf(z)),
        false => -0.5 * z * z - log(-z * std::f64::consts::TAU.sqrt()),
    }
}

/// The first number below `end` from which `holds` is true, or else `end`.
fn first_where(end: usize, holds: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, end);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if holds(middle) { (low, middle) } else { (middle + 1, high) };
    }
    low
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_majority_on_two_blocks_of_forty_has_the_binomial_power() {
        let confirmation =
            Confirmation { blocks: vec![40, 40], margin: false, tail: 0.025, pooled_tail: 0.025 };
        let PowerCurve { height, width } = confirmation.share(0.5);

        for rate in [0.55, 0.6, 0.7, 0.75] {
            let chance = normal_cdf((normal_quantile(rate) - height) / width);
            assert!((chance - binomial_at_least(50, 80, rate)).abs() < 0.01, "{rate}: {chance}");
        }
    }
}
