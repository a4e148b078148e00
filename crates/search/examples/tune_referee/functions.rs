//! The benchmark's test functions. Knobs that a formula does not read are inert.

use std::f64::consts::PI;

use libm::{cos, exp, sin};

use crate::toy::{Luck, Played, Toy};

pub fn all() -> Vec<Toy> {
    vec![
        Toy { name: "slopes", formula: slopes },
        Toy { name: "hill", formula: hill },
        Toy { name: "trade", formula: trade },
        Toy { name: "branin", formula: branin },
        Toy { name: "friedman", formula: friedman },
        Toy { name: "hartmann", formula: hartmann },
        Toy { name: "ishigami", formula: ishigami },
    ]
}

fn square(x: f64) -> f64 {
    x * x
}

/// A skewed time that four knobs lengthen by unequal amounts, and a goal that few runs reach.
fn slopes(x: &[f64], luck: &mut Luck) -> Played {
    let score =
        60.0 * exp(0.9 * x[0] + 0.6 * x[2] + 0.3 * x[4] + 0.15 * x[5] + 0.4 * luck.normal());
    Played { score, reached: score > 230.0, ..Played::default() }
}

/// A bare yes or no, whose chance peaks inside the ranges.
fn hill(x: &[f64], luck: &mut Luck) -> Played {
    let distance = square(x[0] - 0.65) + square(x[1] - 0.45) + square(x[3] - 0.7);
    Played { won: 1.3 - 9.0 * distance + luck.normal() > 0.0, ..Played::default() }
}

/// Two knobs that only work together, and a price that a third has to bring down.
fn trade(x: &[f64], luck: &mut Luck) -> Played {
    let score = 10.0 + 30.0 * x[1] * x[4] + 4.0 * x[7] + 4.0 * luck.normal();
    let price = 20.0 + 12.0 * x[1] + 6.0 * x[7] - 12.0 * x[8] + 4.0 * luck.normal();
    Played { score, price, ..Played::default() }
}

/// Branin (1972), with three minima of 0.4 and a top of 308.
fn branin(x: &[f64], luck: &mut Luck) -> Played {
    let (u, v) = (15.0 * x[1] - 5.0, 15.0 * x[4]);
    let valley = square(v - 5.1 / (4.0 * PI * PI) * u * u + 5.0 / PI * u - 6.0);
    let score = valley + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * cos(u) + 10.0 + 6.0 * luck.normal();
    Played { score, ..Played::default() }
}

/// Friedman (1991), from 0 to 30.
fn friedman(x: &[f64], luck: &mut Luck) -> Played {
    let mean = 10.0 * sin(PI * x[0] * x[1]) + 20.0 * square(x[2] - 0.5) + 10.0 * x[3] + 5.0 * x[4];
    Played { score: mean + 3.0 * luck.normal(), ..Played::default() }
}

/// Hartmann's function of three variables, turned over: four bumps, of which the highest is 3.86.
fn hartmann(x: &[f64], luck: &mut Luck) -> Played {
    const BUMPS: [(f64, [f64; 3], [f64; 3]); 4] = [
        (1.0, [3.0, 10.0, 30.0], [0.3689, 0.1170, 0.2673]),
        (1.2, [0.1, 10.0, 35.0], [0.4699, 0.4387, 0.7470]),
        (3.0, [3.0, 10.0, 30.0], [0.1091, 0.8732, 0.5547]),
        (3.2, [0.1, 10.0, 35.0], [0.0381, 0.5743, 0.8828]),
    ];
    let bump = |(height, widths, centre): (f64, [f64; 3], [f64; 3])| {
        height * exp(-(0..3).map(|k| widths[k] * square(x[2 * k] - centre[k])).sum::<f64>())
    };
    Played { score: BUMPS.map(bump).iter().sum::<f64>() + 0.6 * luck.normal(), ..Played::default() }
}

/// Ishigami and Homma (1990), from -10.7 to 17.7, seen only as a yes or no.
fn ishigami(x: &[f64], luck: &mut Luck) -> Played {
    let [u, v, w] = [x[0], x[2], x[3]].map(|x| PI * (2.0 * x - 1.0));
    let mean = sin(u) + 7.0 * square(sin(v)) + 0.1 * square(w * w) * sin(u);
    Played { won: mean + 3.0 * luck.normal() > 8.0, ..Played::default() }
}
