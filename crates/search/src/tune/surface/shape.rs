//! What kind of function a surface is: which knobs matter, which of them bend it, and how much.
//!
//! A shape is a Gaussian process's covariance: a level, a slope for each knob that matters, and for
//! the curved ones a parabola each and a joint rational-quadratic term, which holds interactions.
//! A faint background term over all knobs holds their many small effects, such as every other hero's.
//! Sizes are in units of the response's spread over the settings tried.

use libm::{exp, log};
use sweepgate_core::Rng;

use super::matrix::dot;

const LEVEL_VARIANCE: f64 = 2.0;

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
    background: Amplitude,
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

impl KernelShape {
    pub fn new(knobs: usize) -> Self {
        Self {
            roles: vec![if knobs > 12 { Role::Idle } else { Role::Straight }; knobs],
            bends: vec![Amplitude::new(1.0, 0.6); knobs],
            slope: Amplitude::new(0.5, 0.7),
            parabola: Amplitude::new(0.3, 1.2),
            joint: Amplitude::new(0.5, 0.9),
            background: Amplitude::new(0.04, 1.2),
            roughness: Amplitude::new(0.02, 1.5),
            leeway: Amplitude::new(0.05, 1.2),
        }
    }

    pub fn is_idle(&self, knob: usize) -> bool {
        self.roles[knob] == Role::Idle
    }

    /// A nearby shape. The proposal is symmetric, with sizes on their log scale.
    pub fn neighbour(&self, rng: &mut Rng) -> Self {
        let mut next = self.clone();
        let knob = rng.below(self.roles.len());
        let active: Vec<usize> =
            (0..self.roles.len()).filter(|&k| self.roles[k] != Role::Idle).collect();
        match rng.below(if active.is_empty() { 8 } else { 14 }) {
            0 => next.slope.wander(rng),
            1 => next.parabola.wander(rng),
            2 => next.joint.wander(rng),
            3 => next.roughness.wander(rng),
            4 => next.leeway.wander(rng),
            5 => next.background.wander(rng),
            6 | 7 if self.roles[knob] == Role::Idle => next.roles[knob] = Role::Curved,
            6 | 7 if self.roles[knob] == Role::Curved => next.roles[knob] = Role::Idle,
            6 | 7 => {}
            8 | 9 => next.bends[active[rng.below(active.len())]].wander(rng),
            _ => {
                let role = &mut next.roles[active[rng.below(active.len())]];
                *role = if *role == Role::Curved { Role::Straight } else { Role::Curved };
            }
        }
        next
    }

    /// With a straight knob made idle, or an idle one straight; and the change in its slope's variance.
    pub fn toggled(&self, knob: usize) -> Option<(Self, f64)> {
        let (role, sign) = match self.roles[knob] {
            Role::Idle => (Role::Straight, 1.0),
            Role::Straight => (Role::Idle, -1.0),
            Role::Curved => return None,
        };
        let mut next = self.clone();
        next.roles[knob] = role;
        Some((next, sign * self.slope.value * self.slope.value))
    }

    /// Less a constant. Roles are Dirichlet-multinomial, so that idle knobs make the next one more
    /// likely to be idle too.
    pub fn ln_prior(&self) -> f64 {
        let weights = [(Role::Idle, 2.0), (Role::Straight, 1.5), (Role::Curved, 1.5)];
        let of_role = |(role, weight): (Role, f64)| {
            libm::lgamma(weight + self.roles.iter().filter(|&&other| other == role).count() as f64)
        };
        let sizes =
            [self.slope, self.parabola, self.joint, self.background, self.roughness, self.leeway];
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

    /// `closeness` is that of the two points in all knobs.
    #[inline]
    pub fn covariance(&self, a: &Features, b: &Features, closeness: f64) -> f64 {
        let distance = squared_distance(&a.stretched, &b.stretched);
        let background = self.background.value * self.background.value * closeness;
        let joint = self.joint.value / (1.0 + distance / 4.0);
        LEVEL_VARIANCE + dot(&a.trend, &b.trend) + joint * joint + background
    }

    /// The variance that the surface leaves unexplained at a setting this far from the gates.
    pub fn misfit(&self, distance: f64) -> f64 {
        let forgiven = self.leeway.value * distance;
        self.roughness.value * self.roughness.value + forgiven * forgiven
    }
}

/// The correlation of the background term: about a half between two points drawn at random.
pub fn closeness(a: &[f64], b: &[f64]) -> f64 {
    1.0 / (1.0 + 6.0 * squared_distance(a, b) / a.len() as f64)
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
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
