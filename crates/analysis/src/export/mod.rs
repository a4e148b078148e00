//! A sweep's frames as files for other tools.

mod pages;
mod parquet;
mod summary;
mod table;

pub(crate) use crate::frames::notes;
pub use parquet::{runs_parquet, stats_parquet};
pub use summary::summary_csv;
pub use table::table_csv;
