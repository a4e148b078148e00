//! A sweep as Polars frames: its runs, and its stats in long form.
//!
//! Release builds leave Polars unoptimised. So frames are filled and read through their Arrow
//! arrays, whose generic code is optimised with this crate, and Polars itself is asked only for a
//! few operations on whole columns.

pub(crate) mod columns;
pub(crate) mod notes;
pub(crate) mod rare;
mod runs;
mod schema;
mod stats;

pub(crate) use runs::RunsFrame;
pub use stats::{StatsFrame, StatsPivot};
