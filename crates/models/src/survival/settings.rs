//! The knobs, and what they come to in one mode.

use sweepgate_core::{Description, Error, Knob, Knobs};

use super::tuning::{MEDIAN, Profile, STRONG, WEAK};

/// One setting of the knobs.
#[derive(Clone, Debug)]
pub struct Settings {
    pub(super) easing: Easing,
    pub(super) profile: Profile,
    pub(super) gold_mult: f64,
    pub(super) cap_s: f64,
}

/// How a mode departs from Hard. The fields are the knobs of the same names.
#[derive(Clone, Copy, Debug)]
pub struct Easing {
    pub biomass_start_frac: f32,
    pub biomass_ramp_s: f32,
    pub shot_dmg_mult: f32,
    pub charger_dmg_mult: f32,
    pub charger_telegraph_mult: f32,
    pub hit_grace_mult: f32,
    pub xp_mult: f32,
    pub xp_boost_levels: u32,
    pub boss_hp_mult: f32,
    pub boss_dmg_mult: f32,
    pub max_hp_mult: f32,
}

/// Adds the game's knobs to `game`. Only the default cap differs between the models that use them.
pub fn declare_knobs(game: Description, cap_s: f64) -> Description {
    let multiplier = |name, default, help| Knob::number(name, default).bounds(0.1, 10.0).help(help);
    let knobs = [
        Knob::choice("difficulty", "normal", &["normal", "hard"])
            .help("Hard is the game with none of Normal's knobs applied"),
        Knob::choice("profile", "median", &["weak", "median", "strong"])
            .help("The bot's reaction time, awareness, aim and choice of upgrades"),
        Knob::number("cap_s", cap_s)
            .bounds(1.0, 3600.0)
            .unit("s")
            .help("A ship that lasts this long is stopped"),
        Knob::number("biomass_start_frac", 0.15)
            .bounds(0.1, 1.0)
            .help("Normal: the opening share of Hard's fill target"),
        Knob::number("biomass_ramp_s", 600.0)
            .bounds(0.0, 3600.0)
            .unit("s")
            .help("Normal: time for that share to rise to the full target"),
        multiplier("shot_dmg_mult", 0.5, "Normal: scales the damage of shooters' shots"),
        multiplier("charger_dmg_mult", 0.5, "Normal: scales the damage of chargers"),
        multiplier("charger_telegraph_mult", 2.0, "Normal: scales the warning before a dash"),
        multiplier("hit_grace_mult", 2.0, "Normal: scales the safe time after a hit"),
        multiplier("xp_mult", 1.5, "Normal: scales XP below level xp_boost_levels"),
        Knob::integer("xp_boost_levels", 8)
            .bounds(0.0, 100.0)
            .help("Normal: the level at which xp_mult stops"),
        multiplier("boss_hp_mult", 0.75, "Normal: scales the boss's health"),
        multiplier("boss_dmg_mult", 0.75, "Normal: scales the boss's damage"),
        multiplier("max_hp_mult", 1.25, "Normal: scales the ship's maximum health"),
        multiplier("gold_mult_normal", 1.0, "Normal: scales gold"),
        multiplier("gold_mult_hard", 1.0, "Hard: scales gold"),
    ];
    knobs.into_iter().fold(game, Description::knob)
}

impl Settings {
    /// On Hard no knob of Normal is even read, so none can leak into it.
    pub(crate) fn read(knobs: &Knobs) -> Result<Self, Error> {
        let (easing, gold_knob) = match knobs.text("difficulty")? {
            "hard" => (Easing::NONE, "gold_mult_hard"),
            _ => (Easing::read(knobs)?, "gold_mult_normal"),
        };
        let profile = match knobs.text("profile")? {
            "weak" => WEAK,
            "strong" => STRONG,
            _ => MEDIAN,
        };
        let (gold_mult, cap_s) = (knobs.number(gold_knob)?, knobs.number("cap_s")?);
        Ok(Self { easing, profile, gold_mult, cap_s })
    }
}

impl Easing {
    /// Hard.
    pub const NONE: Self = Self {
        biomass_start_frac: 1.0,
        biomass_ramp_s: 0.0,
        shot_dmg_mult: 1.0,
        charger_dmg_mult: 1.0,
        charger_telegraph_mult: 1.0,
        hit_grace_mult: 1.0,
        xp_mult: 1.0,
        xp_boost_levels: 0,
        boss_hp_mult: 1.0,
        boss_dmg_mult: 1.0,
        max_hp_mult: 1.0,
    };

    /// The share of Hard's fill target that applies `seconds` into a run.
    pub fn fill_share(&self, seconds: f32) -> f32 {
        if seconds >= self.biomass_ramp_s {
            return 1.0;
        }
        self.biomass_start_frac + (1.0 - self.biomass_start_frac) * seconds / self.biomass_ramp_s
    }

    fn read(knobs: &Knobs) -> Result<Self, Error> {
        let number = |name| knobs.number(name).map(|value| value as f32);
        Ok(Self {
            biomass_start_frac: number("biomass_start_frac")?,
            biomass_ramp_s: number("biomass_ramp_s")?,
            shot_dmg_mult: number("shot_dmg_mult")?,
            charger_dmg_mult: number("charger_dmg_mult")?,
            charger_telegraph_mult: number("charger_telegraph_mult")?,
            hit_grace_mult: number("hit_grace_mult")?,
            xp_mult: number("xp_mult")?,
            xp_boost_levels: knobs.integer("xp_boost_levels")? as u32,
            boss_hp_mult: number("boss_hp_mult")?,
            boss_dmg_mult: number("boss_dmg_mult")?,
            max_hp_mult: number("max_hp_mult")?,
        })
    }
}
