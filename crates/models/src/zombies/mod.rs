//! The `zombies` game.
