//! A plan and its runs to verdicts, and to the runs that are still needed.
//!
//! Internal to sweepgate. Everything here is a pure function of the plan and the runs.

mod bound;
mod counted;
mod early;
mod judge;
mod outcome;
mod power;
mod schedule;
mod verdict;

pub use bound::Limit;
pub use counted::{CellRuns, Counted, Runs, Settled, Stop};
pub use judge::{CellVerdict, Correction, GateVerdict, Judge, judge_all, level_for};
pub use outcome::{FailingFlag, Outcome, outcome};
pub use power::{thin_means, too_few_seeds};
pub use schedule::{Request, Schedule};
pub use verdict::Verdict;
