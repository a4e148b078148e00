//! The enemies on the field: how they move, shoot, dash and die.

use super::bodies::{Bodies, CAPACITY};
use super::geometry::{Vector, clamp, ticks};
use super::settings::Easing;
use super::ship::Ship;
use super::shots::Shots;
use super::tuning::*;

const NEVER: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnemyKind {
    Swarmer,
    Shooter,
    Charger,
    Boss,
}

/// Damage on its way to the ship.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub damage: f32,
    pub from: EnemyKind,
}

/// An enemy about to enter.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    pub kind: EnemyKind,
    pub position: Vector,
    /// Multiplies biomass and health.
    pub size: f32,
    pub health_mult: f32,
    pub damage_mult: f32,
    /// From -1 to 1: how far it veers left or right, which keeps a crowd from forming one file.
    pub veer: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Enemy {
    pub kind: EnemyKind,
    pub size: f32,
    pub health: f32,
    pub state: State,
    damage: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Hunting,
    /// A charger standing still, showing the line that it will dash along.
    Telegraphing {
        since: u32,
        dash: Vector,
    },
    Dashing,
    /// Thrown back after striking the ship.
    Recoiling,
}

/// Every enemy on the field. All the arrays share the slots of `bodies`.
pub struct Enemies {
    pub bodies: Bodies,
    list: Vec<Enemy>,
    speed: [f32; CAPACITY],
    veer: [f32; CAPACITY],
    standoff: [f32; CAPACITY],
    /// False while an enemy is held to its course, and in spare slots.
    steers: [bool; CAPACITY],
    acts_at: [u32; CAPACITY],
    /// No enemy acts before this tick.
    next_action: u32,
    biomass: f32,
    easing: Easing,
}

impl EnemyKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Swarmer => "swarmer",
            Self::Shooter => "shooter",
            Self::Charger => "charger",
            Self::Boss => "boss",
        }
    }

    pub fn breed(self) -> Breed {
        match self {
            Self::Swarmer => SWARMER,
            Self::Shooter => SHOOTER,
            Self::Charger => CHARGER,
            Self::Boss => BOSS,
        }
    }
}

impl Enemy {
    pub fn biomass(&self) -> f32 {
        self.kind.breed().biomass * self.size
    }

    fn hit(&self) -> Hit {
        Hit { damage: self.damage, from: self.kind }
    }
}

impl Enemies {
    pub fn new(easing: Easing) -> Self {
        Self {
            bodies: Bodies::new(),
            list: Vec::with_capacity(CAPACITY),
            speed: [0.0; CAPACITY],
            veer: [0.0; CAPACITY],
            standoff: [0.0; CAPACITY],
            steers: [false; CAPACITY],
            acts_at: [NEVER; CAPACITY],
            next_action: NEVER,
            biomass: 0.0,
            easing,
        }
    }

    pub fn list(&self) -> &[Enemy] {
        &self.list
    }

    pub fn biomass(&self) -> f32 {
        self.biomass
    }

    /// The caller checks that `bodies` has room.
    pub fn add(&mut self, arrival: Arrival, tick: u32) {
        let breed = arrival.kind.breed();
        let (eased_health, eased_damage) = match arrival.kind {
            EnemyKind::Swarmer => (1.0, 1.0),
            EnemyKind::Shooter => (1.0, self.easing.shot_dmg_mult),
            EnemyKind::Charger => (1.0, self.easing.charger_dmg_mult),
            EnemyKind::Boss => (self.easing.boss_hp_mult, self.easing.boss_dmg_mult),
        };
        let enemy = Enemy {
            kind: arrival.kind,
            size: arrival.size,
            health: breed.health * arrival.size * arrival.health_mult * eased_health,
            state: State::Hunting,
            damage: breed.damage * arrival.damage_mult * eased_damage,
        };
        let slot = self.bodies.push(arrival.position, Vector::ZERO, breed.radius);
        self.list.push(enemy);
        self.biomass += enemy.biomass();
        self.speed[slot] = breed.speed;
        self.veer[slot] = breed.speed * breed.veer * arrival.veer;
        self.standoff[slot] = breed.standoff;
        self.hunt(slot, tick);
    }

    /// Takes health from an enemy, and returns it if that killed it.
    pub fn wound(&mut self, slot: usize, damage: f32) -> Option<Enemy> {
        self.list[slot].health -= damage;
        (self.list[slot].health <= 0.0).then(|| self.remove(slot))
    }

