//! The keys that enemy generation reads, each less its milestone.

use sweepgate_core::text::closest;

pub const TIERS: &str = "config.enemydifficulty.tiers";
pub const SINGLE_VALUE: &str = "config.enemydifficulty.singlevalue";
pub const TOTAL_COUNT: &str = "config.enemydifficulty.totalcount";
pub const AMOUNT_PER_GROUP: &str = "config.enemydifficulty.amountpergroup";
pub const DEFENSE_MULT: &str = "config.enemydifficulty.multipliers.defense";
pub const SCAVENGE_MULT: &str = "config.enemydifficulty.multipliers.scavenge";
pub const RANDOM_EVENT_MULT: &str = "config.enemydifficulty.multipliers.randomevent";
pub const ENCOUNTER_MULT: &str = "config.enemydifficulty.multipliers.encounter";
pub const RESCUE_START_MULT: &str = "config.enemydifficulty.multipliers.rescuestart";
pub const RESCUE_DEFENSE_MULT: &str = "config.enemydifficulty.multipliers.rescuedefense";
pub const DIVISORS: &str = "config.defensedifficulty.divisors";
pub const SURVIVOR_COUNT: &str = "config.rescuedifficulty.survivorcount";
pub const ENEMY_SPAWN: &str = "objects.entity.trappedsurvivor.combatactions.rescue.enemyspawn";
pub const MAX_SPAWNS: &str = "objects.entity.trappedsurvivor.combatactions.rescue.maxspawns";

pub const ALL: [&str; 14] = [
    TIERS,
    SINGLE_VALUE,
    TOTAL_COUNT,
    AMOUNT_PER_GROUP,
    DEFENSE_MULT,
    SCAVENGE_MULT,
    RANDOM_EVENT_MULT,
    ENCOUNTER_MULT,
    RESCUE_START_MULT,
    RESCUE_DEFENSE_MULT,
    DIVISORS,
    SURVIVOR_COUNT,
    ENEMY_SPAWN,
    MAX_SPAWNS,
];

/// The key of ours that `key` starts with, but for a slip in one part.
///
/// Keys of other systems are ignored, so without this a misspelt line would vanish unnoticed.
pub fn misspelt(key: &str) -> Option<&'static str> {
    ALL.into_iter().find(|known| {
        let mut parts = key.split('.');
        let mut differences = (known.split('.'))
            .map(|wanted| (parts.next().unwrap_or_default(), wanted))
            .filter(|(part, wanted)| part != wanted);
        match (differences.next(), differences.next()) {
            // Modders name their own entities, often after the one that they copied.
            (Some((_, "trappedsurvivor")), _) => false,
            (Some((part, wanted)), None) => is_slip(part, wanted),
            _ => false,
        }
    })
}

fn is_slip(part: &str, wanted: &str) -> bool {
    // A milestone that lost its dot does not count towards the length.
    let part = part.trim_end_matches(|c: char| c.is_ascii_digit());
    part.len().abs_diff(wanted.len()) <= 2 && closest(part, [wanted]).is_some()
}
