//! The game's physical constants, as on Hard. Lengths are in pixels, and speeds in pixels a second.
//!
//! They were fitted together to the published study, on seeds from 700,000. Changing one moves the
//! golden runs and the figures in `docs/games/survival.md`.

/// What all enemies of one kind share.
#[derive(Clone, Copy, Debug)]
pub struct Breed {
    pub biomass: f32,
    pub health: f32,
    /// Of a touch or a shot.
    pub damage: f32,
    pub radius: f32,
    pub speed: f32,
    /// The most sideways speed, as a share of `speed`.
    pub veer: f32,
    /// The distance from the ship that it tries to keep.
    pub standoff: f32,
    pub attack_range: f32,
    pub reload_s: f32,
    /// It aims at where the ship will be this much later.
    pub lead_s: f32,
    pub xp: f32,
    /// The mean drop.
    pub gold: f32,
}

/// A level of skill.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// The mean time between decisions, and the time that it takes to read a telegraph.
    pub reaction_s: f32,
    /// Threats further off than this are not seen.
    pub awareness: f32,
    /// The share of shots that hit.
    pub accuracy: f32,
    /// The chance of looking for the best upgrade on offer.
    pub judgement: f32,
}

// The arena, a disc, and its clock.
pub const ARENA_RADIUS: f32 = 585.0;
pub const WAVE_S: f32 = 180.0;
pub const LULL_S: f32 = 10.0;
/// Enemies steer and spawn once in this many ticks. They move and collide on every tick.
pub const PULSE_TICKS: u32 = 6;

// The spawner.
pub const FILL_OPENING: f32 = 21.5;
/// What the fill target gains over one wave.
pub const FILL_GROWTH: f32 = 137.0;
/// The share of that gain which goes with the square of time; the rest is linear.
pub const FILL_CURVE: f32 = 0.661;
pub const FILL_PER_WAVE: f32 = 460.0;
/// The time that it takes to fill an empty field.
pub const REFILL_S: f32 = 13.3;
pub const SPAWN_CLEARANCE: f32 = 350.0;
pub const SHOOTER_SHARE: f32 = 0.346;
pub const CHARGER_SHARE: f32 = 0.262;
pub const SIZE_PER_WAVE: f32 = 1.6;
pub const DAMAGE_PER_WAVE: f32 = 1.0;
pub const LEVEL_SCALING_FROM_S: f32 = 25.0;
pub const HEALTH_PER_LEVEL: f32 = 0.2;

// The enemies.
pub const SWARMER: Breed = Breed {
    biomass: 1.0,
    health: 19.7,
    damage: 7.43,
    radius: 10.0,
    speed: 183.0,
    veer: 0.608,
    standoff: -40.0,
    attack_range: 0.0,
    reload_s: 0.0,
    lead_s: 0.0,
    xp: 1.0,
    gold: 0.5,
};
pub const SHOOTER: Breed = Breed {
    biomass: 2.0,
    health: 17.7,
    damage: 16.4,
    radius: 14.0,
    speed: 90.9,
    veer: 0.5,
    standoff: 199.0,
    attack_range: 340.0,
    reload_s: 2.25,
    lead_s: 0.185,
    xp: 2.0,
    gold: 1.0,
};
pub const CHARGER: Breed = Breed {
    biomass: 3.0,
    health: 35.3,
    damage: 34.4,
    radius: 33.0,
    speed: 67.4,
    veer: 0.4,
    standoff: 159.0,
    attack_range: 250.0,
    reload_s: 1.05,
    lead_s: 0.141,
    xp: 3.0,
    gold: 1.5,
};
pub const BOSS: Breed = Breed {
    biomass: 40.0,
    health: 2700.0,
    damage: 15.0,
    radius: 48.0,
    speed: 100.0,
    veer: 0.4,
    standoff: 170.0,
    attack_range: 500.0,
    reload_s: 1.2,
    lead_s: 0.2,
    xp: 40.0,
    gold: 10.0,
};
pub const BOSS_RING_SHOTS: u32 = 14;
/// An enemy slows down within this distance of its standoff.
pub const BRAKING_DISTANCE: f32 = 40.0;
/// How soon an enemy that is loaded but out of range looks again.
pub const RANGE_CHECK_S: f32 = 0.3;
pub const SHOT_SPEED: f32 = 352.0;
pub const SHOT_RADIUS: f32 = 6.0;
pub const TELEGRAPH_S: f32 = 0.42;
pub const DASH_SPEED: f32 = 820.0;
pub const DASH_S: f32 = 0.4;
pub const RECOIL_SPEED: f32 = 250.0;
pub const RECOIL_S: f32 = 0.322;

// The ship.
pub const SHIP_RADIUS: f32 = 12.0;
pub const SHIP_SPEED: f32 = 193.0;
pub const SHIP_HEALTH: f32 = 100.0;
pub const REPAIR_A_SECOND: f32 = 0.38;
pub const GRACE_S: f32 = 0.268;
pub const JAM_S: f32 = 0.797;
pub const GUN_DAMAGE: f32 = 10.0;
pub const GUN_SHOTS_A_SECOND: f32 = 6.0;
pub const GUN_RANGE: f32 = 292.0;

// Levels. Leaving level L costs `LEVEL_XP + L * LEVEL_XP_STEP`. A step is a share of the value that
// the ship started with.
pub const LEVEL_XP: f32 = 13.0;
pub const LEVEL_XP_STEP: f32 = 3.0;
/// Without a top level, a strong ship would outgrow the waves for ever.
pub const TOP_LEVEL: u32 = 25;
pub const GUN_STEP: f32 = 0.134;
pub const REPAIR_STEP: f32 = 0.15;
pub const HULL_STEP: f32 = 0.07;
pub const THRUSTERS_STEP: f32 = 0.02;
/// A share of maximum health.
pub const BACKLASH_STEP: f32 = 0.0407;
pub const BACKLASH_RADIUS: f32 = 120.0;
/// A rare upgrade is worth several steps. Such luck spreads runs apart.
pub const RARE_CHANCE: f32 = 0.125;
pub const RARE_STEPS: f32 = 7.22;

// The bot.
pub const WEAK: Profile =
    Profile { reaction_s: 0.3, awareness: 125.0, accuracy: 0.7, judgement: 0.2 };
pub const MEDIAN: Profile =
    Profile { reaction_s: 0.266, awareness: 192.0, accuracy: 0.751, judgement: 0.657 };
pub const STRONG: Profile =
    Profile { reaction_s: 0.2, awareness: 340.0, accuracy: 0.78, judgement: 0.7 };
/// The bot weighs what will happen between these two times from now.
pub const SOONEST_S: f32 = 0.08;
pub const FORESIGHT_S: f32 = 0.497;
/// The danger of being at the wall, where a certain hit is 1.
pub const WALL_FEAR: f32 = 0.763;
