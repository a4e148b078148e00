//! The vocabulary that every other crate shares: models, knobs, random streams and run tables.
//!
//! Internal to sweepgate: only what the `sweepgate` crate re-exports is stable. Nothing here
//! touches a file, a clock or a process.

mod column;
mod description;
mod error;
mod game;
pub mod interruption;
mod knobs;
mod model;
mod rng;
mod run;
mod sparse;
mod table;
mod table_builder;
pub mod text;
mod value;

pub use column::{Column, Values};
pub use description::{
    Cap, Description, GameInfo, Knob, KnobInfo, KnobKind, Metric, MetricInfo, MetricKind,
};
pub use error::Error;
pub use game::{Game, Prepared, is_playing};
pub use knobs::{FileReader, KnobValues, Knobs};
pub use model::Model;
pub use rng::Rng;
pub use run::{MetricValue, Run};
pub use sparse::SparseValues;
pub use table::{Failure, FailureKind, RunTable};
pub use table_builder::TableBuilder;
pub use value::{MAX_EXACT_INTEGER, Value};
