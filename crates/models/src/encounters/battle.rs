//! One battle: a total worth, turned into groups of whole enemies.

use sweepgate_core::text::number;
use sweepgate_core::{Error, Rng, Run};

use super::curve::{DifficultyCurve, Tier};
use super::table::{EncounterTable, ValueRange};

/// No playable battle comes near this. It stops a slip in a file from running for hours.
const MOST_GROUPS: u32 = 10_000;

/// One kind of battle under one file's rules.
pub struct Battle {
    pub curve: DifficultyCurve,
    pub difficulty: ValueRange,
    pub multiplier: EncounterTable,
    /// Without it, the opening is a single group.
    pub amount_per_group: Option<EncounterTable>,
    pub reinforcements: Option<Reinforcements>,
    pub tier_mix: f64,
}

/// A rescue's timed groups.
pub struct Reinforcements {
    pub multiplier: EncounterTable,
    pub shares_by_time: EncounterTable,
    pub max_spawns: Option<EncounterTable>,
}

impl Battle {
    pub fn play(&self, run: &mut Run) -> Result<(), Error> {
        let difficulty = self.difficulty.roll(&mut run.rng("difficulty"));
        let curve_value = self.curve.roll_total_value(difficulty, &mut run.rng("total"));
        let tier = self.curve.tier(difficulty);
        run.trace(format_args!(
            "difficulty {difficulty:.1}: the curve gives a worth of {curve_value:.4}, and one enemy \
             of tier {} is worth {}",
            tier.number, tier.single_value
        ));
        let mut spawner = SpawnTimer {
            tier,
            neighbours: self.curve.neighbouring_tiers(difficulty),
            tier_mix: self.tier_mix,
            rounding: run.rng("rounding"),
            group_sizes: run.rng("groups"),
            mixing: run.rng("tiers"),
            tally: BattleTotals::default(),
        };

        let mut scaling = run.rng("multipliers");
        let opening = curve_value * self.multiplier.at(difficulty).roll(&mut scaling);
        let group_size = self.amount_per_group.as_ref().map(|table| table.at(difficulty));
        spawner.spawn(0.0, opening, group_size, run)?;

        if let Some(later) = &self.reinforcements {
            let total = curve_value * later.multiplier.at(difficulty).roll(&mut scaling);
            let limit = (later.max_spawns.as_ref())
                .map_or(usize::MAX, |table| table.at(difficulty).roll(&mut scaling) as usize);
            for row in later.shares_by_time.rows().iter().take(limit) {
                spawner.spawn(row.milestone, total * row.value.roll(&mut scaling), None, run)?;
            }
        }

        let tally = spawner.tally;
        run.record("total_value", tally.total_value);
        run.record("spawned_value", tally.spawned_value);
        run.record("enemies", tally.enemies);
        run.record("groups", tally.groups);
        run.record("tier", tier.number);
        run.record("battle_difficulty", difficulty);
        Ok(())
    }
}

#[derive(Default)]
struct BattleTotals {
    total_value: f64,
    spawned_value: f64,
    enemies: f64,
    groups: u32,
}

struct SpawnTimer {
    tier: Tier,
    neighbours: Vec<Tier>,
    tier_mix: f64,
    rounding: Rng,
    group_sizes: Rng,
    mixing: Rng,
    tally: BattleTotals,
}

impl SpawnTimer {
    /// Spawns group after group until `value` is reached, the last one cut to fit.
    fn spawn(
        &mut self,
        time: f64,
        value: f64,
        group_size: Option<ValueRange>,
        run: &mut Run,
    ) -> Result<(), Error> {
        self.tally.total_value += value;
        run.trace(format_args!("time {time}: a worth of {value:.4} is due"));
        let mut left = whole_enemies(value / self.tier.single_value, &mut self.rounding);
        while left > 0.0 {
            if self.tally.groups == MOST_GROUPS {
                return Err(Error::new(format!(
                    "a worth of {} takes over {MOST_GROUPS} groups; check `totalcount`, \
                     `singlevalue` and the multipliers",
                    number(self.tally.total_value)
                )));
            }
            let rng = &mut self.group_sizes;
            let size = group_size.map_or(left, |size| whole_enemies(size.roll(rng), rng).min(left));
            self.add_group(size, run);
            left -= size;
        }
        Ok(())
    }

    /// Adds a group worth `size` enemies of the battle's own tier.
    fn add_group(&mut self, size: f64, run: &mut Run) {
        let worth = size * self.tier.single_value;
        let mixed = self.mixing.chance(self.tier_mix);
        let neighbour = self.neighbours.get(self.mixing.below(self.neighbours.len()));
        let swapped = neighbour.filter(|_| mixed).and_then(|&tier| {
            let exact = worth / tier.single_value;
            let enemies = exact.round();
            (enemies >= 1.0 && (exact - enemies).abs() < 1e-9).then_some((tier, enemies))
        });
        let (tier, enemies) = swapped.unwrap_or((self.tier, size));
        self.tally.spawned_value += enemies * tier.single_value;
        self.tally.enemies += enemies;
        self.tally.groups += 1;
        run.trace(format_args!("  a group of {enemies}, tier {}", tier.number));
    }
}

/// Rounds up with a chance equal to the fraction, which keeps the mean, but never down to nobody.
fn whole_enemies(exact: f64, rng: &mut Rng) -> f64 {
    let rounded = exact.floor() + f64::from(rng.chance(exact.fract()));
    if exact > 0.0 { rounded.max(1.0) } else { 0.0 }
}
