//! Guesses from a project's files alone: its harness, how that is seeded, and the numbers to sweep.
//!
//! Nothing here runs anything. Every guess is tried before it goes into a spec.

pub(super) mod files;
pub(super) mod harness;
pub(super) mod launch;
pub(super) mod numbers;
pub(super) mod options;
pub(super) mod seed;
