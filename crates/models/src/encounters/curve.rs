//! The difficulty curve: what a battle's enemies are worth, and which tiers supply them.

use sweepgate_core::{Error, Rng};

use super::file::DifficultyFile;
use super::keys;
use super::table::{EncounterRow, EncounterTable};

pub struct DifficultyCurve {
    tiers: EncounterTable,
    single_value: EncounterTable,
    total_count: EncounterTable,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tier {
    pub number: f64,
    /// What one enemy of the tier is worth.
    pub single_value: f64,
}

impl DifficultyCurve {
    pub fn read(file: &DifficultyFile) -> Result<Self, Error> {
        Ok(Self {
            tiers: file.required_table(keys::TIERS)?,
            single_value: file.required_table(keys::SINGLE_VALUE)?,
            total_count: file.required_table(keys::TOTAL_COUNT)?,
        })
    }

    /// Rolls the counts on either side of `difficulty` and interpolates between their worths.
    /// Outside the milestones, the nearest one holds.
    pub fn roll_total_value(&self, difficulty: f64, rng: &mut Rng) -> f64 {
        let (rows, index) = (self.total_count.rows(), self.total_count.index_at(difficulty));
        let mut worth =
            |row: &EncounterRow| row.value.roll(rng) * self.single_value.at(row.milestone).low;
        let (below, low) = (&rows[index], worth(&rows[index]));
        let Some(above) = rows.get(index + 1) else { return low };
        let along = (difficulty - below.milestone).max(0.0) / (above.milestone - below.milestone);
        low + (worth(above) - low) * along
    }

    pub fn tier(&self, difficulty: f64) -> Tier {
        Tier {
            number: self.tiers.at(difficulty).low,
            single_value: self.single_value.at(difficulty).low,
        }
    }

    /// The tiers before and after the one at `difficulty`, where the file has them.
    pub fn neighbouring_tiers(&self, difficulty: f64) -> Vec<Tier> {
        let (before, after) = self.tiers.rows().split_at(self.tiers.index_at(difficulty));
        let differs = |row: &&EncounterRow| row.value != self.tiers.at(difficulty);
        let rows = before.iter().rfind(differs).into_iter().chain(after.iter().find(differs));
        rows.map(|row| self.tier(row.milestone)).collect()
    }
}

/// The difficulty that game time has built up. Each divisor counts for the minutes from its own
/// milestone to the next, so a new divisor changes the pace and makes no jump.
pub fn difficulty_after(minutes: f64, divisors: &EncounterTable) -> f64 {
    let (mut difficulty, mut counted) = (0.0, 0.0);
    let rows = divisors.rows();
    for (index, row) in rows.iter().enumerate() {
        let until = rows.get(index + 1).map_or(minutes, |next| next.milestone.min(minutes));
        difficulty += (until - counted) / row.value.low;
        counted = until;
    }
    difficulty
}
