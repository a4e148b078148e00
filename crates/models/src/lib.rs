//! The built-in games, a folder each.
//!
//! Internal to sweepgate. Every game uses the public `Model` trait and nothing else.

pub mod career;
pub mod coin;
pub mod dungeon;
pub mod encounters;
pub mod survival;
pub mod towers;
pub mod zombies;
