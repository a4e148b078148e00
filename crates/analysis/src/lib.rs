//! Summaries, comparisons and flags from a sweep's runs, and tables of runs in and out of files.
//!
//! Internal to sweepgate, and the only crate that names Polars. It draws and prints nothing.

pub mod data;
pub mod diff;
pub mod export;
pub mod fit;
pub mod frames;
pub mod history;
pub mod report;
pub mod responses;
mod sweep;

pub use sweep::{BanTrial, analyse, ban_trials, failing_flags};
