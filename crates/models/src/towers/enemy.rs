//! Enemies, and the statuses that wear off them.

use super::map::Map;

pub const GRUB: Species = Species { health: 18.0, speed: 2.0, armour: 0.0, bounty: 3.0, lives: 1 };
pub const WISP: Species = Species { health: 12.0, speed: 3.2, armour: 0.0, bounty: 3.0, lives: 1 };
pub const BRUTE: Species = Species { health: 23.0, speed: 1.1, armour: 6.0, bounty: 9.0, lives: 4 };
pub const GOLEM: Species =
    Species { health: 60.0, speed: 1.0, armour: 10.0, bounty: 20.0, lives: 4 };

const WET_S: f64 = 6.0;
const SLOWED_SPEED: f64 = 0.65;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Species {
    /// On wave 1.
    pub health: f64,
    /// Tiles a second.
    pub speed: f64,
    pub armour: f64,
    /// The mean essence that a kill pays.
    pub bounty: f64,
    /// What the tree loses if this enemy reaches it.
    pub lives: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attacker {
    pub position: f64,
    pub health: f64,
    pub speed: f64,
    pub armour: f64,
    pub bounty: f64,
    pub lives: u32,
    pub statuses: Statuses,
}

/// Seconds left of each status, which holds while its time is above zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statuses {
    pub wet_s: f64,
    pub rooted_s: f64,
    pub frozen_s: f64,
    pub slowed_s: f64,
    pub poisoned_s: f64,
    pub poison_per_s: f64,
}

impl Attacker {
    /// An average member of `species`, at the gate.
    pub fn new(species: Species) -> Self {
        let Species { health, speed, armour, bounty, lives } = species;
        Self { health, speed, armour, bounty, lives, ..Self::default() }
    }

    pub fn is_alive(&self) -> bool {
        self.health > 0.0
    }

    /// Walks for `seconds`, suffers poison, which no armour stops, and lets statuses wear off.
    pub fn advance(&mut self, seconds: f64, map: Map) {
        let statuses = &mut self.statuses;
        if statuses.rooted_s <= 0.0 && statuses.frozen_s <= 0.0 {
            let pace = if statuses.slowed_s > 0.0 { SLOWED_SPEED } else { 1.0 };
            self.position += self.speed * pace * seconds;
        }
        if statuses.poisoned_s > 0.0 {
            self.health -= statuses.poison_per_s * seconds;
        } else {
            statuses.poison_per_s = 0.0;
        }
        statuses.wet_s -= seconds;
        statuses.rooted_s -= seconds;
        statuses.frozen_s -= seconds;
        statuses.slowed_s -= seconds;
        statuses.poisoned_s -= seconds;
        if map.has_water_at(self.position) {
            statuses.wet_s = WET_S;
        }
    }
}
