//! The built-in games, a folder each.
//!
//! Internal to sweepgate. Every game uses the public `Model` trait and nothing else.

pub mod career;
mod coin;
pub mod dungeon;
pub mod encounters;
pub mod survival;
pub mod towers;
pub mod zombies;

use sweepgate_core::Game;

pub use coin::Coin;

/// Every built-in game, in the order that `models` lists them.
pub fn all() -> Vec<Game> {
    vec![Game::new(Coin)]
}
