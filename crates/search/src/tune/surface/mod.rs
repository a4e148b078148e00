//! A response as a function of the knobs, with its uncertainty.
//!
//! A Gaussian process whose [`KernelShape`] is sampled by Metropolis steps, so that a knob is idle, straight
//! or curved only as far as the runs say so. Settings that shared seeds have correlated errors, which
//! takes the seeds' luck out of their differences.

mod matrix;
mod noise;
mod shape;
mod shares;

use sweepgate_core::Rng;

use matrix::{Factor, dot};
use noise::Noise;
pub use shape::KernelShape;
use shape::{Features, PriorDraw};

/// How many shapes a surface averages over.
const SHAPES: usize = 8;
/// What [`KernelShape`]'s unit comes to for a probit.
const PROBIT_SCALE: f64 = 2.5;
/// The correlation assumed between two settings' yes or no on one seed.
const SHARED_LUCK: f64 = 0.2;

/// One setting's runs in one batch. The sites of a batch are adjacent, and have the same seeds.
#[derive(Clone, Debug)]
pub struct Site {
    pub point: Vec<f64>,
    pub batch: usize,
    /// One for each seed; NaN where the run gave none. At least one is a number.
    pub values: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal {
    pub mean: f64,
    pub variance: f64,
}

/// What a site's values are.
#[derive(Clone, Copy, Debug)]
pub enum Scale {
    /// Numbers, whose surface has to be right between these two and only roughly right far away.
    Amount { low: f64, high: f64 },
    /// 0 or 1. The surface is the probit of the chance of a 1.
    Share,
}

pub struct Surface {
    centre: f64,
    unit: f64,
    readings: Vec<Reading>,
    fits: Vec<SurfaceFit>,
    /// `None` for a share.
    noise: Option<Noise>,
}

/// One function that the runs leave possible.
pub struct Draw<'a> {
    surface: &'a Surface,
    fit: &'a SurfaceFit,
    prior: PriorDraw,
    weights: Vec<f64>,
}

/// What a site says of the surface, in its units.
struct Reading {
    point: Vec<f64>,
    batch: usize,
    own: Normal,
    /// The standard deviation of the error that its whole batch has.
    shared: f64,
    distance: f64,
}

/// The process given one shape.
struct SurfaceFit {
    shape: KernelShape,
    features: Vec<Features>,
    factor: Factor,
    white: Vec<f64>,
}

impl Surface {
    /// `shape` is where the sampler starts, and is left where it ends, for the next round.
    pub fn fit(sites: &[Site], scale: Scale, shape: &mut KernelShape, rng: &mut Rng) -> Self {
        let mut surface = Self::unfitted(sites, scale);
        let steps = 2 * shape.knobs() + 4;
        for _ in 0..3 {
            let fit = surface.walk(shape, 2 * steps, rng);
            match scale {
                Scale::Share => surface.refine_shares(sites, &fit),
                Scale::Amount { .. } => {
                    let level = |site: &Site| fit.predict(&site.point, None).mean;
                    let levels: Vec<f64> =
                        sites.iter().map(|s| surface.centre + surface.unit * level(s)).collect();
                    surface.set_noise(sites, &levels);
                }
            }
        }
        surface.fits = (0..SHAPES).map(|_| surface.walk(shape, steps, rng)).collect();
        surface
    }

    pub fn at(&self, point: &[f64]) -> Normal {
        let found = self.average(point, None);
        Normal { mean: self.centre + found.mean, ..found }
    }

    /// The surface at `point` less that at `base`.
    pub fn rise(&self, base: &[f64], point: &[f64]) -> Normal {
        self.average(point, Some(base))
    }

    /// The standard deviation of one run where the surface is near `level`; 1 for a probit.
    pub fn spread_at(&self, level: f64) -> f64 {
        self.noise.as_ref().map_or(1.0, |noise| noise.spread_at(level).max(1e-6 * self.unit))
    }

