//! Choices of cells and words that tables and charts share.

use indexmap::IndexMap;
use sweepgate_analysis::report::{CellReport, Comparison, Report, StatInfo};

use crate::format;

/// The `most` cells most worth showing among those `wanted`: in the spec's order if that is all
/// of them, since it is how the designer knows them.
pub(super) fn leading(
    report: &Report,
    most: usize,
    wanted: impl Fn(&CellReport) -> bool,
) -> Vec<&CellReport> {
    let mut cells: Vec<usize> = report
        .ranking
        .iter()
        .copied()
        .filter(|&cell| wanted(&report.cells[cell]))
        .take(most + 1)
        .collect();
    if cells.len() <= most {
        cells.sort_unstable();
    }
    cells.iter().take(most).map(|&cell| &report.cells[cell]).collect()
}

pub(super) fn stat<'a>(report: &'a Report, text: &str) -> Option<&'a StatInfo> {
    report.stats.iter().find(|stat| stat.text == text)
}

/// The comparisons of each of the `most` cells most worth showing.
pub(super) fn compared(report: &Report, most: usize) -> Vec<Vec<&Comparison>> {
    let by_cell = report.comparisons.chunk_by(|a, b| a.cell == b.cell);
    let by_cell: IndexMap<&str, &[Comparison]> = by_cell.map(|all| (&*all[0].cell, all)).collect();
    let cells = leading(report, most, |cell| by_cell.contains_key(&*cell.name));
    cells.iter().map(|cell| by_cell[&*cell.name].iter().collect()).collect()
}

pub(super) fn reading(comparison: &Comparison) -> &'static str {
    match comparison {
        Comparison { identical: true, .. } => "identical",
        Comparison { noise_level: true, .. } => "within noise",
        Comparison { difference, .. } if *difference > 0.0 => "higher",
        _ => "lower",
    }
}

/// With its unit, unless the name already has it, as `median(survival_s)` does.
pub(super) fn stat_heading(stat: &StatInfo) -> String {
    let is_named = stat.text.split(['(', ')', '_']).any(|word| word == stat.unit);
    format::with_unit(&stat.text, if is_named { "" } else { &stat.unit })
}
