//! The frame of runs.

use std::collections::BTreeSet;

use polars::prelude::{DataFrame, PolarsResult};
use sweepgate_core::Value;
use sweepgate_gates::{Counted, Runs};
use sweepgate_measure::Evaluator;
use sweepgate_spec::{Cell, Plan};

use super::columns::{self, ColumnBuilder};
use super::notes::Notes;
use super::rare;
use super::schema::{ExportedCell, RunsSchema};

const ROWS_IN_A_BATCH: usize = 1 << 16;
/// Long lists make a batch shorter, so that it holds about this many items.
const ITEMS_IN_A_BATCH: usize = 1 << 18;

/// A row for each counted row of the selected cells: in the plan's order of cells, then by block,
/// then by seed. It is built a batch at a time, so its memory does not grow with the sweep.
pub(crate) struct RunsFrame<'a> {
    plan: &'a Plan,
    cells: Vec<ExportedCell<'a>>,
    rare: BTreeSet<String>,
    schema: RunsSchema,
}

impl<'a> RunsFrame<'a> {
    pub fn new(plan: &'a Plan, runs: &'a Runs, counted: &'a [Counted]) -> Self {
        let cells: Vec<ExportedCell> = (plan.cells.iter().zip(runs).zip(counted))
            .map(|((cell, table), counted)| ExportedCell { cell, table, counted })
            .filter(|runs| runs.cell.selected)
            .collect();
        let rare = rare::names(plan, runs);
        Self { plan, schema: RunsSchema::new(plan, &cells, &rare), rare, cells }
    }

    pub fn notes(&self) -> &Notes {
        &self.schema.notes
    }

    /// The frame's columns, without rows.
    pub fn empty(&self) -> PolarsResult<DataFrame> {
        columns::drain(&mut self.schema.columns.clone())
    }

    pub fn for_each_batch(
        &self,
        mut take: impl FnMut(&DataFrame) -> PolarsResult<()>,
    ) -> PolarsResult<()> {
        let rows: usize =
            self.cells.iter().flat_map(|runs| &runs.counted.blocks).map(Vec::len).sum();
        let items_a_row = self.schema.items / rows.max(1);
        let batch = (ITEMS_IN_A_BATCH / items_a_row.max(1)).clamp(1, ROWS_IN_A_BATCH);
        let (mut columns, mut room) = (self.schema.columns.clone(), batch);
        for ExportedCell { cell, table, counted } in &self.cells {
            let evaluator = Evaluator::new(self.plan, cell, table);
            let rare = self.notes().rare_metrics.as_ref().map(|_| rare::packed(&self.rare, table));
            for (block, rows) in self.plan.blocks.iter().zip(&counted.blocks) {
                let mut rest = &rows[..];
                while !rest.is_empty() {
                    let (rows, later) = rest.split_at(room.min(rest.len()));
                    append(&mut columns, self.notes(), cell, &block.name, &evaluator, rows);
                    if let (Some(rare), Some((_, last))) = (&rare, columns.last_mut()) {
                        rows.iter().for_each(|&row| last.push(rare[row].clone()));
                    }
                    (rest, room) = (later, room - rows.len());
                    if room == 0 {
                        take(&columns::drain(&mut columns)?)?;
                        room = batch;
                    }
                }
            }
        }
        take(&columns::drain(&mut columns)?)
    }
}

fn append(
    columns: &mut [(String, ColumnBuilder)],
    notes: &Notes,
    cell: &Cell,
    block: &str,
    evaluator: &Evaluator,
    rows: &[usize],
) {
    let [(_, name), (_, arm), (_, blocks), (_, seeds), (_, status), rest @ ..] = columns else {
        unreachable!("the five fixed columns come first");
    };
    let table = evaluator.table();
    let failure = |row: usize| table.failures().get(&table.seeds()[row]).map(|f| f.kind);
    name.repeat(Some(cell.name.as_str().into()), rows.len());
    arm.repeat(cell.arm.as_deref().map(Value::from), rows.len());
    blocks.repeat(Some(block.into()), rows.len());
    seeds.extend_seeds(rows.iter().map(|&row| table.seeds()[row]));
    let (knobs, metrics) = rest.split_at_mut(notes.knobs.len());
    for (note, (_, cells)) in notes.knobs.iter().zip(knobs) {
        cells.repeat(evaluator.knobs().get(&note.name).cloned(), rows.len());
    }
    for rows in rows.chunk_by(|&a, &b| failure(a) == failure(b)) {
        let failure = failure(rows[0]);
        status.repeat(Some(failure.map_or("ok", |kind| kind.as_str()).into()), rows.len());
        for (note, (_, cells)) in notes.metrics.iter().zip(&mut *metrics) {
            // For a metric that this cell lacks, the evaluator would give a knob of that name.
            let exists = note.expr.is_some() || table.column(&note.name).is_some();
            if failure.is_some() || !exists {
                cells.repeat(None, rows.len());
                continue;
            }
            cells.extend(&evaluator.metric(&note.name), rows);
        }
    }
}
