//! The two maps. They share a path and its building sites, and differ only in water.

use std::ops::Range;

/// Tiles from the gate to the tree.
pub const PATH_LENGTH: f64 = 60.0;

const FORD: Range<f64> = 22.0..26.0;

#[derive(Clone, Copy, Debug)]
pub enum Map {
    Woods,
    Glade,
}

impl Map {
    pub fn has_water_at(self, position: f64) -> bool {
        matches!(self, Self::Woods) && FORD.contains(&position)
    }
}

/// The point of the path beside building site `site`, from 0 to 11. The ford runs from site 4 to
/// site 5.
pub fn site_position(site: u8) -> f64 {
    6.0 + 4.0 * f64::from(site)
}
