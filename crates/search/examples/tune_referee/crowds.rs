//! The benchmark's games with many targets. No constant of the method was chosen on them.

use libm::{exp, pow};
use sweepgate_core::Rng;

use crate::toy::Crowd;

pub fn all() -> Vec<Crowd> {
    vec![
        Crowd { name: "roster-5", knobs: 5, formula: brawl },
        Crowd { name: "roster-20", knobs: 20, formula: brawl },
        Crowd { name: "time-limits", knobs: 30, formula: race },
        Crowd { name: "hazard-curve", knobs: 5, formula: gauntlet },
    ]
}

/// Both heroes strike at once, until one is down. A knob scales each one's attack. Each of three
/// elements beats the next, so strength is not one ladder.
fn brawl(x: &[f64], heroes: [usize; 2], rng: &mut Rng) -> bool {
    let mut health = heroes.map(|hero| 80.0 + 10.0 * (hero % 4) as f64);
    let attack = [0, 1].map(|side| {
        let (own, other) = (heroes[side], heroes[1 - side]);
        let edge = if (own + 1) % 3 == other % 3 { 1.08 } else { 1.0 };
        let bias = [1.0, 0.78, 1.02, 1.25, 1.1, 0.98, 0.88][own % 7];
        2000.0 / health[side] * edge * bias * x[own]
    });
    while health[0].min(health[1]) > 0.0 {
        for side in [0, 1] {
            let blow = [0.0, 1.0, 1.0, 1.0, 2.0][rng.below(5)] * rng.between(0.7, 1.3);
            health[1 - side] -= attack[side] * blow;
        }
    }
    health[0] > health[1]
}

/// A knob scales each level's time limit. A level has laps, and a crash on one costs time.
fn race(x: &[f64], [level, _]: [usize; 2], rng: &mut Rng) -> bool {
    let (laps, risk) = (3 + level % 3, 0.1 + 0.04 * (level * 3 % 5) as f64);
    let slack = 1.2 - 0.007 * level as f64 + [0.0, 0.15, -0.2, 0.0, -0.1, 0.25, 0.0][level % 7];
    let lap = |_| exp(rng.normal(0.0, 0.3)) + f64::from(rng.chance(risk));
    (0..laps).map(lap).sum::<f64>() <= laps as f64 * (1.05 + risk) * slack * x[level]
}

/// Five knobs serve all levels: the chance that a hazard hits, its damage, how much that chance grows
/// and how late, and one that does nothing.
fn gauntlet(x: &[f64], [level, _]: [usize; 2], rng: &mut Rng) -> bool {
    let chance = 0.3 * x[0] * (1.0 + 0.45 * x[2] * pow(level as f64 / 29.0, 0.7 * x[3]));
    let hit = |_| if rng.chance(chance) { rng.between(0.0, 50.0 * x[1]) } else { 0.0 };
    (0..12).map(hit).sum::<f64>() < 100.0
}
