//! Moving circles in flat arrays, and the loops over them that a run spends its time in.
//!
//! The loops cover whole groups of [`LANES`] slots and have no branches, so that the compiler
//! turns them into vector instructions. Spare slots hold a body parked far away. No loop adds
//! floats across slots, so no result depends on the width of the CPU's vectors.

use super::geometry::{TICK_S, Vector};
use super::tuning::SHIP_RADIUS;

pub const CAPACITY: usize = 512;
const LANES: usize = 8;
const PARKED: Vector = Vector { x: 1e6, y: 1e6 };

/// Up to [`CAPACITY`] circles. Removing one moves the last into its slot.
pub struct Bodies {
    pub x: [f32; CAPACITY],
    pub y: [f32; CAPACITY],
    pub velocity_x: [f32; CAPACITY],
    pub velocity_y: [f32; CAPACITY],
    /// The squared distance between centres at which the body touches the ship.
    reach_squared: [f32; CAPACITY],
    len: usize,
}

impl Bodies {
    pub fn new() -> Self {
        Self {
            x: [PARKED.x; CAPACITY],
            y: [PARKED.y; CAPACITY],
            velocity_x: [0.0; CAPACITY],
            velocity_y: [0.0; CAPACITY],
            reach_squared: [0.0; CAPACITY],
            len: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_full(&self) -> bool {
        self.len == CAPACITY
    }

    /// How many slots a vector loop covers.
    pub fn padded_len(&self) -> usize {
        self.len.div_ceil(LANES).min(CAPACITY / LANES) * LANES
    }

    pub fn position(&self, slot: usize) -> Vector {
        Vector { x: self.x[slot], y: self.y[slot] }
    }

    pub fn velocity(&self, slot: usize) -> Vector {
        Vector { x: self.velocity_x[slot], y: self.velocity_y[slot] }
    }

    pub fn set_velocity(&mut self, slot: usize, velocity: Vector) {
        (self.velocity_x[slot], self.velocity_y[slot]) = (velocity.x, velocity.y);
    }

    /// Adds a body and returns its slot. The caller checks [`is_full`](Self::is_full) first.
    pub fn push(&mut self, position: Vector, velocity: Vector, radius: f32) -> usize {
        let reach = radius + SHIP_RADIUS;
        self.write(self.len, position, velocity, reach * reach);
        self.len += 1;
        self.len - 1
    }

    pub fn swap_remove(&mut self, slot: usize) {
        self.len -= 1;
        let last = self.len;
        self.write(slot, self.position(last), self.velocity(last), self.reach_squared[last]);
        self.write(last, PARKED, Vector::ZERO, 0.0);
    }

    /// Moves every body by one tick, and says whether any now touches the ship.
    #[inline]
    pub fn advance(&mut self, ship: Vector) -> bool {
        let mut touching = 0_u32;
        for slot in 0..self.padded_len() {
            self.x[slot] += self.velocity_x[slot] * TICK_S;
            self.y[slot] += self.velocity_y[slot] * TICK_S;
            touching += u32::from(self.touches(slot, ship));
        }
        touching > 0
    }

    pub fn first_touching(&self, ship: Vector) -> Option<usize> {
        (0..self.len).find(|&slot| self.touches(slot, ship))
    }

    /// The body nearest to `point`, if it is within `range`.
    pub fn nearest(&self, point: Vector, range: f32) -> Option<usize> {
        // Floats that are not negative order as their bits do. With the slot in the lowest bits,
        // one integer minimum finds both the distance and its owner.
        const SLOT_BITS: i32 = CAPACITY as i32 - 1;
        let key = |slot: usize| {
            let distance = (self.position(slot) - point).length_squared();
            distance.to_bits() as i32 & !SLOT_BITS | slot as i32
        };
        let least = (0..self.padded_len()).map(key).fold(i32::MAX, i32::min);
        (least <= (range * range).to_bits() as i32).then_some((least & SLOT_BITS) as usize)
    }

    /// Lists in `found` the slots of the bodies within `range` of `point`.
    pub fn within<'a>(&self, point: Vector, range: f32, found: &'a mut Slots) -> &'a [u16] {
        let mut count = 0;
        for slot in 0..self.len.min(CAPACITY) {
            // Writing every slot and keeping some avoids a branch that cannot be predicted.
            found[count % CAPACITY] = slot as u16;
            count += usize::from((self.position(slot) - point).is_within(range));
        }
        &found[..count]
    }

    #[inline]
    fn touches(&self, slot: usize, ship: Vector) -> bool {
        (self.position(slot) - ship).length_squared() < self.reach_squared[slot]
    }

    fn write(&mut self, slot: usize, position: Vector, velocity: Vector, reach_squared: f32) {
        (self.x[slot], self.y[slot]) = (position.x, position.y);
        self.set_velocity(slot, velocity);
        self.reach_squared[slot] = reach_squared;
    }
}

/// Room for the answer of [`Bodies::within`].
pub type Slots = [u16; CAPACITY];
