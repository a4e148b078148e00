//! The games with many targets on which the method's constants were chosen.

use libm::{exp, log, sin};
use sweepgate_core::Rng;

use crate::toy::Crowd;

pub fn all() -> Vec<Crowd> {
    vec![
        Crowd { name: "ladder5", knobs: 5, formula: ladder },
        Crowd { name: "ladder20", knobs: 20, formula: ladder },
        Crowd { name: "shares", knobs: 3, formula: shares },
        Crowd { name: "few", knobs: 6, formula: few },
        Crowd { name: "stairs", knobs: 30, formula: stairs },
        Crowd { name: "ramp", knobs: 4, formula: ramp },
    ]
}

fn logistic(odds: f64) -> f64 {
    1.0 / (1.0 + exp(-odds))
}

/// Bradley and Terry's model, with a knob for each hero's strength. Hero 0 starts level.
fn ladder(x: &[f64], [a, b]: [usize; 2], rng: &mut Rng) -> bool {
    let strength =
        |hero: usize| 0.7 * sin(2.4 * hero as f64) + (2.0 + (hero % 3) as f64) * log(x[hero]);
    rng.chance(logistic(strength(a) - strength(b) + 0.2))
}

/// A knob for each level.
fn stairs(x: &[f64], [level, _]: [usize; 2], rng: &mut Rng) -> bool {
    let at = level as f64;
    rng.chance(logistic(1.5 - 0.05 * at + 0.9 * sin(2.4 * at) + 4.0 * log(x[level])))
}

/// Three knobs shape the whole curve, and one is inert.
fn ramp(x: &[f64], [level, _]: [usize; 2], rng: &mut Rng) -> bool {
    let at = level as f64 / 29.0;
    rng.chance(logistic(3.0 - 2.4 * x[0] - 2.4 * at * x[1] + 2.0 * at * at * (x[2] - 0.7)))
}

fn shares(x: &[f64], [a, b]: [usize; 2], rng: &mut Rng) -> bool {
    let power = |hero: usize| [1.0, 2.0, 0.5][hero] * (x[hero] * 1.4 - 0.4);
    rng.chance(power(a) / (power(a) + power(b)))
}

fn few(x: &[f64], [a, b]: [usize; 2], rng: &mut Rng) -> bool {
    let strength = |hero: usize| [0.0, 0.9, 0.03, -0.5, -0.03, 0.0][hero] + 2.5 * log(x[hero]);
    rng.chance(logistic(strength(a) - strength(b) + 0.2))
}
