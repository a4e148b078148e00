//! Cuts stored runs down to those that count, so that nothing else in a store can reach a report.

use std::sync::Arc;

use sweepgate_core::{Column, GameInfo, RunTable, Values};
use sweepgate_gates::Counted;
use sweepgate_spec::{Plan, Seeds};

/// Each played cell's counted runs; the other cells' tables as they are.
pub(crate) fn only_counted(
    plan: &Plan,
    model: Option<&GameInfo>,
    runs: Vec<Arc<RunTable>>,
    counted: &[Counted],
) -> Vec<Arc<RunTable>> {
    let cut = |((cell, table), counted): ((_, Arc<RunTable>), &Counted)| {
        let rows: usize = counted.blocks.iter().map(Vec::len).sum();
        if !plan.is_played(cell) || (rows == table.len() && is_tidy(&table, model)) {
            return table;
        }
        Arc::new(select(&table, counted.pooled(), model))
    };
    plan.cells.iter().zip(runs).zip(counted).map(cut).collect()
}

/// The runs of `table` on the given seeds.
pub(crate) fn on_seeds(
    table: &RunTable,
    seeds: impl IntoIterator<Item = Seeds>,
    model: Option<&GameInfo>,
) -> RunTable {
    let rows = seeds.into_iter().flat_map(Seeds::iter).flat_map(|seed| table.rows_of(seed));
    select(table, rows.collect(), model)
}

/// Some rows, under columns that owe nothing to other rows or to the order in which runs arrived:
/// a model's declared metrics, or those of a command's that have a value, by name.
fn select(table: &RunTable, mut rows: Vec<usize>, model: Option<&GameInfo>) -> RunTable {
    rows.sort_unstable();
    rows.dedup();
    let table = table.select(&rows);
    if is_tidy(&table, model) {
        return table;
    }
    let mut columns: Vec<Column> = Vec::new();
    if let Some(model) = model {
        for metric in &model.metrics {
            let values = table.column(&metric.name).cloned();
            let values = values.unwrap_or_else(|| Values::missing(metric.kind, table.len()));
            columns.push(Column { name: metric.name.clone(), values });
        }
    } else {
        columns.extend(table.columns().iter().filter(|c| c.values.kind().is_some()).cloned());
        columns.sort_by(|a, b| a.name.cmp(&b.name));
    }
    RunTable::from_parts(table.seeds().to_vec(), columns, table.failures().clone()).unwrap_or(table)
}

fn is_tidy(table: &RunTable, model: Option<&GameInfo>) -> bool {
    let names = table.columns().iter().map(|column| &column.name);
    match model {
        Some(model) => names.eq(model.metrics.iter().map(|metric| &metric.name)),
        None => names.is_sorted() && table.columns().iter().all(|c| c.values.kind().is_some()),
    }
}
