//! A tower defence with flat armour, standing in for Briarlight Defense.
//!
//! The path is a line, measured in tiles from the gate to the tree. Between waves a fixed strategy
//! spends essence; each wave is then fought tick by tick.

mod battle;
mod catalogue;
mod combat;
mod enemy;
mod map;
mod strategy;
#[cfg(test)]
mod tests;
mod waves;

use sweepgate_core::{Description, Error, Knob, Knobs, Metric, Model, Run};

use battle::WaveBattle;
use combat::{ArmourRule, Combat, Reaction};
use map::Map;
use strategy::{Defence, Strategy};
use waves::{Pressure, WAVES, WaveSpawner};

const STARTING_LIVES: u32 = 10;
const STARTING_ESSENCE: f64 = 180.0;

const MAPS: [(&str, Map); 2] = [("woods", Map::Woods), ("glade", Map::Glade)];
const ARMOUR_RULES: [(&str, ArmourRule); 2] =
    [("flat", ArmourRule::Flat), ("percent", ArmourRule::Percent)];
const STRATEGIES: [(&str, &Strategy); 3] = [
    ("balanced", &strategy::BALANCED),
    ("lightning", &strategy::LIGHTNING),
    ("poison", &strategy::POISON),
];

pub struct Towers;

/// One setting of the knobs.
pub struct TowersSetup {
    map: Map,
    strategy: &'static Strategy,
    tower_damage: f64,
    armour_rule: ArmourRule,
    pressure: Pressure,
}

impl Model for Towers {
    type Setup = TowersSetup;

    fn describe(&self) -> Description {
        let game = Description::new("towers")
            .help("A tower defence whose flat armour hides a cliff")
            .knob(choice("map", &MAPS).help("The woods have a ford; the glade has no water"))
            .knob(choice("strategy", &STRATEGIES).help("The build order that spends the essence"))
            .knob(
                multiplier("tower_damage").help("Scales poison, and hits before they are rounded"),
            )
            .knob(
                choice("armour_rule", &ARMOUR_RULES)
                    .help("Whether a point of armour takes 1 damage or 5% off a hit"),
            )
            .knob(multiplier("enemy_count").help("Scales enemies a wave, in full from wave 8"))
            .knob(multiplier("enemy_health").help("Scales enemy health, in full from wave 8"))
            .knob(multiplier("essence").help("Scales what a kill pays, in full from wave 8"))
            .metric(
                Metric::number("waves_cleared")
                    .unit("waves")
                    .help("Waves survived, out of 30; dying on wave 6 gives 5"),
            )
            .metric(Metric::boolean("won").driven_by("waves_cleared").help("Cleared every wave"))
            .metric(Metric::number("lives").help("Lives left to the tree, out of 10"))
            .metric(Metric::number("essence_earned").help("Essence paid by kills"));
        Reaction::ALL.into_iter().fold(game, |game, reaction| {
            game.metric(Metric::number(reaction.metric()).help(reaction.help()))
        })
    }

    fn prepare(&self, knobs: &Knobs) -> Result<TowersSetup, Error> {
        Ok(TowersSetup {
            map: chosen(knobs, "map", &MAPS)?,
            strategy: chosen(knobs, "strategy", &STRATEGIES)?,
            tower_damage: knobs.number("tower_damage")?,
            armour_rule: chosen(knobs, "armour_rule", &ARMOUR_RULES)?,
            pressure: Pressure {
                count: knobs.number("enemy_count")?,
                health: knobs.number("enemy_health")?,
                essence: knobs.number("essence")?,
            },
        })
    }

    fn play(&self, setup: &TowersSetup, run: &mut Run) -> Result<(), Error> {
        let mut spawner = WaveSpawner::new(setup.pressure, run.rng("spawns"), run.rng("loot"));
        let mut combat = Combat::new(setup.armour_rule, run.rng("combat"));
        let mut defence = Defence::new(setup.strategy, STARTING_ESSENCE);
        let (mut lives, mut earned, mut cleared) = (STARTING_LIVES, 0.0, 0);

        for wave in 1..=WAVES {
            let bought = defence.spend();
            let arrivals = spawner.wave(wave);
            let enemies = arrivals.len();
            let battle = WaveBattle::new(setup.map, defence.guns(setup.tower_damage), arrivals);
            let outcome = battle.fight(&mut combat, lives);
            lives = lives.saturating_sub(outcome.lives_lost);
            earned += outcome.essence;
            defence.earn(outcome.essence);
            run.trace(format_args!(
                "wave {wave} ({bought}): killed {} of {enemies}, {} leaked; \
                 {lives} lives and {} essence left",
                outcome.kills,
                outcome.leaks,
                defence.essence().floor(),
            ));
            if lives == 0 {
                break;
            }
            cleared = wave;
        }

        run.record("waves_cleared", cleared);
        run.record("won", cleared == WAVES);
        run.record("lives", lives);
        run.record("essence_earned", earned.floor());
        for reaction in Reaction::ALL {
            run.record(reaction.metric(), combat.count(reaction));
        }
        Ok(())
    }
}

fn multiplier(name: &str) -> Knob {
    Knob::number(name, 1.0).bounds(0.1, 5.0).unit("x")
}

/// A knob whose default is the first of `options`.
fn choice<T>(name: &str, options: &[(&str, T)]) -> Knob {
    let labels: Vec<_> = options.iter().map(|(label, _)| *label).collect();
    Knob::choice(name, labels[0], &labels)
}

fn chosen<T: Copy>(knobs: &Knobs, name: &str, options: &[(&str, T)]) -> Result<T, Error> {
    let text = knobs.text(name)?;
    let option = options.iter().find(|(label, _)| *label == text);
    option.map(|(_, value)| *value).ok_or_else(|| Error::new(format!("no {name} `{text}`")))
}
