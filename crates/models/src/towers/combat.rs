//! What one shot does: armour, statuses and the five reactions.

use sweepgate_core::Rng;

use super::catalogue::{Attack, DamageType};
use super::enemy::{Attacker, Statuses};

const LEAST_DAMAGE: f64 = 1.0;
const SHARE_PER_ARMOUR_POINT: f64 = 0.05;

const STORM_JUMPS: usize = 3;
const STORM_REACH: f64 = 5.0;
const THORNSTRIKE_MULTIPLIER: f64 = 1.5;
const SHATTER_MULTIPLIER: f64 = 2.0;
const BLOOM_RADIUS: f64 = 2.0;
const BLOOM_SHARE: f64 = 0.5;
const FIREFLY_HIT_CHANCE: f64 = 0.6;
const DAZZLED_HIT_CHANCE: f64 = 0.95;

const ROOTED_S: f64 = 1.5;
const FROZEN_S: f64 = 1.5;
const SLOWED_S: f64 = 2.5;
const POISONED_S: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
pub enum ArmourRule {
    Flat,
    Percent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reaction {
    Storm,
    Thornstrike,
    Shatter,
    ToxicBloom,
    Dazzle,
}

/// Resolves a run's shots, and counts their reactions.
pub struct Combat {
    armour_rule: ArmourRule,
    rng: Rng,
    counts: [u32; Reaction::ALL.len()],
}

impl ArmourRule {
    /// What is left of a hit after `armour`.
    pub fn damage(self, hit: f64, armour: f64) -> f64 {
        let left = match self {
            Self::Flat => hit - armour,
            Self::Percent => hit * (1.0 - SHARE_PER_ARMOUR_POINT * armour),
        };
        left.max(LEAST_DAMAGE)
    }
}

impl Reaction {
    pub const ALL: [Self; 5] =
        [Self::Storm, Self::Thornstrike, Self::Shatter, Self::ToxicBloom, Self::Dazzle];

    pub fn metric(self) -> &'static str {
        match self {
            Self::Storm => "storms",
            Self::Thornstrike => "thornstrikes",
            Self::Shatter => "shatters",
            Self::ToxicBloom => "toxic_blooms",
            Self::Dazzle => "dazzles",
        }
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::Storm => "Lightning hits on a wet enemy",
            Self::Thornstrike => "Physical hits on a rooted enemy",
            Self::Shatter => "Magic hits on a frozen enemy",
            Self::ToxicBloom => "Fire hits on a poisoned enemy",
            Self::Dazzle => "Firefly hits on a slowed enemy",
        }
    }

    fn between(element: DamageType, statuses: &Statuses) -> Option<Self> {
        let (reaction, status_s) = match element {
            DamageType::Lightning => (Self::Storm, statuses.wet_s),
            DamageType::Physical => (Self::Thornstrike, statuses.rooted_s),
            DamageType::Magic => (Self::Shatter, statuses.frozen_s),
            DamageType::Fire => (Self::ToxicBloom, statuses.poisoned_s),
            DamageType::Fireflies => (Self::Dazzle, statuses.slowed_s),
        };
        (status_s > 0.0).then_some(reaction)
    }
}

impl Combat {
    pub fn new(armour_rule: ArmourRule, rng: Rng) -> Self {
        Self { armour_rule, rng, counts: [0; _] }
    }

    pub fn count(&self, reaction: Reaction) -> u32 {
        self.counts[reaction as usize]
    }

    /// Fires `attack` once at `enemies[target]`.
    pub fn shoot(&mut self, attack: &Attack, enemies: &mut [Attacker], target: usize) {
        let reaction = Reaction::between(attack.element, &enemies[target].statuses);
        if attack.element == DamageType::Fireflies {
            let chance = if reaction.is_some() { DAZZLED_HIT_CHANCE } else { FIREFLY_HIT_CHANCE };
            if !self.rng.chance(chance) {
                return;
            }
        }
        self.afflict(attack, &mut enemies[target].statuses);

        let mut hit = attack.damage;
        if let Some(reaction) = reaction {
            self.counts[reaction as usize] += 1;
            match reaction {
                Reaction::Storm => self.jump(hit, enemies, target),
                Reaction::Thornstrike => hit *= THORNSTRIKE_MULTIPLIER,
                Reaction::Shatter => {
                    hit *= SHATTER_MULTIPLIER;
                    enemies[target].statuses.frozen_s = 0.0;
                }
                Reaction::ToxicBloom => self.burst(hit * BLOOM_SHARE, enemies, target),
                // It has already helped the shot to land.
                Reaction::Dazzle => {}
            }
        }
        self.hurt(&mut enemies[target], hit);
    }

    fn hurt(&self, enemy: &mut Attacker, hit: f64) {
        enemy.health -= self.armour_rule.damage(hit, enemy.armour);
    }

    fn afflict(&mut self, attack: &Attack, statuses: &mut Statuses) {
        if attack.slows {
            statuses.slowed_s = SLOWED_S;
        }
        if attack.poison_per_s > 0.0 {
            statuses.poisoned_s = POISONED_S;
            statuses.poison_per_s = statuses.poison_per_s.max(attack.poison_per_s);
        }
        if attack.root_chance > 0.0 && self.rng.chance(attack.root_chance) {
            statuses.rooted_s = ROOTED_S;
        }
        if attack.freeze_chance > 0.0 && self.rng.chance(attack.freeze_chance) {
            statuses.frozen_s = FROZEN_S;
        }
    }

    /// Passes a bolt from each enemy that it strikes to the nearest that it has not.
    fn jump(&self, hit: f64, enemies: &mut [Attacker], target: usize) {
        let mut struck = [target; STORM_JUMPS + 1];
        for jump in 1..=STORM_JUMPS {
            let from = enemies[struck[jump - 1]].position;
            let nearest = (enemies.iter().enumerate())
                .filter(|(index, enemy)| enemy.is_alive() && !struck.contains(index))
                .map(|(index, enemy)| (index, (enemy.position - from).abs()))
                .filter(|(_, distance)| *distance <= STORM_REACH)
                .min_by(|(_, a), (_, b)| a.total_cmp(b));
            let Some((next, _)) = nearest else { return };
            self.hurt(&mut enemies[next], hit);
            struck[jump] = next;
        }
    }

    /// Hurts everything near the target, the target included.
    fn burst(&self, hit: f64, enemies: &mut [Attacker], target: usize) {
        let centre = enemies[target].position;
        for enemy in enemies {
            if (enemy.position - centre).abs() <= BLOOM_RADIUS {
                self.hurt(enemy, hit);
            }
        }
    }
}
