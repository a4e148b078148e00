//! The reports of a sweep.

use sweepgate_analysis::report::Report;

use crate::console::{Page, outcome_style};
use crate::{Error, File};

/// What a report needs that depends on where the spec lies.
#[derive(Clone, Debug)]
pub struct Context {
    /// Such as `sweepgate replay experiments/normal.yaml`; a cell and a seed complete it.
    pub replay: String,
}

/// The report for a terminal, with ANSI styles.
pub fn terminal(report: &Report, _context: &Context) -> String {
    let mut page = Page::new();
    page.banner(report.outcome.as_str(), outcome_style(report.outcome), &report.name);
    page.paragraph(&report.reason);
    for sentence in report.findings.iter().chain(&report.advice) {
        page.bullet(sentence);
    }
    page.finish()
}

/// The report's files.
pub fn files(report: &Report, _context: &Context) -> Result<Vec<File>, Error> {
    Ok(vec![File { path: "report.json".to_owned(), bytes: crate::json(report) }])
}
