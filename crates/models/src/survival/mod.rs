//! An arena survival game with two difficulty modes, played by a bot at 60 ticks a second.
//!
//! `arena` holds the tick loop and `tuning` every physical constant. The arithmetic is `f32`
//! addition, multiplication, division and square root, which IEEE 754 fixes to the bit, and `libm`
//! for the rest, so a run is the same on any CPU.

mod arena;
mod bodies;
mod bot;
mod enemies;
mod geometry;
mod settings;
mod ship;
mod shots;
mod spawner;
#[cfg(test)]
mod tests;
mod trace;
mod tuning;
mod waves;

use sweepgate_core::{Description, Error, Knobs, Metric, Model, Run};

pub(crate) use arena::{RunResult, play};
pub(crate) use settings::{Settings, declare_knobs};
pub(crate) use ship::Perks;

pub struct Survival;

impl Model for Survival {
    type Setup = Settings;

    fn describe(&self) -> Description {
        let game = Description::new("survival")
            .help("An arena survival game with two difficulty modes, played by a bot");
        declare_knobs(game, 360.0)
            .metric(
                Metric::number("survival_s")
                    .unit("s")
                    .cap_knob("cap_s")
                    .help("Time until the ship is destroyed"),
            )
            .metric(
                Metric::boolean("boss_seen")
                    .driven_by("survival_s")
                    .help("The ship was alive when the first boss entered"),
            )
            .metric(Metric::number("level").help("The ship's level at the end, from 1"))
            .metric(
                Metric::label("death_cause")
                    .help("The last hit: swarmer, shooter, charger or boss; none at the cap"),
            )
            .metric(Metric::number("kills").help("Enemies destroyed"))
            .metric(Metric::number("gold").help("Gold earned"))
    }

    fn prepare(&self, knobs: &Knobs) -> Result<Settings, Error> {
        Settings::read(knobs)
    }

    fn play(&self, settings: &Settings, run: &mut Run) -> Result<(), Error> {
        let outcome = play(settings, &Perks::NONE, run.seed(), &mut |line| run.trace(line));
        run.record("survival_s", outcome.seconds);
        run.record("boss_seen", outcome.boss_seen);
        run.record("level", outcome.level);
        run.record("death_cause", outcome.killer.map_or("none", enemies::EnemyKind::name));
        run.record("kills", outcome.kills);
        run.record("gold", outcome.gold);
        Ok(())
    }
}
