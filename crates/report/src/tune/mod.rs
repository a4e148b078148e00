//! What `tune` found: the report, the chart and the values to ship.

mod chart;
mod document;
mod obstacles;
mod values;

use sweepgate_core::{KnobValues, Value};
use sweepgate_gates::Outcome;
use sweepgate_search::tune::Tuning;

use crate::{Error, File, json};
pub use document::document;

/// The tuned values as arms for the spec, and as one flat object. Only a pass has them.
pub const VALUE_FILES: [&str; 2] = ["tuned.yaml", "tuned.json"];

/// What the report needs to know of the spec.
pub struct TunedSpec {
    pub candidates: Vec<TunedCandidate>,
    /// Of each searched knob.
    pub units: Vec<String>,
    /// The answer as the game takes it: a linked knob gives way to those that it drives.
    pub game_knobs: KnobValues,
}

/// Tuned cells that differ only in their situations.
pub struct TunedCandidate {
    /// Empty if the spec has no arms, and only situations in its grid.
    pub name: String,
    pub arm: Option<String>,
    /// Each cell's place in the grid.
    pub points: Vec<Vec<(String, Value)>>,
}

/// None of the names is one that a sweep's report uses.
pub fn files(tuning: &Tuning, spec: &TunedSpec) -> Result<Vec<File>, Error> {
    let mut files = document(tuning, spec).chart_files()?;
    files.push(File { path: "tune.json".to_owned(), bytes: json(tuning) });
    if tuning.outcome == Outcome::Accepted {
        let contents =
            [values::arms(tuning, &spec.candidates).into_bytes(), json(&spec.game_knobs)];
        let file = |(path, bytes): (&str, _)| File { path: path.to_owned(), bytes };
        files.extend(VALUE_FILES.into_iter().zip(contents).map(file));
    }
    Ok(files)
}
