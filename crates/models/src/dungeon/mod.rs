//! The `dungeon` game.
