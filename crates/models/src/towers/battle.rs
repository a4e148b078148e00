//! One wave, fought tick by tick.

use std::collections::VecDeque;

use super::catalogue::Attack;
use super::combat::Combat;
use super::enemy::Attacker;
use super::map::{Map, PATH_LENGTH};
use super::waves::WaveEntry;

/// Shorter than any tower's reload, so that one shot a tick is enough.
const TICK_S: f64 = 0.125;

pub struct WaveBattle {
    map: Map,
    guns: Vec<Gun>,
    waiting: VecDeque<WaveEntry>,
    enemies: Vec<Attacker>,
    outcome: WaveResult,
}

/// A built tower, as a battle sees it.
#[derive(Debug)]
pub struct Gun {
    position: f64,
    attack: Attack,
    reload_s: f64,
}

#[derive(Debug, Default, PartialEq)]
pub struct WaveResult {
    pub kills: u32,
    pub leaks: u32,
    pub lives_lost: u32,
    pub essence: f64,
}

impl WaveBattle {
    /// `arrivals` must be in order of time.
    pub fn new(map: Map, guns: Vec<Gun>, arrivals: Vec<WaveEntry>) -> Self {
        let enemies = Vec::with_capacity(arrivals.len());
        Self { map, guns, waiting: arrivals.into(), enemies, outcome: WaveResult::default() }
    }

    /// Fights until no enemy is left, or the tree has lost all of its `lives`.
    ///
    /// It always ends: only a hit can hold an enemy still, and every hit does damage.
    pub fn fight(mut self, combat: &mut Combat, lives: u32) -> WaveResult {
        let mut now_s = 0.0;
        while self.outcome.lives_lost < lives && self.waiting.len() + self.enemies.len() > 0 {
            now_s += TICK_S;
            while let Some(arrival) = self.waiting.pop_front_if(|next| next.time_s <= now_s) {
                self.enemies.push(arrival.enemy);
            }
            for enemy in &mut self.enemies {
                enemy.advance(TICK_S, self.map);
            }
            for gun in &mut self.guns {
                gun.tick(combat, &mut self.enemies);
            }
            self.remove_dead_and_leaked();
        }
        self.outcome
    }

    fn remove_dead_and_leaked(&mut self) {
        let outcome = &mut self.outcome;
        self.enemies.retain(|enemy| {
            if !enemy.is_alive() {
                outcome.kills += 1;
                outcome.essence += enemy.bounty;
            } else if enemy.position >= PATH_LENGTH {
                outcome.leaks += 1;
                outcome.lives_lost += enemy.lives;
            } else {
                return true;
            }
            false
        });
    }
}

impl Gun {
    pub fn new(position: f64, attack: Attack) -> Self {
        Self { position, attack, reload_s: 0.0 }
    }

    /// Once reloaded, shoots the enemy in range that is nearest to the tree.
    fn tick(&mut self, combat: &mut Combat, enemies: &mut [Attacker]) {
        self.reload_s -= TICK_S;
        if self.reload_s > 0.0 {
            return;
        }
        let target = (enemies.iter().enumerate())
            .filter(|(_, enemy)| (enemy.position - self.position).abs() <= self.attack.range)
            .filter(|(_, enemy)| enemy.is_alive())
            .max_by(|(_, a), (_, b)| a.position.total_cmp(&b.position));
        match target {
            Some((target, _)) => {
                combat.shoot(&self.attack, enemies, target);
                // The overshoot carries over, so the rate of fire need not divide into ticks.
                self.reload_s += 1.0 / self.attack.shots_per_s;
            }
            None => self.reload_s = 0.0,
        }
    }
}
