//! A plan and its runs to verdicts, and to the runs that are still needed.
//!
//! Internal to sweepgate. Everything here is a pure function of the plan and the runs.

mod early;
mod evaluate;
mod identity;
mod judge;
mod limits;
mod measure;
mod outcome;
mod power;
mod schedule;
mod scores;
mod series;
mod verdict;

use std::sync::Arc;

use sweepgate_core::RunTable;

pub use early::{Settled, Stop};
pub use evaluate::Evaluator;
pub use identity::{Identity, compare_runs};
pub use judge::{CellVerdict, Correction, GateVerdict, Judge, Subject, level_for};
pub use limits::Limit;
pub use measure::{Gathered, Measured, Reading, Shared, StatValue, pair};
pub use outcome::{Outcome, outcome};
pub use power::too_few_seeds;
pub use schedule::{Counted, Request, Schedule};
pub use series::Series;
pub use verdict::Verdict;

/// Whatever runs there are of each of a plan's cells, in the order of its cells.
pub type Runs = [Arc<RunTable>];

/// The confidence of every interval that a report shows.
pub const LEVEL: f64 = 0.95;

/// The p-value that divides a finding from noise.
pub const SIGNIFICANT: f64 = 0.05;