    /// Turns every hunting enemy towards its standoff distance from the ship.
    pub fn steer(&mut self, ship: Vector) {
        let bodies = &mut self.bodies;
        for slot in 0..bodies.padded_len() {
            let offset = ship - bodies.position(slot);
            let distance = (offset.length_squared() + 1.0).sqrt();
            let toward = offset * (1.0 / distance);
            let urge =
                clamp((distance - self.standoff[slot]) * (1.0 / BRAKING_DISTANCE), -1.0, 1.0);
            let (forward, sideways) = (self.speed[slot] * urge, self.veer[slot]);
            let x = toward.x * forward - toward.y * sideways;
            let y = toward.y * forward + toward.x * sideways;
            let (held, steers) = (bodies.velocity(slot), self.steers[slot]);
            bodies.velocity_x[slot] = if steers { x } else { held.x };
            bodies.velocity_y[slot] = if steers { y } else { held.y };
        }
    }

    /// Lets each enemy whose time has come attack, or move on to its next state.
    #[inline]
    pub fn act(&mut self, tick: u32, ship: &Ship, shots: &mut Shots<Hit>) {
        if tick < self.next_action {
            return;
        }
        for slot in 0..self.bodies.len().min(CAPACITY) {
            if self.acts_at[slot] <= tick {
                self.take_turn(slot, tick, ship, shots);
            }
        }
        self.next_action =
            self.acts_at[..self.bodies.padded_len()].iter().fold(NEVER, |a, &b| a.min(b));
    }

    /// The hit of an enemy that touches the ship. The enemy is thrown back.
    pub fn strike(&mut self, tick: u32, ship: Vector) -> Option<Hit> {
        let slot = self.bodies.first_touching(ship)?;
        let away = (self.bodies.position(slot) - ship).with_length(RECOIL_SPEED);
        self.hold(slot, State::Recoiling, away, tick + ticks(RECOIL_S));
        Some(self.list[slot].hit())
    }

    fn take_turn(&mut self, slot: usize, tick: u32, ship: &Ship, shots: &mut Shots<Hit>) {
        match self.list[slot].state {
            State::Hunting => self.attack(slot, tick, ship, shots),
            State::Telegraphing { dash, .. } => {
                self.hold(slot, State::Dashing, dash, tick + ticks(DASH_S));
            }
            State::Dashing | State::Recoiling => self.hunt(slot, tick),
        }
    }

    fn attack(&mut self, slot: usize, tick: u32, ship: &Ship, shots: &mut Shots<Hit>) {
        let (enemy, position) = (self.list[slot], self.bodies.position(slot));
        let (breed, offset) = (enemy.kind.breed(), ship.position - position);
        if !offset.is_within(breed.attack_range) {
            self.acts_at[slot] = tick + ticks(RANGE_CHECK_S);
            return;
        }
        self.acts_at[slot] = tick + ticks(breed.reload_s);
        let aim = offset + ship.velocity * breed.lead_s;
        match enemy.kind {
            EnemyKind::Swarmer => {}
            EnemyKind::Shooter => shots.fire(position, aim.with_length(SHOT_SPEED), enemy.hit()),
            EnemyKind::Charger => {
                let state = State::Telegraphing { since: tick, dash: aim.with_length(DASH_SPEED) };
                let warning = ticks(TELEGRAPH_S * self.easing.charger_telegraph_mult);
                self.hold(slot, state, Vector::ZERO, tick + warning);
            }
            EnemyKind::Boss => {
                let first = aim.with_length(SHOT_SPEED);
                let across = Vector { x: -first.y, y: first.x };
                for shot in 0..BOSS_RING_SHOTS {
                    let turn = Vector::at_turns(shot as f32 / BOSS_RING_SHOTS as f32);
                    shots.fire(position, first * turn.x + across * turn.y, enemy.hit());
                }
            }
        }
    }

    fn hunt(&mut self, slot: usize, tick: u32) {
        let enemy = &mut self.list[slot];
        enemy.state = State::Hunting;
        self.steers[slot] = true;
        let acts_at = match enemy.kind {
            EnemyKind::Swarmer => NEVER,
            kind => tick + ticks(kind.breed().reload_s),
        };
        self.schedule(slot, acts_at);
    }

    fn hold(&mut self, slot: usize, state: State, velocity: Vector, until: u32) {
        self.list[slot].state = state;
        self.steers[slot] = false;
        self.bodies.set_velocity(slot, velocity);
        self.schedule(slot, until);
    }

    fn schedule(&mut self, slot: usize, tick: u32) {
        self.acts_at[slot] = tick;
        self.next_action = self.next_action.min(tick);
    }

    fn remove(&mut self, slot: usize) -> Enemy {
        self.bodies.swap_remove(slot);
        let last = self.bodies.len();
        for array in [&mut self.speed, &mut self.veer, &mut self.standoff] {
            array[slot] = array[last];
        }
        (self.steers[slot], self.acts_at[slot]) = (self.steers[last], self.acts_at[last]);
        (self.steers[last], self.acts_at[last]) = (false, NEVER);
        let enemy = self.list.swap_remove(slot);
        self.biomass -= enemy.biomass();
        enemy
    }
}
