//! The party, whose stats are uneven, grow and tire, and the player who leads it.

use sweepgate_core::Rng;

pub const STATS: [&str; 3] = ["might", "wits", "agility"];

const STARTING_STAT: f64 = 20.0;
const UNEVENNESS: f64 = 0.25;
const GROWTH_PER_THREAT: f64 = 0.4;
const FATIGUE_PER_ROUND: f64 = 0.015;
const MOST_FATIGUE: f64 = 0.4;

pub struct Party {
    stats: [f64; 3],
    /// The share of each stat that is lost until the next rest.
    fatigue: [f64; 3],
}

impl Party {
    pub fn roll(rng: &mut Rng) -> Self {
        let stats = STATS.map(|_| STARTING_STAT * rng.between(1.0 - UNEVENNESS, 1.0 + UNEVENNESS));
        Self { stats, fatigue: [0.0; 3] }
    }

    /// The mean of the rested stats, on the scale of ratings.
    pub fn level(&self) -> f64 {
        self.stats.iter().sum::<f64>() / STATS.len() as f64
    }

    /// What is left of a stat after fatigue, in the hands of a player of the given skill.
    pub fn working_stat(&self, stat: usize, skill: f64) -> u32 {
        ((self.stats[stat] * (1.0 - self.fatigue[stat]) * skill).round() as u32).max(1)
    }

    /// Beating a threat trains the stat that it tested, and tires it.
    pub fn exercise(&mut self, stat: usize, rounds: u32) {
        self.stats[stat] += GROWTH_PER_THREAT;
        let fatigue = self.fatigue[stat] + FATIGUE_PER_ROUND * f64::from(rounds);
        self.fatigue[stat] = fatigue.min(MOST_FATIGUE);
    }

    pub fn rest(&mut self) {
        self.fatigue = [0.0; 3];
    }
}

pub struct PartyProfile {
    /// Multiplies the party's stats.
    pub skill: f64,
    /// The player skips a threat that looks like costing more hits than this.
    pub hits_accepted: u32,
}

impl PartyProfile {
    pub const NAMES: [&str; 4] = ["weak", "median", "strong", "speedrunner"];

    /// The speedrunner has the median player's skill, so that the two differ in skipping alone.
    pub fn named(name: &str) -> Self {
        match name {
            "weak" => Self { skill: 0.85, hits_accepted: 3 },
            "strong" => Self { skill: 1.2, hits_accepted: 3 },
            "speedrunner" => Self { skill: 1.0, hits_accepted: 0 },
            _ => Self { skill: 1.0, hits_accepted: 3 },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stat_in_use_tires_and_is_stronger_after_a_rest() {
        let mut party = Party { stats: [20.0; 3], fatigue: [0.0; 3] };
        let working = |party: &Party| [0, 1, 2].map(|stat| party.working_stat(stat, 1.0));
        (0..5).for_each(|_| party.exercise(1, 4));
        assert_eq!(working(&party), [20, 15, 20]);
        party.rest();
        assert_eq!(working(&party), [20, 22, 20]);
    }
}
