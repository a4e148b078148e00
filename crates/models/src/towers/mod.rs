//! The `towers` game.
