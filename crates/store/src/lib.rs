//! The run store: one SQLite file, `runs.sqlite`, in a results folder.
//!
//! Internal to sweepgate, but the file's format is public and lasts: `docs/results.md` describes it.
//! The store keeps runs and finds them again. It does not know what a plan is, or which runs count.

mod chunk;
mod error;
mod format;
mod json;
mod lease;
mod lock;
mod reader;
mod record;
mod sweeps;
mod writer;

pub use chunk::SeedRange;
pub use error::Error;
pub use json::knobs_key;
pub use lock::FolderLock;
pub use reader::{Attempt, Reader, Series};
pub use record::{
    BlockRecord, CellRecord, CommandRecord, MetricRecord, SeriesId, ShardRecord, StatRecord,
    SweepRecord, UntilDecidedRecord,
};
pub use sweeps::{Pruned, SweepEntry};
pub use writer::Writer;

/// The store's name inside a results folder.
pub const FILE_NAME: &str = "runs.sqlite";
