//! A roguelite dungeon with threat ratings and dynamic difficulty.
//!
//! The ratings and the yardstick are a devlog's. The game around them is a stand-in.

mod descent;
mod floor;
mod party;
mod rules;
mod threat;

use sweepgate_core::{Description, Error, Knob, Knobs, Metric, Model, Run};

use party::PartyProfile;
use rules::DungeonRules;

pub struct Dungeon;

pub struct DungeonSetup {
    profile: PartyProfile,
    rules: DungeonRules,
    first_target: f64,
    threats: usize,
    modifiers: bool,
}

impl Model for Dungeon {
    type Setup = DungeonSetup;

    fn describe(&self) -> Description {
        let number =
            |name, default, min, max, unit| Knob::number(name, default).bounds(min, max).unit(unit);
        Description::new("dungeon")
            .help("A roguelite dungeon with threat ratings and dynamic difficulty")
            .knob(
                Knob::choice("profile", "median", &PartyProfile::NAMES)
                    .help("The player's skill; a speedrunner skips whatever would hurt"),
            )
            .knob(Knob::boolean("dynamic", true).help("Whether targets follow the party's results"))
            .knob(
                number("dynamic_gain", 0.5, 0.0, 4.0, "x")
                    .help("At 1, a floor without a hit doubles the target's next rise"),
            )
            .knob(
                number("yardstick", 0.5, 0.01, 10.0, "corruption")
                    .help("Expected from a threat rated at the party's own level"),
            )
            .knob(
                number("first_target", 16.0, 1.0, 1000.0, "rating")
                    .help("The mean rating wanted on floor 1; a party starts near level 20"),
            )
            .knob(
                number("target_rise", 2.5, 0.0, 100.0, "rating")
                    .help("Added to the target after a floor, before dynamic difficulty"),
            )
            .knob(
                number("uncleared_cost", 8.0, 0.0, 100.0, "corruption")
                    .help("Permanent corruption for leaving a whole floor uncleared"),
            )
            .knob(Knob::integer("threats", 12).bounds(1.0, 200.0).help("Threats on each floor"))
            .knob(
                Knob::boolean("modifiers", true)
                    .help("Whether rolls that are too weak or strong get modifiers"),
            )
            .metric(Metric::number("floors_cleared").help("Floors finished before the party fell"))
            .metric(Metric::number("corruption").help("All that was taken, cleansed or not"))
            .metric(Metric::number("permanent_corruption").help("The part paid on the stairs"))
            .metric(Metric::number("uncleared_share").help("Rating skipped over rating met"))
            .metric(Metric::number("minutes").unit("min").help("Time played"))
            .metric(
                Metric::number("target_miss")
                    .help("Gap from a floor's mean rating to its target, as a share; run's mean"),
            )
            .metric(Metric::number("worst_target_miss").help("The run's largest such gap"))
            .metric(Metric::number("final_target").unit("rating").help("The last floor's target"))
    }

    fn prepare(&self, knobs: &Knobs) -> Result<DungeonSetup, Error> {
        let dynamic = knobs.boolean("dynamic")?;
        Ok(DungeonSetup {
            profile: PartyProfile::named(knobs.text("profile")?),
            rules: DungeonRules {
                target_rise: knobs.number("target_rise")?,
                dynamic_gain: if dynamic { knobs.number("dynamic_gain")? } else { 0.0 },
                yardstick: knobs.number("yardstick")?,
                uncleared_cost: knobs.number("uncleared_cost")?,
            },
            first_target: knobs.number("first_target")?,
            threats: knobs.integer("threats")? as usize,
            modifiers: knobs.boolean("modifiers")?,
        })
    }

    fn play(&self, setup: &DungeonSetup, run: &mut Run) -> Result<(), Error> {
        descent::play(setup, run);
        Ok(())
    }
}
