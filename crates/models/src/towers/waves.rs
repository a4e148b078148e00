//! What each of the thirty waves sends.

use sweepgate_core::Rng;

use super::enemy::{Attacker, BRUTE, GOLEM, GRUB, Species, WISP};

pub const WAVES: u32 = 30;

/// The wave from which the three smooth knobs act in full.
const FULL_STRENGTH_WAVE: u32 = 8;
/// A wave enters over this long whatever its size, so a larger wave is a denser one.
const ENTRY_S: f64 = 14.0;

const GROUPS: [Group; 4] = [
    Group { species: GRUB, first_wave: 1, every: 1, count: 9.0, more_per_wave: 0.4 },
    Group { species: WISP, first_wave: 3, every: 2, count: 5.0, more_per_wave: 0.3 },
    Group { species: BRUTE, first_wave: 6, every: 2, count: 6.0, more_per_wave: 0.12 },
    Group { species: GOLEM, first_wave: 13, every: 2, count: 2.0, more_per_wave: 0.05 },
];

/// The three smooth knobs, as multipliers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pressure {
    pub count: f64,
    pub health: f64,
    pub essence: f64,
}

/// An enemy, and when in its wave it enters.
#[derive(Clone, Debug, PartialEq)]
pub struct WaveEntry {
    pub time_s: f64,
    pub enemy: Attacker,
}

pub struct WaveSpawner {
    pressure: Pressure,
    spawns: Rng,
    loot: Rng,
}

/// One species' share of the waves.
struct Group {
    species: Species,
    first_wave: u32,
    every: u32,
    /// The mean size on `first_wave`.
    count: f64,
    more_per_wave: f64,
}

impl Pressure {
    /// The multipliers on `wave`, which move in a line from 1 to their full strength.
    pub fn on_wave(self, wave: u32) -> Self {
        let strength = f64::from(wave.min(FULL_STRENGTH_WAVE)) / f64::from(FULL_STRENGTH_WAVE);
        let eased = |full: f64| 1.0 + (full - 1.0) * strength;
        Self { count: eased(self.count), health: eased(self.health), essence: eased(self.essence) }
    }
}

impl WaveSpawner {
    pub fn new(pressure: Pressure, spawns: Rng, loot: Rng) -> Self {
        Self { pressure, spawns, loot }
    }

    /// The enemies of `wave`, in the order in which they enter.
    pub fn wave(&mut self, wave: u32) -> Vec<WaveEntry> {
        let pressure = self.pressure.on_wave(wave);
        let toughness = health_growth(wave) * pressure.health;
        let mut arrivals = Vec::new();
        for group in &GROUPS {
            let Some(mean) = group.mean_count(wave) else { continue };
            // A group has streams of its own, so that raising the count adds enemies to it and
            // leaves every other enemy of the run as it was.
            let mut spawns = Rng::new(self.spawns.next_u64(), "group");
            let mut loot = Rng::new(self.loot.next_u64(), "group");
            // Rounding at random keeps the mean size in proportion to the knob, with no steps.
            let count = mean * pressure.count * spawns.between(0.85, 1.15) + spawns.uniform();
            for _ in 0..count as usize {
                let mut enemy = Attacker::new(group.species);
                enemy.health *= toughness * spawns.between(0.85, 1.15);
                enemy.speed *= spawns.between(0.9, 1.1);
                enemy.bounty *= pressure.essence * loot.between(0.5, 1.5);
                arrivals.push(WaveEntry { time_s: spawns.between(0.0, ENTRY_S), enemy });
            }
        }
        arrivals.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        arrivals
    }
}

impl Group {
    fn mean_count(&self, wave: u32) -> Option<f64> {
        let since = wave.checked_sub(self.first_wave)?;
        since.is_multiple_of(self.every).then(|| self.count + self.more_per_wave * f64::from(since))
    }
}

/// Health on `wave`, as a multiple of wave 1's. It grows a little faster than a defence does, so
/// the margin narrows wave by wave and a harder game ends earlier by degrees.
fn health_growth(wave: u32) -> f64 {
    let since = f64::from(wave - 1);
    1.0 + 0.115 * since + 0.0133 * since * since
}
