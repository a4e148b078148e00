//! The loop that plays a plan's runs and stores them, and the ways to read them back.
//!
//! Internal to sweepgate. A [`Session`] plays into a results folder; [`Results`] only reads one.

mod counted;
mod error;
mod event;
mod failures;
mod files;
mod gaps;
mod history;
mod merge;
mod record;
mod results;
mod reuse;
mod round;
mod session;
mod setting_runs;
mod shard;
mod slurm;
mod verify;

pub use error::Error;
pub use event::{Event, Observer};
pub use files::write_atomically;
pub use merge::{Merged, merge};
pub use record::{command_digest, patched_file_digests};
pub use results::{Results, replay};
pub use reuse::reusable_runs;
pub use session::{Session, SessionOptions};
pub use shard::{Shard, ShardState, ShardStatus};
pub use slurm::Launcher;
pub use sweepgate_store::{BlockRecord, CellRecord, MetricRecord, SweepRecord};
pub use sweepgate_worker::Executable;
pub use sweepgate_worker::command::Seen;
