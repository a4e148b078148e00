//! Statistical experiments and parameter sweeps for game balance.
//!
//! Implement [`Model`] for your game and hand it to [`App`]. Your binary then has the whole
//! `sweepgate` command line, and specs can say `model: duel`:
//!
//! ```no_run
#![doc = include_str!("../examples/duel.rs")]
//! ```
//!
//! What this crate exports is the whole public Rust API. The `sweepgate-*` crates behind it are
//! internal, and change without notice.

#![warn(missing_docs)]

mod against;
mod app;
mod bans;
mod builds;
mod cli;
mod commands;
mod context;
mod ctrl_c;
mod exit;
mod folder;
mod game_file;
mod git;
mod idle_knobs;
mod missing_metrics;
mod out_dir;
mod past_sweeps;
mod printed_commands;
mod progress;
mod project;
mod session;
mod stopping;
mod terminal;

pub use app::App;
pub use sweepgate_core::{Description, Error, Knob, Knobs, Metric, MetricValue, Model, Rng, Run};
