//! What a floor costs, and how far the next floor's target rises.

/// The party falls when it holds this much corruption.
pub const CORRUPTION_LIMIT: f64 = 30.0;
/// Even a cleared floor costs this much for good, so every run ends within 30 floors.
const FLOOR_COST: f64 = 1.0;
/// A party within this share of the expected corruption is neither well under nor well over.
const DEAD_BAND: f64 = 0.25;

pub struct DungeonRules {
    pub target_rise: f64,
    /// Zero with dynamic difficulty off.
    pub dynamic_gain: f64,
    pub yardstick: f64,
    pub uncleared_cost: f64,
}

impl DungeonRules {
    /// The permanent corruption for leaving a floor with this share of its rating uncleared.
    pub fn floor_cost(&self, uncleared_share: f64) -> f64 {
        FLOOR_COST + self.uncleared_cost * uncleared_share
    }

    /// The corruption from hits that a party of `level` should take on a floor.
    pub fn expected_corruption(&self, total_rating: f64, level: f64) -> f64 {
        self.yardstick * total_rating / level
    }

    /// How far the target rises after a floor. It never falls.
    pub fn rise(&self, taken: f64, expected: f64) -> f64 {
        let ease = (1.0 - taken / expected).max(-1.0);
        let adjustment = if ease.abs() > DEAD_BAND { self.dynamic_gain * ease } else { 0.0 };
        self.target_rise * (1.0 + adjustment).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULES: DungeonRules =
        DungeonRules { target_rise: 2.0, dynamic_gain: 1.0, yardstick: 0.5, uncleared_cost: 8.0 };

    #[test]
    fn a_threat_at_the_partys_level_is_expected_to_cost_the_yardstick() {
        assert_eq!(RULES.expected_corruption(25.0, 25.0), 0.5);
        assert_eq!(RULES.expected_corruption(300.0, 25.0), 6.0);
    }

    #[test]
    fn the_target_rises_more_well_under_the_expected_total_and_less_well_over() {
        let rises = [0.0, 3.0, 5.0, 7.0, 9.0, 60.0].map(|taken| RULES.rise(taken, 6.0));
        assert_eq!(rises, [4.0, 3.0, 2.0, 2.0, 1.0, 0.0]);
    }

    #[test]
    fn a_floor_costs_more_the_more_is_left_uncleared() {
        assert_eq!([0.0, 0.25, 1.0].map(|share| RULES.floor_cost(share)), [1.0, 3.0, 9.0]);
    }
}
