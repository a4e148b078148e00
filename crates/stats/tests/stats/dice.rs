//! Seeded experiments, shared by the tests and the `error_rates` example.

use libm::{cos, exp, log};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

pub struct Dice(Pcg64Mcg);

/// The share of `trials` experiments that come out true. Every call starts from the same seed.
pub fn share(trials: usize, mut experiment: impl FnMut(&mut Dice) -> bool) -> f64 {
    let mut dice = Dice::default();
    (0..trials).filter(|_| experiment(&mut dice)).count() as f64 / trials as f64
}

/// Lognormal survival times with this median, from standard normal luck.
pub fn lives(luck: &[f64], median: f64, sigma: f64) -> Vec<f64> {
    luck.iter().map(|luck| median * exp(sigma * luck)).collect()
}

/// Outcomes of 0 or 1 with this chance of 1, from standard normal luck.
pub fn wins(luck: &[f64], chance: f64) -> Vec<f64> {
    let needed = -sweepgate_stats::normal_quantile(chance);
    luck.iter().map(|&luck| f64::from(luck > needed)).collect()
}

impl Default for Dice {
    fn default() -> Self {
        Self(Pcg64Mcg::seed_from_u64(1))
    }
}

impl Dice {
    /// `n` standard normal values.
    pub fn luck(&mut self, n: usize) -> Vec<f64> {
        let mut uniform = || (f64::from(self.0.next_u32()) + 0.5) / 4_294_967_296.0;
        let normal = |_| (-2.0 * log(uniform())).sqrt() * cos(std::f64::consts::TAU * uniform());
        (0..n).map(normal).collect()
    }

    /// The luck of several arms on the same `n` seeds, with this correlation between any two.
    pub fn arms(&mut self, arms: usize, n: usize, correlation: f64) -> Vec<Vec<f64>> {
        let shared = self.luck(n);
        let (together, apart) = (correlation.sqrt(), (1.0 - correlation).sqrt());
        let mix = |(own, shared): (f64, &f64)| together * shared + apart * own;
        (0..arms).map(|_| self.luck(n).into_iter().zip(&shared).map(mix).collect()).collect()
    }

    /// Survival times (sigma 0.45, correlation 0.5) on the same `n` seeds, for each of `medians`.
    pub fn response(&mut self, medians: &[f64], n: usize) -> Vec<Vec<f64>> {
        let luck = self.arms(medians.len(), n, 0.5);
        luck.iter().zip(medians).map(|(luck, &median)| lives(luck, median, 0.45)).collect()
    }
}

/// One mode in steps of 10, with every tenth value just off its step.
pub fn comb(luck: &[f64]) -> Vec<f64> {
    let step = |(seed, x): (usize, &f64)| 10.0 * (3.0 * x).round() + f64::from(seed % 10 == 0);
    luck.iter().enumerate().map(step).collect()
}