    /// By Matheron's rule: a draw from the prior, corrected by the runs (Wilson and others, 2020).
    pub fn draw(&self, rng: &mut Rng) -> Draw<'_> {
        let fit = &self.fits[rng.below(SHAPES)];
        let prior = fit.shape.draw(rng);
        let batches = self.readings.last().map_or(0, |reading| reading.batch + 1);
        let luck: Vec<f64> = (0..batches).map(|_| rng.normal(0.0, 1.0)).collect();
        let miss = |(reading, features): (&Reading, _)| {
            let own = (reading.own.variance + fit.shape.misfit(reading.distance)).sqrt();
            let error = rng.normal(0.0, own) + reading.shared * luck[reading.batch];
            reading.own.mean - prior.at(features) - error
        };
        let weights = fit.factor.solve(self.readings.iter().zip(&fit.features).map(miss).collect());
        Draw { surface: self, fit, prior, weights }
    }

    fn unfitted(sites: &[Site], scale: Scale) -> Self {
        let means: Vec<f64> = sites.iter().map(Site::mean).collect();
        let (centre, unit) = match scale {
            Scale::Share => (0.0, PROBIT_SCALE),
            Scale::Amount { low, high } => {
                let centre = means.iter().sum::<f64>() / means.len() as f64;
                let squares: f64 = means.iter().map(|mean| (mean - centre) * (mean - centre)).sum();
                // A flat response must still be free to reach its gates somewhere.
                let gap = (low - centre).max(centre - high).max(0.0);
                let unit = (squares / means.len() as f64).sqrt();
                let fallback = if gap > 0.0 { gap } else { 1e-3 * centre.abs().max(1e-6) };
                (centre, if unit > 1e-9 * centre.abs() { unit } else { fallback })
            }
        };
        let reading = |(site, &mean): (&Site, &f64)| {
            let (own, distance) = match scale {
                Scale::Share => (shares::first_reading(site).over(unit), 0.0),
                Scale::Amount { low, high } => (
                    Normal { mean: (mean - centre) / unit, variance: 0.0 },
                    (low - mean).max(mean - high).max(0.0) / unit,
                ),
            };
            Reading { point: site.point.clone(), batch: site.batch, own, shared: 0.0, distance }
        };
        let readings = sites.iter().zip(&means).map(reading).collect();
        let mut surface = Self { centre, unit, readings, fits: Vec::new(), noise: None };
        if matches!(scale, Scale::Amount { .. }) {
            surface.set_noise(sites, &means);
        }
        surface
    }

    fn set_noise(&mut self, sites: &[Site], levels: &[f64]) {
        let noise = Noise::of(sites, levels);
        for ((reading, site), &level) in self.readings.iter_mut().zip(sites).zip(levels) {
            let error = noise.spread_at(level) / self.unit / site.count().sqrt();
            reading.own.variance = (1.0 - noise.shared) * error * error;
            reading.shared = noise.shared.sqrt() * error;
        }
        self.noise = Some(noise);
    }

    fn refine_shares(&mut self, sites: &[Site], fit: &SurfaceFit) {
        let weights = fit.factor.solve(self.readings.iter().map(|r| r.own.mean).collect());
        for (index, (reading, site)) in self.readings.iter_mut().zip(sites).enumerate() {
            let left_out = 1.0 / fit.factor.inverse_diagonal(index);
            let others = Normal {
                mean: reading.own.mean - weights[index] * left_out,
                variance: (left_out - reading.own.variance).max(1e-6),
            };
            let company = sites.iter().filter(|other| other.batch == site.batch).count() - 1;
            let weight = 1.0 / (1.0 + SHARED_LUCK * company as f64);
            let [own, others] = [reading.own, others].map(|normal| normal.over(1.0 / self.unit));
            reading.own = shares::refine(own, others, site, weight).over(self.unit);
        }
    }

    /// Takes Metropolis steps from `shape`, and returns the fit where they end.
    fn walk(&self, shape: &mut KernelShape, steps: usize, rng: &mut Rng) -> SurfaceFit {
        let mut fit = SurfaceFit::new(shape.clone(), &self.readings);
        let mut held = fit.ln_posterior();
        for _ in 0..steps {
            let other = SurfaceFit::new(fit.shape.neighbour(rng), &self.readings);
            let offered = other.ln_posterior();
            if libm::log(rng.uniform()) < offered - held {
                (fit, held) = (other, offered);
            }
        }
        shape.clone_from(&fit.shape);
        fit
    }

    /// The normal with the moments of the mixture over shapes.
    fn average(&self, point: &[f64], base: Option<&[f64]>) -> Normal {
        let each: Vec<Normal> = self.fits.iter().map(|fit| fit.predict(point, base)).collect();
        let mean = each.iter().map(|one| one.mean).sum::<f64>() / SHAPES as f64;
        let spread = |one: &Normal| one.variance + (one.mean - mean) * (one.mean - mean);
        let variance = each.iter().map(spread).sum::<f64>() / SHAPES as f64;
        Normal { mean, variance }.over(1.0 / self.unit)
    }
}

