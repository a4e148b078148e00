//! The player's character: a random build that grows with its level.

use std::fmt;

use sweepgate_core::Rng;

use super::stats::Stats;

pub struct Character {
    pub health: f64,
    pub accuracy: f64,
    armour: f64,
    weapon_damage: f64,
    energy_weapon: bool,
}

impl Character {
    /// Takes the same draws at every level, so that a seed is one build growing up.
    pub fn roll(level: f64, rng: &mut Rng) -> Self {
        let gained = level - 1.0;
        let endurance = (1 + rng.below(10)) as f64;
        Self {
            health: 80.0 + 5.0 * endurance + gained * (2.5 + endurance / 2.0),
            accuracy: rng.between(0.55, 0.9),
            armour: rng.uniform() * (10.0 + 3.0 * gained),
            weapon_damage: rng.between(0.7, 1.3) * (18.0 + 1.5 * gained),
            energy_weapon: rng.chance(0.3),
        }
    }

    pub fn damage_to(&self, zombie: &Stats) -> f64 {
        let resist = if self.energy_weapon { zombie.energy_resist } else { zombie.damage_resist };
        after_resistance(self.weapon_damage, resist)
    }

    /// Before the difficulty's multiplier.
    pub fn wound_from(&self, zombie: &Stats) -> f64 {
        after_resistance(zombie.damage, self.armour)
    }
}

impl fmt::Display for Character {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { health, accuracy, armour, weapon_damage, energy_weapon } = self;
        let weapon = if *energy_weapon { "an energy" } else { "a ballistic" };
        write!(
            f,
            "the character has {health:.0} health, {armour:.0} armour and {weapon} weapon of \
             {weapon_damage:.0} damage that hits {:.0}% of the time",
            100.0 * accuracy
        )
    }
}

/// Resistance equal to the damage halves it; more has a diminishing effect.
fn after_resistance(damage: f64, resistance: f64) -> f64 {
    damage * (0.5 * libm::pow(damage / resistance, 0.366)).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_resistance_halves_damage_and_none_changes_nothing() {
        assert_eq!(after_resistance(30.0, 30.0), 15.0);
        assert_eq!(after_resistance(30.0, 0.0), 30.0);
    }

    #[test]
    fn a_weapon_meets_the_resistance_of_its_own_kind() {
        let zombie = Stats { damage_resist: 0.0, energy_resist: 20.0, ..Stats::linear(1.0) };
        let damage = |energy_weapon| {
            let build = Character::roll(1.0, &mut Rng::new(1, "build"));
            Character { weapon_damage: 20.0, energy_weapon, ..build }.damage_to(&zombie)
        };
        assert_eq!((damage(false), damage(true)), (20.0, 10.0));
    }
}
