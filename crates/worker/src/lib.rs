//! Plays runs of models and commands in parallel.
//!
//! Internal to sweepgate. The worker neither stores runs nor judges them.

pub mod command;
mod executable;
mod file_version;
mod model;
mod queue;
mod round;
mod setting;

pub use executable::Executable;
pub use round::{Ending, Played, Pool, Task};
pub use setting::{Setting, Worker};
