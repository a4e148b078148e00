//! The `encounters` game.
