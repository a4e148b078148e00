//! What kind of function a surface is: which knobs matter, which of them bend it, and how much.
//!
//! A shape is a Gaussian process's covariance: a level, a slope for each knob that matters, and for
//! the curved ones a parabola each and a joint rational-quadratic term, which holds interactions.
//! Sizes are in units of the response's spread over the settings tried.

use std::f64::consts::TAU;

use libm::{cos, exp, log};
use sweepgate_core::Rng;

const LEVEL_VARIANCE: f64 = 2.0;
/// Waves in a drawn function's stand-in for the joint term (Rahimi and Recht, 2007).
const WAVES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Idle,
    Straight,
    Curved,
}

/// A positive size with a log-normal prior.
#[derive(Clone, Copy, Debug)]
struct Amplitude {
    value: f64,
    typical: f64,
    spread: f64,
}

#[derive(Clone, Debug)]
pub struct KernelShape {
    roles: Vec<Role>,
    /// Per knob, how fast the joint term forgets along it.
    bends: Vec<Amplitude>,
    slope: Amplitude,
    parabola: Amplitude,
    joint: Amplitude,
    /// What a setting has of its own, that its neighbours do not share.
    roughness: Amplitude,
    /// The share of a setting's distance from the gates that the surface need not explain.
    leeway: Amplitude,
}

/// A point as one shape sees it.
pub struct Features {
    /// Slopes and parabolas: their dot product is that part of the covariance.
    trend: Vec<f64>,
    /// The curved knobs, each stretched by its bend.
    stretched: Vec<f64>,
}

/// One function drawn from a shape, before any runs.
pub struct PriorDraw {
    level: f64,
    trend: Vec<f64>,
    waves: Vec<Wave>,
}

struct Wave {
    frequencies: Vec<f64>,
    phase: f64,
    height: f64,
}

impl KernelShape {
    pub fn new(knobs: usize) -> Self {
        Self {
            roles: vec![Role::Straight; knobs],
            bends: vec![Amplitude::new(1.0, 0.6); knobs],
            slope: Amplitude::new(0.5, 0.7),
            parabola: Amplitude::new(0.3, 1.2),
            joint: Amplitude::new(0.5, 0.9),
            roughness: Amplitude::new(0.02, 1.5),
            leeway: Amplitude::new(0.05, 1.2),
        }
    }

    pub fn knobs(&self) -> usize {
        self.roles.len()
    }

    /// A nearby shape. The proposal is symmetric, with sizes on their log scale.
    pub fn neighbour(&self, rng: &mut Rng) -> Self {
        let mut next = self.clone();
        let knob = rng.below(self.knobs());
        match rng.below(2 * self.knobs() + 5) {
            0 => next.slope.wander(rng),
            1 => next.parabola.wander(rng),
            2 => next.joint.wander(rng),
            3 => next.roughness.wander(rng),
            4 => next.leeway.wander(rng),
            _ if rng.chance(0.3) => next.bends[knob].wander(rng),
            _ => {
                let role = (self.roles[knob] as usize + 1 + rng.below(2)) % 3;
                next.roles[knob] = [Role::Idle, Role::Straight, Role::Curved][role];
            }
        }
        next
    }

    /// Less a constant. Roles are Dirichlet-multinomial, so that idle knobs make the next one more
    /// likely to be idle too.
    pub fn ln_prior(&self) -> f64 {
        let weights = [(Role::Idle, 2.0), (Role::Straight, 1.5), (Role::Curved, 1.5)];
        let of_role = |(role, weight): (Role, f64)| {
            libm::lgamma(weight + self.roles.iter().filter(|&&other| other == role).count() as f64)
        };
        let sizes = [self.slope, self.parabola, self.joint, self.roughness, self.leeway];
        weights.map(of_role).iter().sum::<f64>()
            + sizes.iter().chain(&self.bends).map(Amplitude::ln_prior).sum::<f64>()
    }

    pub fn features(&self, point: &[f64]) -> Features {
        let mut trend = Vec::with_capacity(2 * point.len());
        let mut stretched = Vec::with_capacity(point.len());
        for (knob, position) in point.iter().enumerate() {
            let centred = 2.0 * position - 1.0;
            if !matches!(self.roles[knob], Role::Idle) {
                trend.push(self.slope.value * centred);
            }
            if matches!(self.roles[knob], Role::Curved) {
                trend.push(self.parabola.value * (2.0 * centred * centred - 1.0));
                stretched.push(self.bends[knob].value * centred);
            }
        }
        Features { trend, stretched }
    }

    pub fn covariance(&self, a: &Features, b: &Features) -> f64 {
        let (mut distance, mut knob, curved) = (0.0, 0, a.stretched.len());
        while knob < curved {
            let gap = a.stretched[knob] - b.stretched[knob];
            distance += gap * gap;
            knob += 1;
        }
        let joint = self.joint.value / (1.0 + distance / 4.0);
        LEVEL_VARIANCE + super::matrix::dot(&a.trend, &b.trend) + joint * joint
    }

    /// The variance that the surface leaves unexplained at a setting this far from the gates.
    pub fn misfit(&self, distance: f64) -> f64 {
        let forgiven = self.leeway.value * distance;
        self.roughness.value * self.roughness.value + forgiven * forgiven
    }

    pub fn draw(&self, rng: &mut Rng) -> PriorDraw {
        let Features { trend, stretched } = self.features(&vec![0.0; self.knobs()]);
        let wave = |_| {
            // This rational quadratic is a mixture of Gaussian kernels, with Gamma(2, 1/2) weights.
            let pace = (-0.5 * log((1.0 - rng.uniform()) * (1.0 - rng.uniform()))).sqrt();
            Wave {
                frequencies: stretched.iter().map(|_| rng.normal(0.0, pace)).collect(),
                phase: rng.between(0.0, TAU),
                height: rng.normal(0.0, self.joint.value * (2.0 / WAVES as f64).sqrt()),
            }
        };
        PriorDraw {
            waves: (0..WAVES).map(wave).collect(),
            level: rng.normal(0.0, LEVEL_VARIANCE.sqrt()),
            trend: trend.iter().map(|_| rng.normal(0.0, 1.0)).collect(),
        }
    }
}

impl PriorDraw {
    pub fn at(&self, features: &Features) -> f64 {
        use super::matrix::dot;
        let wave = |w: &Wave| w.height * cos(w.phase + dot(&w.frequencies, &features.stretched));
        self.level + dot(&self.trend, &features.trend) + self.waves.iter().map(wave).sum::<f64>()
    }
}

impl Amplitude {
    fn new(typical: f64, spread: f64) -> Self {
        Self { value: typical, typical, spread }
    }

    fn wander(&mut self, rng: &mut Rng) {
        self.value *= exp(rng.normal(0.0, 0.8 * self.spread));
    }

    fn ln_prior(&self) -> f64 {
        let z = log(self.value / self.typical) / self.spread;
        -0.5 * z * z
    }
}
