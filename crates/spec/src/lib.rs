//! YAML and expressions to a validated [`Plan`], or to every mistake in them, each with its place.
//!
//! Internal to sweepgate. Reads no files: the caller hands over the text, and answers what the spec
//! asks about the world through [`Environment`].

mod check;
pub mod command;
mod diagnostic;
mod expr;
mod keys;
mod knobs;
mod percent;
mod plan;
mod read;
mod schema;
mod seeds;
mod yaml;

pub use check::{Bound, Check, Side, Stat, Summary, Target};
pub use diagnostic::{Diagnostic, Diagnostics, Source};
pub use expr::{Arithmetic, Comparison, Expr};
pub use knobs::{KnobSpace, Link};
pub use percent::is_percent_name;
pub use plan::*;
pub use read::{DataCell, DataShape, Environment, Observed, Options, name_of, plan};
pub use schema::json_schema;
pub use seeds::{Block, BlockSeeds, Seeds};

/// Sizes past which a spec is refused at once, rather than run slowly.
pub mod limits {
    pub const SPEC_BYTES: usize = 4 << 20;
    pub const NESTING: usize = 64;
    pub const CELLS: usize = 100_000;
    pub const RUNS: u64 = 20_000_000;
    pub const BLOCKS: usize = 1_000;
}
