//! The enemies' shots, which fly straight until they hit the ship or leave the arena.

use super::bodies::{Bodies, CAPACITY};
use super::geometry::Vector;
use super::tuning::{ARENA_RADIUS, SHOT_RADIUS};

/// Each shot carries a `Hit`, which says what it does.
pub struct Shots<Hit> {
    pub bodies: Bodies,
    hits: Vec<Hit>,
}

impl<Hit> Shots<Hit> {
    pub fn new() -> Self {
        Self { bodies: Bodies::new(), hits: Vec::with_capacity(CAPACITY) }
    }

    /// With no slot free, the shot is lost.
    pub fn fire(&mut self, from: Vector, velocity: Vector, hit: Hit) {
        if !self.bodies.is_full() {
            self.bodies.push(from, velocity, SHOT_RADIUS);
            self.hits.push(hit);
        }
    }

    /// Spends a shot that touches the ship.
    pub fn strike(&mut self, ship: Vector) -> Option<Hit> {
        self.bodies.first_touching(ship).map(|slot| self.remove(slot))
    }

    /// Drops the shots that are outside the arena and flying away from it.
    pub fn drop_strays(&mut self) {
        for slot in (0..self.bodies.len()).rev() {
            let (position, velocity) = (self.bodies.position(slot), self.bodies.velocity(slot));
            let leaving = position.x * velocity.x + position.y * velocity.y >= 0.0;
            if leaving & !position.is_within(ARENA_RADIUS) {
                self.remove(slot);
            }
        }
    }

    fn remove(&mut self, slot: usize) -> Hit {
        self.bodies.swap_remove(slot);
        self.hits.swap_remove(slot)
    }
}
