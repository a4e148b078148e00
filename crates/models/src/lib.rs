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

use sweepgate_core::Game;

/// Every built-in game, in the order that `models` lists them.
pub fn all() -> Vec<Game> {
    vec![
        Game::new(coin::Coin),
        Game::new(survival::Survival),
        Game::new(career::Career),
        Game::new(towers::Towers),
        Game::new(dungeon::Dungeon),
        Game::new(encounters::Encounters),
        Game::new(zombies::Zombies),
    ]
}
