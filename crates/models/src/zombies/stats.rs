//! A zombie's stats at a level, under the two published schemes.

/// What the base game multiplies all damage by on survival.
pub const SURVIVAL_MULT: f64 = 4.0;

/// The base game's growth for creatures that level with the player.
const HEALTH_PER_LEVEL: f64 = 5.0;

/// The old table: each row's first level, and its stats.
const TABLE: [(f64, Stats); 8] = [
    (1.0, row(7.0, 10.0, 20.0, 30.0, 35.0)),
    (9.0, row(13.0, 15.0, 30.0, 45.0, 70.0)),
    (15.0, row(22.0, 30.0, 45.0, 60.0, 80.0)),
    (22.0, row(32.0, 40.0, 60.0, 70.0, 140.0)),
    (32.0, row(47.0, 50.0, 75.0, 80.0, 170.0)),
    (42.0, row(61.0, 60.0, 90.0, 95.0, 200.0)),
    (52.0, row(76.0, 70.0, 110.0, 105.0, 385.0)),
    (62.0, row(90.0, 85.0, 140.0, 120.0, 505.0)),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stats {
    pub xp: f64,
    pub damage_resist: f64,
    pub energy_resist: f64,
    pub damage: f64,
    pub health: f64,
}

impl Stats {
    /// The highest row at or under `level`. Only the last row's health keeps growing.
    pub fn stepped(level: f64) -> Self {
        let reached = TABLE.partition_point(|(first_level, _)| *first_level <= level);
        let (_, stats) = TABLE[reached.saturating_sub(1)];
        let (last_level, _) = TABLE[TABLE.len() - 1];
        Self { health: stats.health + HEALTH_PER_LEVEL * (level - last_level).max(0.0), ..stats }
    }

    /// Least-squares lines through the table, but for health, which follows the base game's growth
    /// from the first row and so leaves out the spikes in the last two.
    pub fn linear(level: f64) -> Self {
        Self {
            xp: 1.43246 * level + 1.06339,
            damage_resist: 1.23961 * level + 8.27646,
            energy_resist: 1.93288 * level + 13.9884,
            damage: 1.43290 * level + 33.1753,
            health: HEALTH_PER_LEVEL * level + 20.0,
        }
    }
}

const fn row(xp: f64, damage_resist: f64, energy_resist: f64, damage: f64, health: f64) -> Stats {
    Stats { xp, damage_resist, energy_resist, damage, health }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FITTED_AT: [f64; 8] = [3.0, 9.0, 15.0, 22.0, 32.0, 42.0, 52.0, 62.0];

    /// The least-squares slope and intercept of one column of the old table.
    fn least_squares(levels: &[f64], column: fn(Stats) -> f64) -> (f64, f64) {
        let mean = |of: &dyn Fn(f64) -> f64| {
            levels.iter().map(|&level| of(level)).sum::<f64>() / levels.len() as f64
        };
        let stat = |level| column(Stats::stepped(level));
        let centre = mean(&|level| level);
        let slope = mean(&|level| (level - centre) * stat(level))
            / mean(&|level| (level - centre) * (level - centre));
        (slope, mean(&stat) - slope * centre)
    }

    #[test]
    fn old_stats_change_only_where_a_row_starts() {
        let changes =
            |&level: &u8| Stats::stepped(level.into()) != Stats::stepped((level - 1).into());
        assert_eq!((2..=62).filter(changes).collect::<Vec<_>>(), [9, 15, 22, 32, 42, 52, 62]);
    }

    #[test]
    fn past_the_table_only_health_grows() {
        assert_eq!(Stats::stepped(70.0), Stats { health: 545.0, ..Stats::stepped(62.0) });
    }

    #[test]
    fn four_lines_are_the_least_squares_fit_of_the_table() {
        let columns: [fn(Stats) -> f64; 4] =
            [|s| s.xp, |s| s.damage_resist, |s| s.energy_resist, |s| s.damage];
        for column in columns {
            let (slope, intercept) = least_squares(&FITTED_AT, column);
            for level in [0.0, 62.0] {
                let miss = column(Stats::linear(level)) - (slope * level + intercept);
                assert!(miss.abs() < 1e-3, "{slope} L + {intercept} is off by {miss}");
            }
        }
    }

    #[test]
    fn health_is_anchored_at_level_3_and_is_not_the_fit() {
        assert_eq!(Stats::linear(3.0).health, Stats::stepped(3.0).health);
        let (slope, intercept) = least_squares(&FITTED_AT, |s| s.health);
        assert_eq!(format!("{slope:.3} {intercept:.3}"), "7.460 -22.876");
        let (slope, intercept) = least_squares(&FITTED_AT[..6], |s| s.health);
        assert_eq!(format!("{slope:.3} {intercept:.2}"), "4.324 27.19");
    }
}
