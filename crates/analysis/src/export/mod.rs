//! A sweep's runs and stats as tables for other tools.

mod frame;
mod layout;
pub(crate) mod notes;
mod runs;
mod summary;

pub use runs::runs_parquet;
pub use summary::summary_csv;
