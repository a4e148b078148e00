//! The benchmark's games with many targets. No constant of the method was chosen on them.

use libm::{log, pow};
use sweepgate_core::Rng;

use crate::toy::Crowd;

pub fn all() -> Vec<Crowd> {
    vec![
        Crowd { name: "roster-5", knobs: 5, formula: duel },
        Crowd { name: "roster-20", knobs: 20, formula: duel },
        Crowd { name: "move-limits", knobs: 30, formula: puzzle },
        Crowd { name: "enemy-curve", knobs: 5, formula: ambush },
    ]
}

#[derive(Clone, Copy)]
struct Fighter {
    health: f64,
    /// A turn is this many blows, each of up to `damage`, less the other's armour.
    blows: usize,
    damage: f64,
    armour: f64,
}

/// Whether the one who strikes first is left standing.
fn fight(mut sides: [Fighter; 2], rng: &mut Rng) -> bool {
    let mut turn = 0;
    while sides[turn].health > 0.0 {
        let (striker, struck) = (sides[turn], &mut sides[1 - turn]);
        for _ in 0..striker.blows {
            struck.health -= (rng.between(0.0, striker.damage) - struck.armour).max(0.0);
        }
        turn = 1 - turn;
    }
    turn == 1
}

/// A knob scales each hero's health. Armour beats many small blows, so strength is not one ladder.
/// Two heroes in five start near the field, and the others up to a third too strong or weak.
fn duel(x: &[f64], heroes: [usize; 2], rng: &mut Rng) -> bool {
    let hero = |index: usize| {
        let (blows, armour) = (1 + index % 3, (index % 4) as f64 / 2.0);
        let bias = [1.0, 1.3, 0.8, 1.0, 0.9][index % 5] + 0.01 * (index / 5) as f64;
        let health = (44.0 + 4.0 * blows as f64) * (1.0 - 0.15 * armour) * bias * x[index];
        Fighter { health, blows, damage: 30.0 / blows as f64, armour }
    };
    fight(heroes.map(hero), rng)
}

/// A knob scales each level's move limit. A level has pieces to clear, and a move may clear none.
fn puzzle(x: &[f64], [level, _]: [usize; 2], rng: &mut Rng) -> bool {
    let (pieces, luck) = (6 + level * 7 % 9, 0.18 + 0.02 * (level * 5 % 7) as f64);
    let generosity = 1.35 - 0.012 * level as f64 + [0.0, -0.3, 0.0, 0.3, 0.1, -0.15][level % 6];
    let limit = (pieces as f64 / luck * generosity * x[level]).round();
    let moves = (0..pieces).map(|_| (log(1.0 - rng.uniform()) / log(1.0 - luck)).ceil());
    moves.sum::<f64>() <= limit
}

/// Five knobs serve all levels: the enemy's health and damage, how much its health grows and how late,
/// and one that does nothing.
fn ambush(x: &[f64], [level, _]: [usize; 2], rng: &mut Rng) -> bool {
    let late = pow(level as f64 / 29.0, 1.5 * x[3]);
    let hero = Fighter { health: 60.0, blows: 1, damage: 30.0, armour: 0.0 };
    let (health, damage) = (50.0 * x[0] * (1.0 + 0.9 * x[2] * late), 28.0 * x[1]);
    fight([hero, Fighter { health, damage, ..hero }], rng)
}
