//! The bot that flies the ship. Every so often it scores eight headings against what it can see.

use std::f32::consts::FRAC_1_SQRT_2 as DIAGONAL;

use sweepgate_core::Rng;

use super::bodies::{CAPACITY, Slots};
use super::enemies::{Enemies, State};
use super::geometry::{Vector, clamp, ticks};
use super::ship::{Ship, Upgrade};
use super::shots::Shots;
use super::tuning::*;

const HEADINGS: usize = 8;
const HEADING_X: [f32; HEADINGS] = [1.0, DIAGONAL, 0.0, -DIAGONAL, -1.0, -DIAGONAL, 0.0, DIAGONAL];
const HEADING_Y: [f32; HEADINGS] = [0.0, DIAGONAL, 1.0, DIAGONAL, 0.0, -DIAGONAL, -1.0, -DIAGONAL];

pub struct Bot {
    profile: Profile,
    decides_at: u32,
    seen: Slots,
    // A stream for each use: the nth choice of upgrade is then the same in every arm, however many
    // turns and shots came before it.
    steering: Rng,
    aim: Rng,
    choices: Rng,
}

impl Bot {
    pub fn new(profile: Profile, seed: u64) -> Self {
        Self {
            profile,
            decides_at: 0,
            seen: [0; CAPACITY],
            steering: Rng::new(seed, "bot steering"),
            aim: Rng::new(seed, "bot aim"),
            choices: Rng::new(seed, "bot choices"),
        }
    }

    /// Sets the ship's course, if a reaction time has passed since the last decision.
    #[inline]
    pub fn fly(
        &mut self,
        tick: u32,
        ship: &mut Ship,
        enemies: &Enemies,
        shots: &Shots<super::enemies::Hit>,
    ) {
        if tick >= self.decides_at {
            let pause = self.profile.reaction_s * self.steering.between(0.5, 1.5) as f32;
            self.decides_at = tick + ticks(pause);
            ship.velocity = self.safest_course(tick, ship, enemies, shots);
        }
    }

    pub fn hits_its_mark(&mut self) -> bool {
        self.aim.chance(self.profile.accuracy.into())
    }

    /// The best upgrade on offer or, failing judgement, the first.
    pub fn choose(&mut self, offer: [Upgrade; 3]) -> Upgrade {
        let [first, second, third] = offer;
        let judges_well = self.choices.chance(self.profile.judgement.into());
        if judges_well { first.min(second).min(third) } else { first }
    }

    fn safest_course(
        &mut self,
        tick: u32,
        ship: &Ship,
        enemies: &Enemies,
        shots: &Shots<super::enemies::Hit>,
    ) -> Vector {
        let Profile { awareness, reaction_s, .. } = self.profile;
        let mut danger = Danger::of_the_wall(ship);
        for &slot in enemies.bodies.within(ship.position, awareness, &mut self.seen) {
            let slot = usize::from(slot);
            let enemy = &enemies.list()[slot];
            let velocity = match enemy.state {
                State::Telegraphing { since, dash } if tick >= since + ticks(reaction_s) => dash,
                _ => enemies.bodies.velocity(slot),
            };
            let offset = enemies.bodies.position(slot) - ship.position;
            danger.add(offset, velocity, enemy.kind.breed().radius);
        }
        for &slot in shots.bodies.within(ship.position, awareness, &mut self.seen) {
            let offset = shots.bodies.position(slot.into()) - ship.position;
            danger.add(offset, shots.bodies.velocity(slot.into()), SHOT_RADIUS);
        }
        danger.least()
    }
}

/// A score for each heading. The headings are the vector lanes, so each sum runs in slot order.
struct Danger {
    scores: [f32; HEADINGS],
    speed: f32,
}

impl Danger {
    /// Rises steeply towards the wall, and draws an idle ship to the centre.
    fn of_the_wall(ship: &Ship) -> Self {
        let mut danger = Self { scores: [0.0; HEADINGS], speed: ship.speed };
        for heading in 0..HEADINGS {
            let ahead = ship.position + danger.course(heading) * FORESIGHT_S;
            let outward = ahead.length_squared() / (ARENA_RADIUS * ARENA_RADIUS);
            danger.scores[heading] = WALL_FEAR * outward * outward;
        }
        danger
    }

    /// Adds a threat by how near it will pass, if it and the ship both keep their course.
    #[inline]
    fn add(&mut self, offset: Vector, velocity: Vector, radius: f32) {
        let berth = (radius + SHIP_RADIUS) * (radius + SHIP_RADIUS);
        for heading in 0..HEADINGS {
            let drift = velocity - self.course(heading);
            let closing = -(offset.x * drift.x + offset.y * drift.y);
            let nearest_at =
                clamp(closing / (drift.length_squared() + 1.0), SOONEST_S, FORESIGHT_S);
            let gap = (offset + drift * nearest_at).length_squared();
            self.scores[heading] += berth / (berth + gap);
        }
    }

    fn least(&self) -> Vector {
        let safer =
            |best: usize, next| if self.scores[next] < self.scores[best] { next } else { best };
        self.course((1..HEADINGS).fold(0, safer))
    }

    #[inline]
    fn course(&self, heading: usize) -> Vector {
        Vector { x: HEADING_X[heading], y: HEADING_Y[heading] } * self.speed
    }
}
