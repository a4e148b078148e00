//! YAML and expressions to a validated [`Plan`], or to every mistake in them, each with its place.
//!
//! Internal to sweepgate. Reads no files: the caller hands over the text, and answers what the spec
//! asks about the world through [`Environment`].

mod check;
pub mod command;
mod diagnostic;
mod expr;
mod grouping;
mod keys;
mod knobs;
pub mod metric_name;
mod observed;
mod percent;
mod plan;
mod read;
mod relations;
mod scalar;
mod schema;
mod seeds;
mod stopping;
mod target;
pub mod versus;
mod yaml;

pub use check::{Bound, Check, Reference, Side, Stat, Summary, Target};
pub use diagnostic::{Diagnostic, Diagnostics, Source};
pub use expr::{Arithmetic, Comparison, Expr, ListFunction, is_in, items_in, spell_name};
pub use grouping::{CellId, CellPool, GroupedStat, Grouping, ITEM, ItemList, Origin};
pub use knobs::{KnobSpace, Link};
pub use observed::{Observed, rare_among};
pub use percent::is_percent_name;
pub use plan::*;
pub use read::{DataCell, DataShape, Environment, Options, name_of, plan};
pub use relations::pools;
pub use schema::json_schema;
pub use seeds::{Block, BlockSeeds, Seeds};
pub use stopping::{Stopping, UntilDecided};
pub use target::{NamedTarget, TargetRule};

/// Sizes past which a spec is refused at once, rather than run slowly.
pub mod limits {
    pub const SPEC_BYTES: usize = 4 << 20;
    pub const NESTING: usize = 64;
    pub const CELLS: usize = 100_000;
    pub const RUNS: u64 = 20_000_000;
    /// Of one stat, in all cells together.
    pub const GROUPS: usize = 10_000;
    pub const BLOCKS: usize = 1_000;
    /// More than this many metrics that fewer than one row in [`RARE_ONE_IN`] has are not refused, but
    /// taken for ids.
    pub const RARE_METRICS: usize = 1_000;
    pub const RARE_ONE_IN: usize = 20;
}
