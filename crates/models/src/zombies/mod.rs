//! Levelled zombies: a stepped table against trend lines, after the Zombie Walkers mod.
//!
//! The zombies' stats are the published ones. The character and the fight are stand-ins.

mod character;
mod looks;
mod stats;

use sweepgate_core::{Description, Error, Knob, Knobs, Metric, Model, Rng, Run};

use character::Character;
use looks::Appearance;
use stats::{SURVIVAL_MULT, Stats};

/// A zombie starts up to this many turns away, which is that many free shots.
const FARTHEST_SPAWN_TURNS: usize = 8;
const ZOMBIE_HIT_CHANCE: f64 = 0.4;

pub struct Zombies;

pub struct ZombiesSetup {
    level: f64,
    zombie: Stats,
    /// Multiplies a zombie's damage after armour has had its effect.
    difficulty_mult: f64,
    spawns: i64,
    fog_expansion: bool,
}

impl Model for Zombies {
    type Setup = ZombiesSetup;

    fn describe(&self) -> Description {
        Description::new("zombies")
            .help("Levelled zombies: a stepped table against trend lines")
            .knob(
                Knob::choice("scaling", "linear", &["stepped", "linear"])
                    .help("Zombie stats from the old table, or from the new lines"),
            )
            .knob(Knob::integer("level", 1).bounds(1.0, 300.0).help("The character's level"))
            .knob(
                Knob::choice("difficulty", "survival", &["normal", "very_hard", "survival"])
                    .help("Multiplies zombie damage by 1, 2 or 4"),
            )
            .knob(
                Knob::number("survival_damage_mult", 2.0)
                    .bounds(0.25, 8.0)
                    .unit("x")
                    .help("The multiplier that zombies really get on survival; 4 is no adjustment"),
            )
            .knob(
                Knob::integer("spawns", 10)
                    .bounds(1.0, 1000.0)
                    .unit("zombies")
                    .help("How many come, one after another"),
            )
            .knob(
                Knob::boolean("fog_expansion", true)
                    .help("Whether fog zombies replace marine creatures; changes looks only"),
            )
            .metric(Metric::boolean("one_shot").help("Died to one hit, from full health"))
            .metric(Metric::boolean("died").help("Fell before the last zombie did"))
            .metric(Metric::number("hits_to_kill").help("Hits that a zombie takes to kill"))
            .metric(Metric::number("hits_to_die").help("Hits that kill the character from full"))
            .metric(Metric::number("kills").help("Zombies killed"))
            .metric(Metric::number("xp").help("Experience from all kills"))
            .metric(Metric::number("zombie_damage").help("A zombie's hit, before armour"))
            .metric(Metric::number("zombie_health").help("A zombie's health"))
            .metric(Metric::label("look").help("The first zombie's look, one of 30"))
    }

    fn prepare(&self, knobs: &Knobs) -> Result<ZombiesSetup, Error> {
        let level = knobs.number("level")?;
        let mut zombie = match knobs.text("scaling")? {
            "stepped" => Stats::stepped(level),
            _ => Stats::linear(level),
        };
        let difficulty_mult = match knobs.text("difficulty")? {
            "normal" => 1.0,
            "very_hard" => 2.0,
            _ => {
                // A mod cannot change the game's multiplier, so it divides the damage first.
                zombie.damage /= SURVIVAL_MULT / knobs.number("survival_damage_mult")?;
                SURVIVAL_MULT
            }
        };
        Ok(ZombiesSetup {
            level,
            zombie,
            difficulty_mult,
            spawns: knobs.integer("spawns")?,
            fog_expansion: knobs.boolean("fog_expansion")?,
        })
    }

    fn play(&self, setup: &ZombiesSetup, run: &mut Run) -> Result<(), Error> {
        let character = Character::roll(setup.level, &mut run.rng("build"));
        let zombie = &setup.zombie;
        let wound = character.wound_from(zombie) * setup.difficulty_mult;
        let matchup = Matchup {
            accuracy: character.accuracy,
            hits_to_kill: (zombie.health / character.damage_to(zombie)).ceil() as u32,
            hits_to_die: (character.health / wound).ceil() as u32,
        };
        run.trace(format_args!("{character}"));
        run.trace(format_args!(
            "a zombie has {:.0} health, falls to {} hits, and wounds for {wound:.1}",
            zombie.health, matchup.hits_to_kill
        ));

        let (mut spawns, mut looks) = (run.rng("spawns"), run.rng("looks"));
        let mut fights = run.rng("fights");
        let (mut kills, mut died) = (0, false);
        while kills < setup.spawns && !died {
            let look = Appearance::roll(setup.fog_expansion, &mut looks);
            if kills == 0 {
                run.record("look", look.to_string());
            }
            let distance = 1 + spawns.below(FARTHEST_SPAWN_TURNS);
            // A stream for each fight, so that a longer one leaves the next one's draws alone.
            let wounds = matchup.fight(distance, &mut Rng::new(fights.next_u64(), "fight"));
            died = wounds == matchup.hits_to_die;
            kills += i64::from(!died);
            let ending = if died { "kills the character" } else { "dies" };
            run.trace(format_args!(
                "{look}, from distance {distance}, lands {wounds} and {ending}"
            ));
        }

        run.record("one_shot", died && matchup.hits_to_die == 1);
        run.record("died", died);
        run.record("hits_to_kill", matchup.hits_to_kill);
        run.record("hits_to_die", matchup.hits_to_die);
        run.record("kills", kills);
        run.record("xp", kills as f64 * zombie.xp);
        run.record("zombie_damage", zombie.damage * setup.difficulty_mult);
        run.record("zombie_health", zombie.health);
        Ok(())
    }
}

/// One character against one kind of zombie.
struct Matchup {
    accuracy: f64,
    hits_to_kill: u32,
    hits_to_die: u32,
}

impl Matchup {
    /// Fights from full health until one side falls, and returns the hits that the zombie landed.
    fn fight(&self, distance: usize, rng: &mut Rng) -> u32 {
        let (mut hits, mut wounds, mut turn) = (0, 0, 0);
        while hits < self.hits_to_kill && wounds < self.hits_to_die {
            turn += 1;
            hits += u32::from(rng.chance(self.accuracy));
            let swing_lands = rng.chance(ZOMBIE_HIT_CHANCE);
            wounds += u32::from(swing_lands && turn >= distance && hits < self.hits_to_kill);
        }
        wounds
    }
}
