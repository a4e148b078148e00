//! Enemy generation from a Difficulty.txt, as the modding wiki of Judgment: Apocalypse Survival
//! Simulation describes it. A run generates one battle; nobody fights it.

mod battle;
mod curve;
mod file;
mod keys;
mod table;

use sweepgate_core::{Description, Error, Knob, Knobs, Metric, Model, Run};

use battle::{Battle, Reinforcements};
use curve::{DifficultyCurve, difficulty_after};
use file::DifficultyFile;
use table::{EncounterTable, ValueRange};

const EXAMPLE: &str = include_str!("Difficulty.txt");
const BATTLES: [&str; 5] = ["scavenge", "encounter", "defense", "random_event", "rescue"];
const MINUTES_PER_DAY: f64 = 1440.0;

pub struct Encounters;

impl Model for Encounters {
    type Setup = Battle;

    fn describe(&self) -> Description {
        let up_to = |max, name, default| Knob::number(name, default).bounds(0.0, max);
        Description::new("encounters")
            .help("Enemy generation from a Difficulty.txt")
            .knob(Knob::text("file", "").help("A Difficulty.txt; empty means the wiki's example"))
            .knob(Knob::text("mod_file", "").help("A file whose lines add to or replace `file`'s"))
            .knob(Knob::choice("battle", "scavenge", &BATTLES).help("The kind of battle"))
            .knob(
                Knob::number("difficulty", -1.0)
                    .bounds(-1.0, 1e6)
                    .help("The battle's difficulty; under 0, the place, day or survivors set it"),
            )
            .knob(
                up_to(1e5, "biome_difficulty", 20.0)
                    .help("Scavenge and encounter: the biome's difficulty next to the base"),
            )
            .knob(
                up_to(1e5, "distance", 20.0)
                    .help("Scavenge and encounter: the difficulty that distance from base adds"),
            )
            .knob(
                up_to(100.0, "location_mult", 1.0)
                    .unit("x")
                    .help("Scavenge: multiplies the difficulty; a military base is 1.5"),
            )
            .knob(up_to(1e4, "day", 4.0).unit("days").help("Defense and random event: game time"))
            .knob(
                up_to(100.0, "event_mult", 1.0)
                    .unit("x")
                    .help("Random event: multiplies the difficulty"),
            )
            .knob(Knob::integer("survivors", 4).bounds(0.0, 1e3).help("Rescue: the colony's size"))
            .knob(
                up_to(1.0, "tier_mix", 0.0)
                    .help("Chance that a group tries a neighbouring tier, at equal worth"),
            )
            .metric(Metric::number("total_value").help("The enemies' worth, before rounding"))
            .metric(Metric::number("spawned_value").help("The worth of those that came"))
            .metric(Metric::number("enemies").help("Enemies of all tiers"))
            .metric(Metric::number("groups").help("Groups that they came in"))
            .metric(Metric::number("tier").help("The tier at the battle's difficulty"))
            .metric(Metric::number("battle_difficulty").help("The difficulty that was used"))
    }

    fn prepare(&self, knobs: &Knobs) -> Result<Battle, Error> {
        let file = read_files(knobs)?;
        let multiplier = |key| file.table(key).unwrap_or_else(|| EncounterTable::constant(1.0));
        let kind = knobs.text("battle")?;
        Ok(Battle {
            curve: DifficultyCurve::read(&file)?,
            difficulty: difficulty(kind, knobs, &file)?,
            multiplier: multiplier(match kind {
                "scavenge" => keys::SCAVENGE_MULT,
                "encounter" => keys::ENCOUNTER_MULT,
                "defense" => keys::DEFENSE_MULT,
                "random_event" => keys::RANDOM_EVENT_MULT,
                _ => keys::RESCUE_START_MULT,
            }),
            amount_per_group: match kind {
                "encounter" => None,
                _ => Some(file.required_table(keys::AMOUNT_PER_GROUP)?),
            },
            reinforcements: match kind {
                "rescue" => Some(Reinforcements {
                    multiplier: multiplier(keys::RESCUE_DEFENSE_MULT),
                    shares_by_time: file.required_table(keys::ENEMY_SPAWN)?,
                    max_spawns: file.table(keys::MAX_SPAWNS),
                }),
                _ => None,
            },
            tier_mix: knobs.number("tier_mix")?,
        })
    }

    fn play(&self, battle: &Battle, run: &mut Run) -> Result<(), Error> {
        battle.play(run)
    }
}

fn read_files(knobs: &Knobs) -> Result<DifficultyFile, Error> {
    let read = |path| DifficultyFile::parse(path, &knobs.read_file(path)?);
    let mut file = match knobs.text("file")? {
        "" => DifficultyFile::parse("the wiki's example", EXAMPLE)?,
        path => read(path)?,
    };
    match knobs.text("mod_file")? {
        "" => {}
        path => file.apply_mod(read(path)?),
    }
    Ok(file)
}

fn difficulty(kind: &str, knobs: &Knobs, file: &DifficultyFile) -> Result<ValueRange, Error> {
    let given = knobs.number("difficulty")?;
    let base = match kind {
        _ if given >= 0.0 => given,
        "scavenge" | "encounter" => knobs.number("biome_difficulty")? + knobs.number("distance")?,
        "defense" | "random_event" => {
            let minutes = knobs.number("day")? * MINUTES_PER_DAY;
            difficulty_after(minutes, &file.required_table(keys::DIVISORS)?)
        }
        _ => return Ok(file.required_table(keys::SURVIVOR_COUNT)?.at(knobs.number("survivors")?)),
    };
    Ok(ValueRange::exactly(match kind {
        "scavenge" => base * knobs.number("location_mult")?,
        "random_event" => base * knobs.number("event_mult")?,
        _ => base,
    }))
}
