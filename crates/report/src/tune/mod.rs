//! What `tune` found: the report, the chart and the values to ship.

mod chart;
mod document;
mod values;

use sweepgate_gates::Outcome;
use sweepgate_search::tune::Tuning;

use crate::{Error, File, json};
pub use document::document;

/// The tuned values as arms for the spec, and as one flat object. Only a pass has them.
pub const VALUE_FILES: [&str; 2] = ["tuned.yaml", "tuned.json"];

/// None of the names is one that a sweep's report uses.
pub fn files(tuning: &Tuning) -> Result<Vec<File>, Error> {
    let mut files = document(tuning).chart_files()?;
    files.push(File { path: "tune.json".to_owned(), bytes: json(tuning) });
    if tuning.outcome == Outcome::Accepted {
        let contents = [values::arms(tuning).into_bytes(), json(&tuning.game_knobs)];
        let file = |(path, bytes): (&str, _)| File { path: path.to_owned(), bytes };
        files.extend(VALUE_FILES.into_iter().zip(contents).map(file));
    }
    Ok(files)
}
