//! The player's ship: its health, gun, levels and upgrades.

use super::geometry::{TICK_S, Vector, ticks};
use super::settings::Easing;
use super::tuning::*;

/// Lasting improvements that a ship starts a run with, as multipliers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Perks {
    pub damage: f32,
    pub fire_rate: f32,
    pub health: f32,
    pub repair: f32,
    pub range: f32,
}

/// What a level can buy. The order is a good player's, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Upgrade {
    FireRate,
    Damage,
    Repair,
    Hull,
    /// A hit sets off a blast whose damage is a share of maximum health.
    Backlash,
    Thrusters,
}

#[derive(Clone, Debug)]
pub struct Ship {
    pub position: Vector,
    pub velocity: Vector,
    pub health: f32,
    pub max_health: f32,
    pub level: u32,
    pub speed: f32,
    pub damage: f32,
    pub range: f32,
    fire_rate: f32,
    repair_rate: f32,
    backlash_share: f32,
    /// The gun fires at 1.
    charge: f32,
    xp: f32,
    safe_until: u32,
    perks: Perks,
    easing: Easing,
}

impl Perks {
    pub const NONE: Self =
        Self { damage: 1.0, fire_rate: 1.0, health: 1.0, repair: 1.0, range: 1.0 };
}

impl Upgrade {
    pub const ALL: [Self; 6] =
        [Self::FireRate, Self::Damage, Self::Repair, Self::Hull, Self::Backlash, Self::Thrusters];

    pub fn name(self) -> &'static str {
        match self {
            Self::FireRate => "fire rate",
            Self::Damage => "damage",
            Self::Repair => "repair",
            Self::Hull => "hull",
            Self::Backlash => "backlash",
            Self::Thrusters => "thrusters",
        }
    }
}

impl Ship {
    pub fn new(easing: Easing, perks: Perks) -> Self {
        let max_health = SHIP_HEALTH * perks.health * easing.max_hp_mult;
        Self {
            position: Vector::ZERO,
            velocity: Vector::ZERO,
            health: max_health,
            max_health,
            level: 1,
            speed: SHIP_SPEED,
            damage: GUN_DAMAGE * perks.damage,
            range: GUN_RANGE * perks.range,
            fire_rate: GUN_SHOTS_A_SECOND * perks.fire_rate,
            repair_rate: REPAIR_A_SECOND * perks.repair,
            backlash_share: 0.0,
            charge: 0.0,
            xp: 0.0,
            safe_until: 0,
            perks,
            easing,
        }
    }

    /// One tick of flying, repairing and charging the gun.
    #[inline]
    pub fn advance(&mut self) {
        self.position = self.position + self.velocity * TICK_S;
        if !self.position.is_within(ARENA_RADIUS) {
            self.position = self.position.with_length(ARENA_RADIUS);
        }
        self.health = self.max_health.min(self.health + self.repair_rate * TICK_S);
        self.charge += self.fire_rate * TICK_S;
    }

    /// Spends one shot's charge, if the gun has it.
    pub fn discharge(&mut self) -> bool {
        let ready = self.charge >= 1.0;
        if ready {
            self.charge -= 1.0;
        }
        ready
    }

    pub fn is_in_grace(&self, tick: u32) -> bool {
        tick < self.safe_until
    }

    /// A hit also jams the gun, so a ship that is hit often falls behind the spawner.
    pub fn take_damage(&mut self, damage: f32, tick: u32) {
        self.health -= damage;
        self.charge = -JAM_S * self.fire_rate;
        self.safe_until = tick + ticks(GRACE_S * self.easing.hit_grace_mult);
    }

    pub fn backlash_damage(&self) -> f32 {
        self.backlash_share * self.max_health
    }

    pub fn gain_xp(&mut self, xp: f32) {
        self.xp += xp;
    }

    /// Gains one level, if the XP is there.
    pub fn level_up(&mut self) -> bool {
        // Dividing the price, not multiplying the gain, keeps a large gain from carrying the boost
        // past its last level.
        let boost =
            if self.level < self.easing.xp_boost_levels { self.easing.xp_mult } else { 1.0 };
        let price = (LEVEL_XP + LEVEL_XP_STEP * self.level as f32) / boost;
        let earned = self.xp >= price && self.level < TOP_LEVEL;
        if earned {
            self.xp -= price;
            self.level += 1;
        }
        earned
    }

    pub fn install(&mut self, upgrade: Upgrade, rare: bool) {
        let (perks, steps) = (self.perks, if rare { RARE_STEPS } else { 1.0 });
        match upgrade {
            Upgrade::FireRate => {
                self.fire_rate += GUN_SHOTS_A_SECOND * perks.fire_rate * GUN_STEP * steps;
            }
            Upgrade::Damage => self.damage += GUN_DAMAGE * perks.damage * GUN_STEP * steps,
            Upgrade::Repair => {
                self.repair_rate += REPAIR_A_SECOND * perks.repair * REPAIR_STEP * steps;
            }
            Upgrade::Hull => {
                let hull = SHIP_HEALTH * perks.health * self.easing.max_hp_mult;
                self.max_health += hull * HULL_STEP * steps;
                self.health += hull * HULL_STEP * steps;
            }
            Upgrade::Backlash => self.backlash_share += BACKLASH_STEP * steps,
            Upgrade::Thrusters => self.speed += SHIP_SPEED * THRUSTERS_STEP * steps,
        }
    }
}
