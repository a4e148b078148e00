//! `dungeon`, `encounters` and `zombies`, played through the `Model` trait.

mod difficulty_file;
mod dungeon;
mod encounters;
mod support;
mod zombies;
