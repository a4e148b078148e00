//! One cell's runs, with the report's stats evaluated on them.

use sweepgate_core::Rng;
use sweepgate_gates::CellRuns;
use sweepgate_measure::{Evaluated, Evaluator, StatColumn};
use sweepgate_spec::CellId;

use super::Sweep;
use crate::report::FailedRun;

/// The rest are in `logs/`.
const MOST_FAILURES: usize = 10;

/// A cell, with its stats evaluated.
pub(super) struct CellView<'a> {
    pub sweep: &'a Sweep<'a>,
    pub runs: CellRuns<'a>,
    pub evaluator: Evaluator<'a>,
    /// One for each of the catalog's stats, unless the view is [bare](Self::bare).
    pub columns: Vec<StatColumn<'a>>,
    pub pooled: Vec<usize>,
}

impl<'a> CellView<'a> {
    pub fn new(sweep: &'a Sweep<'a>, id: CellId) -> Self {
        let view = Self::bare(sweep, id);
        let stats = sweep.catalog.stats.iter();
        let columns = stats.map(|entry| StatColumn::new(&view.evaluator, &entry.stat)).collect();
        Self { columns, ..view }
    }

    /// Without the stats.
    pub fn bare(sweep: &'a Sweep<'a>, id: CellId) -> Self {
        let runs = sweep.runs_of(id);
        let evaluator = Evaluator::new(sweep.plan, runs.cell, runs.table);
        Self { sweep, runs, evaluator, columns: Vec::new(), pooled: runs.counted.pooled() }
    }

    /// The name and rows of each block that the cell played.
    pub fn blocks(&self) -> impl Iterator<Item = (&'a str, &'a [usize])> + Clone {
        let blocks = self.sweep.plan.blocks.iter().zip(&self.runs.counted.blocks);
        blocks.filter(|(_, rows)| !rows.is_empty()).map(|(block, rows)| (&*block.name, &**rows))
    }

    pub fn is_played(&self) -> bool {
        self.sweep.plan.is_played(self.runs.cell)
    }

    pub fn has_failed(&self, row: usize) -> bool {
        self.runs.table.has_failed(row)
    }

    /// The pooled rows of runs that did not fail, and in which `series` is finite. Of a run's several
    /// rows one is taken, so that they are independent.
    pub fn finite_rows(&self, series: &Evaluated) -> impl Iterator<Item = usize> {
        let is_finite = move |&row: &usize| series.values[row].is_finite() && !self.has_failed(row);
        let seeds = self.runs.table.seeds();
        let runs = self.pooled.chunk_by(|&a, &b| seeds[a] == seeds[b]);
        let one = |rows: &[usize]| match rows {
            [only] => *only,
            _ => rows[(Rng::new(seeds[rows[0]], "row").next_u64() % rows.len() as u64) as usize],
        };
        runs.map(one).filter(is_finite)
    }

    pub fn failures(&self) -> Vec<FailedRun> {
        let table = self.runs.table;
        let failed = |&row: &usize| {
            let (&seed, failure) = table.failures().get_key_value(&table.seeds()[row])?;
            Some(FailedRun { seed, status: failure.kind.as_str(), cause: failure.cause.clone() })
        };
        self.pooled.iter().filter_map(failed).take(MOST_FAILURES).collect()
    }
}
