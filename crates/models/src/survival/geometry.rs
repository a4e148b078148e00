//! Space and time: points in pixels from the arena's centre, and ticks.

use std::f32::consts::TAU;
use std::ops::{Add, Mul, Sub};

pub const TICKS_A_SECOND: u32 = 60;
pub const TICK_S: f32 = 1.0 / TICKS_A_SECOND as f32;

/// The nearest whole number of ticks.
pub fn ticks(seconds: f32) -> u32 {
    (seconds * TICKS_A_SECOND as f32 + 0.5) as u32
}

pub fn seconds(ticks: u32) -> f32 {
    ticks as f32 / TICKS_A_SECOND as f32
}

/// A position in pixels, or a velocity in pixels a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vector {
    pub x: f32,
    pub y: f32,
}

impl Vector {
    pub const ZERO: Self = Self { x: 0.0, y: 0.0 };

    /// The unit vector `turns` of a full turn from the x axis.
    pub fn at_turns(turns: f32) -> Self {
        let (y, x) = libm::sincosf(turns * TAU);
        Self { x, y }
    }

    pub fn length_squared(self) -> f32 {
        self.x * self.x + self.y * self.y
    }

    pub fn length(self) -> f32 {
        self.length_squared().sqrt()
    }

    pub fn is_within(self, radius: f32) -> bool {
        self.length_squared() <= radius * radius
    }

    /// The same direction at another length. Zero stays zero.
    pub fn with_length(self, length: f32) -> Self {
        self * (length / self.length().max(1e-3))
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// `f32::clamp` without its care for NaN, which costs several instructions a vector.
#[inline]
pub fn clamp(value: f32, low: f32, high: f32) -> f32 {
    let raised = if value > low { value } else { low };
    if raised < high { raised } else { high }
}
