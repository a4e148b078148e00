//! The one way from runs to a number.
//!
//! Internal to sweepgate. An [`Evaluator`] gives expressions a value in each run of a cell, and a
//! [`StatColumn`] holds those of one stat. A [`Slice`] of its runs gives an estimate, and a [`Pair`] of
//! slices a contrast. [`split`] gives a slice for each group of a pool of cells. No other crate pairs runs, or chooses a statistical method for a stat.

mod audit;
mod change;
mod column;
mod estimate;
mod evaluate;
mod evaluated;
mod groups;
mod identity;
mod items;
mod key;
mod labels;
mod lists;
mod pair;
mod range;
mod scores;
mod shift;
mod slice;
mod variation;
mod view;

pub use audit::audit;
pub use change::ChangeTest;
pub use column::StatColumn;
pub use estimate::{Estimator, StatValue};
pub use evaluate::Evaluator;
pub use evaluated::Evaluated;
pub use groups::{Groups, PoolCell, split};
pub use identity::{Identity, compare_runs, spread_like};
pub use items::{ItemStats, ItemTable};
pub use key::{GroupKey, NONE};
pub use pair::{Pair, shared_seeds};
pub use shift::Shift;
pub use slice::Slice;
pub use variation::Variation;

/// The confidence of an interval, unless it is a band's.
pub const LEVEL: f64 = 0.95;

/// The p-value that divides a finding from noise.
pub const SIGNIFICANT: f64 = 0.05;
