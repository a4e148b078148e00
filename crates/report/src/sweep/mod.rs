//! The reports of a sweep.
//!
//! [`sections`] chooses what to say, as [`parts`] that belong to no medium. The terminal, Markdown
//! and HTML each pick their sections, set how much of each they have room for, and write them out.

mod charts;
mod html;
mod junit;
mod markdown;
mod parts;
mod sections;
mod terminal;

use rayon::prelude::*;
use sweepgate_analysis::report::Report;
use sweepgate_core::text::shell_quote;
pub use terminal::terminal;

use crate::{Error, File};

/// What a report needs that depends on where the spec lies.
#[derive(Clone, Debug)]
pub struct Context {
    /// Such as `sweepgate replay experiments/normal.yaml`; a cell and a seed complete it.
    pub replay: String,
}

/// `report.md`, `report.json`, `report.html`, `junit.xml` and the charts.
///
/// Only the page uses `context`, so the rest is the same wherever the spec lies.
pub fn files(report: &Report, context: &Context) -> Result<Vec<File>, Error> {
    let figures = charts::figures(report);
    let file = |path: &str, bytes: Vec<u8>| Ok(vec![File { path: path.to_owned(), bytes }]);
    let texts: [&(dyn Fn() -> Result<Vec<File>, Error> + Sync); 4] = [
        &|| file("report.md", markdown::markdown(report, &figures).into()),
        &|| file("report.json", crate::json(report)),
        &|| file("report.html", html::html(report, &figures, context)?.into()),
        &|| file("junit.xml", junit::junit(report).into()),
    ];
    let drawings = figures.par_iter().map(|figure| figure.chart.files(&figure.stem));
    let made: Result<Vec<_>, _> = texts.par_iter().map(|make| make()).chain(drawings).collect();
    Ok(made?.into_iter().flatten().collect())
}

impl Context {
    /// The command that replays `cell`, up to the seed.
    pub fn replay_of(&self, cell: &str) -> String {
        let end_of_options = if cell.starts_with('-') { " --" } else { "" };
        format!("{}{end_of_options} {}", self.replay, shell_quote(cell))
    }
}
