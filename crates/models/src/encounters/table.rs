//! Values by milestone, the one shape that every setting in the file has.

use sweepgate_core::Rng;

/// A range such as `2-3`. A plain number has equal ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueRange {
    pub low: f64,
    pub high: f64,
}

impl ValueRange {
    pub fn exactly(value: f64) -> Self {
        Self { low: value, high: value }
    }

    /// Whole ends give a whole number, both ends included. Always takes one draw.
    pub fn roll(self, rng: &mut Rng) -> f64 {
        if self.low.fract() == 0.0 && self.high.fract() == 0.0 {
            self.low + rng.below((self.high - self.low) as usize + 1) as f64
        } else {
            rng.between(self.low, self.high)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EncounterRow {
    pub milestone: f64,
    pub value: ValueRange,
}

/// At least one row, in ascending order of milestone.
#[derive(Clone, Debug, PartialEq)]
pub struct EncounterTable(Vec<EncounterRow>);

impl EncounterTable {
    /// `rows` must ascend. Returns `None` if there are none.
    pub fn new(rows: Vec<EncounterRow>) -> Option<Self> {
        (!rows.is_empty()).then_some(Self(rows))
    }

    pub fn constant(value: f64) -> Self {
        Self(vec![EncounterRow { milestone: 0.0, value: ValueRange::exactly(value) }])
    }

    pub fn rows(&self) -> &[EncounterRow] {
        &self.0
    }

    /// The last row at or under `position`. The first row also covers all that is under it.
    pub fn index_at(&self, position: f64) -> usize {
        self.0.partition_point(|row| row.milestone <= position).saturating_sub(1)
    }

    pub fn at(&self, position: f64) -> ValueRange {
        self.0[self.index_at(position)].value
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn rolls(low: f64, high: f64) -> impl Iterator<Item = f64> {
        let mut rng = Rng::new(1, "rolls");
        (0..200).map(move |_| ValueRange { low, high }.roll(&mut rng))
    }

    #[test]
    fn a_whole_range_rolls_each_whole_number_in_it() {
        let seen: BTreeSet<_> = rolls(4.0, 7.0).map(|roll| roll.to_string()).collect();
        assert_eq!(Vec::from_iter(seen), ["4", "5", "6", "7"]);
    }

    #[test]
    fn a_fractional_range_rolls_between_its_ends() {
        assert!(rolls(0.5, 1.0).all(|roll| 0.5 < roll && roll < 1.0));
    }

    #[test]
    fn a_row_holds_from_its_milestone_and_the_first_also_before() {
        let row = |milestone, value| EncounterRow { milestone, value: ValueRange::exactly(value) };
        let table = EncounterTable(vec![row(10.0, 1.0), row(20.0, 2.0)]);
        assert_eq!([0.0, 19.9, 20.0, 1e9].map(|at| table.at(at).low), [1.0, 1.0, 2.0, 2.0]);
    }
}
