//! A response as a function of the knobs, with its uncertainty.
//!
//! A Gaussian process whose [`KernelShape`] is sampled by Metropolis steps, so that a knob is idle, straight
//! or curved only as far as the runs say so. Settings that shared seeds have correlated errors, which
//! takes the seeds' luck out of their differences.

mod matrix;
mod noise;
mod shape;

use sweepgate_core::Rng;

use matrix::Factor;
pub use matrix::dot;
use noise::Noise;
pub use shape::KernelShape;
use shape::{Features, closeness};

/// How many shapes a surface averages over.
pub const SHAPES: usize = 8;

/// One setting's runs in one batch. The sites of a batch are adjacent, and have the same seeds.
pub struct Site {
    pub point: Vec<f64>,
    pub batch: usize,
    /// One for each seed; NaN where the run gave none. At least one is a number.
    pub values: Vec<f64>,
}

#[derive(Clone, Copy)]
pub struct Normal {
    pub mean: f64,
    pub variance: f64,
}

pub struct Surface {
    centre: f64,
    unit: f64,
    readings: Vec<Reading>,
    fits: Vec<SurfaceFit>,
    noise: Noise,
}

/// What a site says of the surface, in its units.
struct Reading {
    point: Vec<f64>,
    batch: usize,
    mean: f64,
    error: f64,
    /// From the stretch in which the surface has to be right.
    distance: f64,
    /// To each site.
    closeness: Vec<f64>,
}

/// The process given one shape.
struct SurfaceFit {
    shape: KernelShape,
    features: Vec<Features>,
    factor: Factor,
    white: Vec<f64>,
}

impl Surface {
    /// It has to be right between `low` and `high`, and only roughly right far away. `shape` is where
    /// the sampler starts, and is left where it ends, for the next round.
    pub fn fit(
        sites: &[Site],
        [low, high]: [f64; 2],
        shape: &mut KernelShape,
        rng: &mut Rng,
    ) -> Self {
        let mut levels: Vec<f64> = sites.iter().map(Site::mean).collect();
        let centre = levels.iter().sum::<f64>() / levels.len() as f64;
        let squares: f64 = levels.iter().map(|mean| (mean - centre) * (mean - centre)).sum();
        let distance = |level: f64| (low - level).max(level - high).max(0.0);
        let unit = match (squares / levels.len() as f64).sqrt() {
            spread if spread > 1e-9 * centre.abs() => spread,
            // A flat response must still be free to reach its gates somewhere.
            _ => distance(centre).max(1e-3 * centre.abs()).max(1e-9),
        };
        let reading = |site: &Site| Reading {
            point: site.point.clone(),
            batch: site.batch,
            mean: (site.mean() - centre) / unit,
            error: 0.0,
            distance: distance(site.mean()) / unit,
            closeness: sites.iter().map(|other| closeness(&site.point, &other.point)).collect(),
        };
        let (readings, noise) = (sites.iter().map(reading).collect(), Noise::of(sites, &levels));
        let mut surface = Self { centre, unit, readings, fits: Vec::new(), noise };
        // The noise depends on the level, and the level on the noise.
        for shapes in [2, 2, SHAPES] {
            for ((reading, site), &level) in surface.readings.iter_mut().zip(sites).zip(&levels) {
                reading.error = surface.noise.spread_at(level) / unit / site.count().sqrt();
            }
            surface.fits = (0..shapes).map(|_| surface.walk(shape, rng)).collect();
            levels = sites.iter().map(|site| surface.at(&site.point).mean).collect();
            surface.noise = Noise::of(sites, &levels);
        }
        surface
    }

    /// The normal with the moments of the mixture over shapes.
    pub fn at(&self, point: &[f64]) -> Normal {
        self.given(0..self.fits.len(), point)
    }

    /// The same, for some of the shapes.
    pub fn given(&self, shapes: std::ops::Range<usize>, point: &[f64]) -> Normal {
        let near: Vec<f64> = self.readings.iter().map(|it| closeness(&it.point, point)).collect();
        let each: Vec<Normal> =
            self.fits[shapes].iter().map(|fit| fit.predict(point, &near)).collect();
        let mean = each.iter().map(|one| one.mean).sum::<f64>() / each.len() as f64;
        let spread = |one: &Normal| one.variance + (one.mean - mean) * (one.mean - mean);
        let variance = each.iter().map(spread).sum::<f64>() / each.len() as f64;
        Normal { mean: self.centre + self.unit * mean, variance: self.unit * self.unit * variance }
    }

    /// The standard deviation of one run where the surface is near `level`.
    pub fn spread_at(&self, level: f64) -> f64 {
        self.noise.spread_at(level).max(1e-6 * self.unit)
    }

    /// Whether `knob` matters in every shape.
    pub fn depends_on(&self, knob: usize) -> bool {
        self.fits.iter().all(|fit| !fit.shape.is_idle(knob))
    }

    /// Takes a sweep of Metropolis steps from `shape`, and returns the fit where they end.
    fn walk(&self, shape: &mut KernelShape, rng: &mut Rng) -> SurfaceFit {
        let mut fit = self.condition(shape.clone());
        // One slope more or less changes the covariance by rank one, so it is tried without a refit.
        for knob in 0..self.readings[0].point.len() {
            let Some((other, variance)) = fit.shape.toggled(knob) else { continue };
            let places = self.readings.iter().map(|reading| 2.0 * reading.point[knob] - 1.0);
            let places = fit.factor.whiten(places.collect());
            let (growth, overlap) =
                (1.0 + variance * dot(&places, &places), dot(&places, &fit.white));
            let gain = 0.5 * (variance * overlap * overlap / growth - libm::log(growth));
            if libm::log(rng.uniform()) < gain + other.ln_prior() - fit.shape.ln_prior() {
                fit = self.condition(other);
            }
        }
        for _ in 0..12 {
            let other = self.condition(fit.shape.neighbour(rng));
            if libm::log(rng.uniform()) < other.ln_posterior() - fit.ln_posterior() {
                fit = other;
            }
        }
        shape.clone_from(&fit.shape);
        fit
    }

    fn condition(&self, shape: KernelShape) -> SurfaceFit {
        let features: Vec<Features> =
            self.readings.iter().map(|r| shape.features(&r.point)).collect();
        let factor = Factor::new(features.len(), |row, column| {
            let (a, b) = (&self.readings[row], &self.readings[column]);
            let noise = match a.batch == b.batch {
                true if row == column => a.error * a.error + shape.misfit(a.distance),
                true => self.noise.shared * a.error * b.error,
                false => 0.0,
            };
            shape.covariance(&features[row], &features[column], a.closeness[column]) + noise
        });
        let white = factor.whiten(self.readings.iter().map(|reading| reading.mean).collect());
        SurfaceFit { shape, features, factor, white }
    }
}

impl SurfaceFit {
    fn ln_posterior(&self) -> f64 {
        self.shape.ln_prior() - 0.5 * dot(&self.white, &self.white) - self.factor.ln_root()
    }

    /// `near` is the point's closeness to each site.
    fn predict(&self, point: &[f64], near: &[f64]) -> Normal {
        let (at, sites) = (self.shape.features(point), self.features.iter().zip(near));
        let covariances = sites.map(|(site, &near)| self.shape.covariance(site, &at, near));
        let white = self.factor.whiten(covariances.collect());
        let variance = (self.shape.covariance(&at, &at, 1.0) - dot(&white, &white)).max(0.0);
        Normal { mean: dot(&white, &self.white), variance }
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
