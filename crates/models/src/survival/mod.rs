//! The `survival` game.
