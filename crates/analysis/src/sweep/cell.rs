//! One cell: its verdict, its stats and the flags that need no other cell.

use sweepgate_core::Rng;
use sweepgate_gates::{CellRuns, CellVerdict};
use sweepgate_measure::{Evaluated, Evaluator, StatColumn};
use sweepgate_spec::CellId;

use super::breakdown::Measured;
use super::{Analysed, Sweep, flags, gate, summary, tested_flags};
use crate::report::{CellReport, Decides, FailedRun};

/// The rest are in `logs/`.
const MOST_FAILURES: usize = 10;

/// A cell, with its stats evaluated.
pub(super) struct CellView<'a> {
    pub sweep: &'a Sweep<'a>,
    pub runs: CellRuns<'a>,
    pub evaluator: Evaluator<'a>,
    /// One for each of the catalog's stats.
    pub columns: Vec<StatColumn<'a>>,
    pub pooled: Vec<usize>,
}

impl<'a> CellView<'a> {
    pub fn new(sweep: &'a Sweep<'a>, id: CellId) -> Self {
        let runs = sweep.runs_of(id);
        let evaluator = Evaluator::new(sweep.plan, runs.cell, runs.table);
        let columns = sweep
            .catalog
            .stats
            .iter()
            .map(|entry| StatColumn::new(&evaluator, &entry.stat))
            .collect();
        Self { sweep, runs, evaluator, columns, pooled: runs.counted.pooled() }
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

    fn failures(&self) -> Vec<FailedRun> {
        let table = self.runs.table;
        let failed = |&row: &usize| {
            let (&seed, failure) = table.failures().get_key_value(&table.seeds()[row])?;
            Some(FailedRun { seed, status: failure.kind.as_str(), cause: failure.cause.clone() })
        };
        self.pooled.iter().filter_map(failed).take(MOST_FAILURES).collect()
    }
}

pub(super) fn analyse(
    sweep: &Sweep,
    id: CellId,
    judged: CellVerdict,
    measured: &[Measured],
) -> Analysed {
    let (plan, view) = (sweep.plan, CellView::new(sweep, id));
    let CellRuns { cell, counted, .. } = view.runs;
    let is_candidate = plan.accept.any.contains(&id);
    let (blocks, pooled) = summary::summaries(&view);
    let decides = match plan.accept.all.contains(&id) {
        true => (!cell.gates.is_empty() || !plan.fail_on.is_empty()).then_some(Decides::All),
        false => is_candidate.then_some(Decides::Any),
    };
    let mut report = CellReport {
        name: cell.name.clone(),
        arm: cell.arm.clone(),
        knobs: view.evaluator.knobs().clone(),
        verdict: judged.verdict,
        decides,
        stopped_after: counted.stopped_after(),
        missing: counted.missing,
        blocks,
        pooled,
        gates: Vec::new(),
        flags: Vec::new(),
        failures: view.failures(),
        values: summary::run_values(&view),
        seeds: summary::notable_seeds(&view).filter(|_| view.is_played()),
        is_baseline: sweep.baselines.contains(&id),
    };
    let gates = cell.gates.iter().zip(&judged.gates);
    report.gates = gates
        .map(|(applied, judged)| {
            let line = plan.gates[applied.gate].grouped.map(|at| &measured[at]);
            let line = line.and_then(|all| all.breakdown.lines.get(*all.lines.get(&applied.line)?));
            gate::report(&view, &report, (applied, judged), line, plan.accept.candidates_with(id))
        })
        .collect();
    report.flags = flags::of_cell(&view, &report, &judged);
    let (suspected, divides) = (tested_flags::of_cell(&view, &report), Vec::new());
    Analysed { id, report, judged, wins: false, suspected, divides }
}
