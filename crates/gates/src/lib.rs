//! A plan and its runs to verdicts, and to the runs that are still needed.
//!
//! Internal to sweepgate. Everything here is a pure function of the plan and the runs.

mod bound;
mod counted;
mod early;
pub mod groups;
mod judge;
mod judged;
mod outcome;
mod power;
mod provisional;
mod regression;
mod schedule;
mod seeds_needed;
mod undecided;
mod verdict;

pub use bound::{Correction, Limit, level_for};
pub use counted::{CellRuns, Counted, Runs, Settled, Stop};
pub use judge::{Judge, judge_all};
pub use judged::{CellVerdict, GateVerdict};
pub use outcome::{FailingFlag, Outcome, outcome, winners};
pub use power::{thin_means, too_few_seeds};
pub use regression::{GateChange, Movement, Tolerance, gate_changes};
pub use schedule::{Request, Schedule};
pub use seeds_needed::{MOST_ADVISED, SeedsNeeded};
pub use verdict::Verdict;
