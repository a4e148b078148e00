//! The `career` game.
