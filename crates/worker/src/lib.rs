//! Plays runs of models and commands in parallel.
//!
//! Internal to sweepgate. The worker neither stores runs nor judges them.

pub mod command;
mod model;
mod queue;
mod round;
mod setting;

pub use model::executable_fingerprint;
pub use round::{Ending, Played, Pool, Task};
pub use setting::{Setting, Worker};
