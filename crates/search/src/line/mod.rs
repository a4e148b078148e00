//! Searches along one knob: for a cliff, and for the value that hits a target.
//!
//! Both look about on one set of seeds and answer from another, so that the luck which steered a
//! search cannot also vouch for it. Neither uses the spec's own seeds.

mod cliff;
mod each;
mod equation;
mod evaluator;
mod problem;
mod range;
mod residual;
mod root;
mod solve;

use serde::Serialize;
use sweepgate_core::Value;
use sweepgate_measure::StatValue;
use sweepgate_spec::Seeds;

pub use cliff::{Cliff, CliffFinding, StatChange, cliff};
pub use each::{SolutionRow, SolutionTable, solve_each};
pub use solve::{Solution, SolveFinding, solve};

/// The `format` of the JSON that the searches give.
const FORMAT: u32 = 1;

/// Where to search.
#[derive(Clone, Debug, Default)]
pub struct Question {
    pub knob: String,
    /// In either order.
    pub between: [f64; 2],
    /// An arm or a cell, which gives the other knobs their values.
    pub arm: Option<String>,
    /// Knobs of the grid to pool over, besides the spec's situations.
    pub over: Vec<String>,
    /// Seeds a value; by default, as many as the spec's blocks hold.
    pub seeds: Option<u64>,
    /// Each gives an independent search.
    pub search_seed: u32,
}

/// What a search played, whatever it found.
#[derive(Clone, Debug, Serialize)]
pub struct Trace {
    pub format: u32,
    pub knob: String,
    pub stat: String,
    /// The arm, with its grid's other knobs; `None` if the spec has neither.
    pub arm: Option<String>,
    /// The knobs that the stat is pooled over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub over: Vec<String>,
    pub range: [f64; 2],
    /// The runs that the answer rests on, whether played now or stored earlier.
    pub runs: u64,
    /// How many of them failed or lack a value, as `max_failed` allows.
    pub failed: usize,
    pub search: Stage,
    pub confirmation: Stage,
    #[serde(skip)]
    pub knob_unit: String,
    #[serde(skip)]
    pub stat_unit: String,
    #[serde(skip)]
    pub is_rate: bool,
}

/// The values of the knob that were played on one set of seeds.
#[derive(Clone, Debug, Serialize)]
pub struct Stage {
    #[serde(serialize_with = "serialize_seeds")]
    pub seeds: Seeds,
    /// Ascending.
    pub levels: Vec<SearchLevel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SearchLevel {
    #[serde(serialize_with = "serialize_knob")]
    pub value: f64,
    pub estimate: StatValue,
    /// What `solve` aimed for, on the same seeds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<f64>,
}

impl Stage {
    pub fn at(&self, value: f64) -> Option<&SearchLevel> {
        self.levels.iter().find(|level| level.value == value)
    }
}

/// A whole value stays whole, for programs that read it back into an integer knob.
fn serialize_knob<S: serde::Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    Value::Number(*value).serialize(serializer)
}

/// As a spec would declare them.
fn serialize_seeds<S: serde::Serializer>(seeds: &Seeds, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("from", seeds.from), ("count", seeds.count), ("step", seeds.step)])
}
