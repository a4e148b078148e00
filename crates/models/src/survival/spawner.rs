//! The spawner, which holds the field at a fill target of biomass.

use sweepgate_core::Rng;

use super::enemies::{Arrival, Enemies, EnemyKind};
use super::geometry::{Vector, seconds};
use super::settings::Easing;
use super::ship::Ship;
use super::tuning::*;
use super::waves::Waves;

pub struct Spawner {
    easing: Easing,
    /// Biomass that may enter now. It limits how fast losses are made good.
    allowance: f32,
    rng: Rng,
}

impl Spawner {
    pub fn new(easing: Easing, seed: u64) -> Self {
        Self { easing, allowance: 0.0, rng: Rng::new(seed, "spawns") }
    }

    /// The biomass wanted on the field. Hard's grows through each wave, and from wave to wave.
    pub fn fill_target(&self, tick: u32, waves: &Waves) -> f32 {
        let progress = waves.progress(tick);
        let growth = progress * (1.0 - FILL_CURVE + FILL_CURVE * progress);
        let hard = FILL_OPENING + FILL_GROWTH * growth + FILL_PER_WAVE * waves.finished as f32;
        hard * self.easing.fill_share(seconds(tick))
    }

    /// Sends in what the target and the allowance have room for. Called every [`PULSE_TICKS`].
    pub fn refill(&mut self, tick: u32, waves: &Waves, ship: &Ship, enemies: &mut Enemies) {
        let target = self.fill_target(tick, waves);
        let earned = target * seconds(PULSE_TICKS) / REFILL_S;
        self.allowance = self.allowance.min(0.0) + earned;
        while self.allowance > 0.0 && enemies.biomass() < target && !enemies.bodies.is_full() {
            let kind = self.draw_kind();
            let arrival = self.arrival(kind, tick, waves, ship);
            self.allowance -= kind.breed().biomass * arrival.size;
            enemies.add(arrival, tick);
        }
    }

    /// An enemy on the wall, at a random point that is not close to the ship.
    pub fn arrival(&mut self, kind: EnemyKind, tick: u32, waves: &Waves, ship: &Ship) -> Arrival {
        let drawn = Vector::at_turns(self.rng.uniform() as f32) * ARENA_RADIUS;
        let too_close = (drawn - ship.position).is_within(SPAWN_CLEARANCE);
        let levels = if seconds(tick) >= LEVEL_SCALING_FROM_S { ship.level - 1 } else { 0 };
        Arrival {
            kind,
            position: if too_close { drawn * -1.0 } else { drawn },
            size: 1.0 + SIZE_PER_WAVE * waves.finished as f32,
            health_mult: 1.0 + HEALTH_PER_LEVEL * levels as f32,
            damage_mult: 1.0 + DAMAGE_PER_WAVE * waves.finished as f32,
            veer: self.rng.between(-1.0, 1.0) as f32,
        }
    }

    fn draw_kind(&mut self) -> EnemyKind {
        match self.rng.uniform() as f32 {
            roll if roll < SHOOTER_SHARE => EnemyKind::Shooter,
            roll if roll < SHOOTER_SHARE + CHARGER_SHARE => EnemyKind::Charger,
            _ => EnemyKind::Swarmer,
        }
    }
}