impl Draw<'_> {
    pub fn at(&self, point: &[f64]) -> f64 {
        let features = self.fit.shape.features(point);
        let value = self.prior.at(&features) + dot(&self.fit.covariances(&features), &self.weights);
        self.surface.centre + self.surface.unit * value
    }
}

impl SurfaceFit {
    fn new(shape: KernelShape, readings: &[Reading]) -> Self {
        let features: Vec<Features> = readings.iter().map(|r| shape.features(&r.point)).collect();
        let factor = Factor::new(readings.len(), |row, column| {
            let (a, b) = (&readings[row], &readings[column]);
            let shared = if a.batch == b.batch { a.shared * b.shared } else { 0.0 };
            let own = if row == column { a.own.variance + shape.misfit(a.distance) } else { 0.0 };
            shape.covariance(&features[row], &features[column]) + shared + own
        });
        let white = factor.whiten(readings.iter().map(|reading| reading.own.mean).collect());
        Self { shape, features, factor, white }
    }

    fn ln_posterior(&self) -> f64 {
        self.shape.ln_prior() - 0.5 * dot(&self.white, &self.white) - self.factor.ln_root()
    }

    fn covariances(&self, at: &Features) -> Vec<f64> {
        self.features.iter().map(|site| self.shape.covariance(site, at)).collect()
    }

    fn predict(&self, point: &[f64], base: Option<&[f64]>) -> Normal {
        let at = self.shape.features(point);
        let mut covariances = self.covariances(&at);
        let mut prior = self.shape.covariance(&at, &at);
        if let Some(base) = base.map(|base| self.shape.features(base)) {
            covariances.iter_mut().zip(self.covariances(&base)).for_each(|(a, b)| *a -= b);
            prior += self.shape.covariance(&base, &base) - 2.0 * self.shape.covariance(&at, &base);
        }
        let white = self.factor.whiten(covariances);
        Normal { mean: dot(&white, &self.white), variance: (prior - dot(&white, &white)).max(0.0) }
    }
}

impl Normal {
    fn over(self, unit: f64) -> Self {
        Self { mean: self.mean / unit, variance: self.variance / (unit * unit) }
    }
}

impl Site {
    pub fn numbers(&self) -> impl Iterator<Item = f64> + Clone {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    pub fn count(&self) -> f64 {
        self.numbers().count() as f64
    }

    pub fn mean(&self) -> f64 {
        self.numbers().sum::<f64>() / self.count()
    }

    /// The sum of squares about the mean.
    pub fn squares(&self) -> f64 {
        let mean = self.mean();
        self.numbers().map(|value| (value - mean) * (value - mean)).sum()
    }
}
