//! The reports of a sweep.
//!
//! To add a section, write a method under [`sections`] and list it in [`document`].

mod browser;
mod charts;
mod junit;
mod sections;
mod select;

use rayon::prelude::*;
use sweepgate_analysis::frames::StatsPivot;
use sweepgate_analysis::report::Report;

use crate::diff::against;
use crate::document::{self, Document, Text};
use crate::{CellCommand, Error, File};
use charts::Figure;
use sections::{Medium, Sections};

/// A terminal's reader starts at the bottom, so what calls for action goes there, in this order.
const LAST_IN_A_TERMINAL: [&str; 4] = ["Flags", "Failed runs", "What to do next", against::HEADING];

/// The report for a terminal, with ANSI styles.
pub fn terminal(report: &Report, stats: &StatsPivot, replay: &CellCommand) -> String {
    document::terminal(&document(report, stats, &[], replay, None, Medium::Terminal))
}

/// `report.md`, `report.json`, `report.html`, `junit.xml` and the charts.
///
/// Only the page uses `replay` and `apply`, so the rest is the same wherever the spec lies.
pub fn files(
    report: &Report,
    stats: &StatsPivot,
    replay: &CellCommand,
    apply: &CellCommand,
) -> Result<Vec<File>, Error> {
    let figures = charts::figures(report, stats);
    let document = |medium| document(report, stats, &figures, replay, Some(apply), medium);
    let markdown = document(Medium::Markdown);
    let file = |path: &str, bytes: Vec<u8>| Ok(vec![File { path: path.to_owned(), bytes }]);
    let makers: [&(dyn Fn() -> Result<Vec<File>, Error> + Sync); 5] = [
        &|| file("report.md", document::markdown(&markdown).into()),
        &|| file("report.json", crate::json(report)),
        &|| file("report.html", document::html(&document(Medium::Html))?.into()),
        &|| file("junit.xml", junit::junit(report)?.into()),
        &|| markdown.chart_files(),
    ];
    let made: Result<Vec<_>, _> = makers.par_iter().map(|make| make()).collect();
    Ok(made?.into_iter().flatten().collect())
}

fn document(
    report: &Report,
    stats: &StatsPivot,
    figures: &[Figure],
    replay: &CellCommand,
    apply: Option<&CellCommand>,
    medium: Medium,
) -> Document {
    let sections = Sections { report, stats, replay, medium, figures, placed: Default::default() };
    let (size, blocks) = (sections.size(), sections.blocks());
    let (subject, about) = match medium {
        Medium::Terminal => (format!("{}: {size}", report.name), String::new()),
        Medium::Markdown | Medium::Html => (report.name.clone(), format!("{size}. {blocks}")),
    };
    let mut document = Document::new(Text::outcome(report.outcome), subject);
    document.lead.paragraph(&report.reason);
    match apply.filter(|_| medium == Medium::Html) {
        Some(apply) => sections.add_opening(&mut document.lead, apply),
        None => _ = document.lead.bullets(&report.findings),
    }
    document.lead.note(about);
    document.sections = vec![
        against::section(report.against.as_ref()),
        sections.advice(),
        sections.failed_runs(),
        sections.gates(),
        sections.curves(),
        sections.items(),
        sections.groups(),
        sections.cells(),
        sections.flags(),
        sections.baseline(),
        sections.knobs(),
        sections.distributions(),
    ];
    if medium == Medium::Terminal {
        let place = |heading: &str| LAST_IN_A_TERMINAL.iter().position(|last| *last == heading);
        document.sections.sort_by_key(|section| place(section.heading()));
    }
    document
}
