//! summary.csv.

use std::collections::BTreeSet;

use polars::prelude::{CsvWriter, SerWriter};
use sweepgate_core::{MetricKind, Value};

use super::frame::{self, Cells, Kinds, free_name};
use crate::report::{CellReport, Report, StatValue, Summary};

const POOLED: &str = "pooled";

/// A row for each cell, block and stat, with `pooled` as a last block. The knobs that differ between
/// cells come last. A missing value and an unbounded end are empty.
pub fn summary_csv(report: &Report) -> Result<Vec<u8>, String> {
    let mut columns = columns(report);
    for cell in &report.cells {
        let blocks = (cell.blocks.iter())
            .map(|(name, block)| (free_name(name, "block ", |name| name == POOLED), block));
        for (block, summary) in blocks.chain([(POOLED.to_owned(), &cell.pooled)]) {
            for (stat, estimate) in &summary.stats {
                let knobs = report.varied.keys().map(|name| cell.knobs.get(name).cloned());
                let row = row(cell, &block, summary, stat, estimate).into_iter().chain(knobs);
                for ((_, cells), value) in columns.iter_mut().zip(row) {
                    cells.push(value.map(inert));
                }
            }
        }
    }
    let mut csv = Vec::new();
    frame::drain(&mut columns)
        .and_then(|mut frame| CsvWriter::new(&mut csv).n_threads(1).finish(&mut frame))
        .map_err(|error| error.to_string())?;
    Ok(csv)
}

fn columns(report: &Report) -> Vec<(String, Cells)> {
    let group = |names: &[&str], cells: fn() -> Cells| -> Vec<_> {
        names.iter().map(|&name| (name.to_owned(), cells())).collect()
    };
    let mut columns = group(&["cell", "arm", "block", "stat"], || Cells::Texts(Vec::new()));
    columns.extend(group(&["value", "ci_low", "ci_high"], || Cells::Numbers(Vec::new())));
    columns.extend(group(&["at_least", "at_most"], || Cells::Bools(Vec::new())));
    columns.extend(group(&["runs", "failed"], || Cells::Integers(Vec::new())));
    columns.extend(group(&["verdict"], || Cells::Texts(Vec::new())));
    let mut taken: BTreeSet<String> = columns.iter().map(|(name, _)| name.clone()).collect();
    for name in report.varied.keys() {
        let mut kinds = Kinds::default();
        let values = report.cells.iter().filter_map(|cell| cell.knobs.get(name));
        values.for_each(|value| kinds.add(MetricKind::of(value)));
        let name = free_name(name, "knob.", |name| taken.contains(name) || is_formula(name));
        taken.insert(name.clone());
        columns.push((name, kinds.cells()));
    }
    columns
}

fn row(
    cell: &CellReport,
    block: &str,
    summary: &Summary,
    stat: &str,
    estimate: &StatValue,
) -> [Option<Value>; 12] {
    let finite = |number: f64| number.is_finite().then_some(number.into());
    [
        Some(cell.name.as_str().into()),
        cell.arm.as_deref().map(Value::from),
        Some(block.into()),
        Some(stat.into()),
        finite(estimate.value),
        estimate.ci.and_then(|[low, _]| finite(low)),
        estimate.ci.and_then(|[_, high]| finite(high)),
        Some(estimate.at_least.into()),
        Some(estimate.at_most.into()),
        finite(summary.runs as f64),
        finite(summary.failed as f64),
        cell.verdict.map(|verdict| verdict.as_str().into()),
    ]
}

/// A spreadsheet shows text behind an apostrophe as it is, and does not run it.
fn inert(value: Value) -> Value {
    match value.as_text() {
        Some(text) if is_formula(text) => format!("'{text}").as_str().into(),
        _ => value,
    }
}

fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}
