//! Floor generation: threats whose mean rating is aimed at a target.

use sweepgate_core::Rng;

use super::party::STATS;
use super::threat::{Threat, Trap};

const TRAP_CHANCE: f64 = 0.3;
const BLOCKING_CHANCE: f64 = 0.3;
/// A roll further than this share from the rating that is wanted gets a modifier.
const TOLERANCE: f64 = 0.2;
const MOST_MODIFIERS: usize = 2;

const STRENGTHENING: [Modifier; 3] = [
    Modifier { name: "hardy", health: 1.6, offence: 1.0 },
    Modifier { name: "fierce", health: 1.0, offence: 1.5 },
    Modifier { name: "elite", health: 1.3, offence: 1.3 },
];
const WEAKENING: [Modifier; 3] = [
    Modifier { name: "frail", health: 0.6, offence: 1.0 },
    Modifier { name: "dull", health: 1.0, offence: 0.65 },
    Modifier { name: "decayed", health: 0.75, offence: 0.75 },
];

pub struct Room {
    pub threat: Threat,
    pub rating: u32,
    pub modifiers: Vec<&'static str>,
    /// Which of the party's stats the threat tests.
    pub stat: usize,
    /// It stands in the way to the stairs, so nobody can skip it.
    pub blocking: bool,
}

pub struct Generator {
    pub threats: usize,
    pub use_modifiers: bool,
    pub rolls: Rng,
    pub modifier_rolls: Rng,
}

impl Generator {
    /// Aims each threat at the rating that would bring the floor's mean back to `target`.
    pub fn floor(&mut self, target: f64) -> Vec<Room> {
        let mut budget = target * self.threats as f64;
        let rooms = (1..=self.threats).rev().map(|left| {
            // Unlimited, the last room would pay for all the luck before it.
            let wanted = (budget / left as f64).clamp(0.5 * target, 1.5 * target);
            let room = self.room(wanted);
            budget -= f64::from(room.rating);
            room
        });
        rooms.collect()
    }

    fn room(&mut self, wanted: f64) -> Room {
        let mut threat = roll_threat(wanted, &mut self.rolls);
        let mut modifiers = Vec::new();
        for _ in 0..MOST_MODIFIERS {
            let pick = self.modifier_rolls.below(STRENGTHENING.len());
            let miss = f64::from(threat.rating()) / wanted - 1.0;
            if self.use_modifiers && miss.abs() > TOLERANCE {
                let modifier = if miss < 0.0 { &STRENGTHENING[pick] } else { &WEAKENING[pick] };
                threat = modifier.applied_to(threat);
                modifiers.push(modifier.name);
            }
        }
        Room {
            threat,
            rating: threat.rating(),
            modifiers,
            stat: self.rolls.below(STATS.len()),
            blocking: self.rolls.chance(BLOCKING_CHANCE),
        }
    }
}

struct Modifier {
    name: &'static str,
    health: f64,
    /// Scales attack, complexity and accuracy.
    offence: f64,
}

impl Modifier {
    fn applied_to(&self, threat: Threat) -> Threat {
        let scaled = |value: u32, by: f64| whole(f64::from(value) * by);
        let aimed = |trap: Trap| Trap { accuracy: scaled(trap.accuracy, self.offence), ..trap };
        Threat {
            health: scaled(threat.health, self.health),
            attack: scaled(threat.attack, self.offence),
            trap: threat.trap.map(aimed),
        }
    }
}

/// Rolls stats on the scale of `wanted`, blind to the rating that they will add up to.
///
/// Monsters and traps take the same draws, so that paired runs meet the same kinds of room.
fn roll_threat(wanted: f64, rng: &mut Rng) -> Threat {
    let size = wanted * rng.between(0.5, 1.5);
    let trap =
        Trap { accuracy: whole(size * rng.between(0.4, 1.1)), rearm_s: 6 + rng.below(10) as u32 };
    Threat {
        health: whole(size * rng.between(1.5, 4.0)),
        attack: whole(size * rng.between(0.2, 0.65)),
        trap: rng.chance(TRAP_CHANCE).then_some(trap),
    }
}

fn whole(value: f64) -> u32 {
    (value.round() as u32).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rooms(use_modifiers: bool) -> impl Iterator<Item = Room> {
        let (rolls, modifier_rolls) = (Rng::new(1, "threats"), Rng::new(1, "modifiers"));
        let mut generator = Generator { threats: 1, use_modifiers, rolls, modifier_rolls };
        (0..2000).map(move |_| generator.room(100.0))
    }

    #[test]
    fn only_rolls_that_are_too_weak_or_strong_get_a_modifier_and_of_the_right_kind() {
        let among = |pool: &[Modifier], name: &str| pool.iter().any(|known| known.name == name);
        for (plain, modified) in rooms(false).zip(rooms(true)) {
            assert!(plain.modifiers.is_empty());
            match plain.rating {
                ..80 => assert!(among(&STRENGTHENING, modified.modifiers[0])),
                80..=120 => assert_eq!(modified.threat, plain.threat),
                121.. => assert!(among(&WEAKENING, modified.modifiers[0])),
            }
        }
    }

    #[test]
    fn modifiers_bring_ratings_closer_to_what_was_wanted() {
        let miss = |on| rooms(on).map(|room| room.rating.abs_diff(100)).sum::<u32>();
        assert!(2 * miss(true) < miss(false), "{} against {}", miss(true), miss(false));
    }
}
