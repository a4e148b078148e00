//! Built-in games, played through the `Model` trait.

mod difficulty_file;
mod dungeon;
mod encounters;
mod support;
mod survival;
mod zombies;
