//! One cell: its verdict, its stats and the flags that need no other cell.

use sweepgate_gates::{Correction, Evaluator, Judge, Measured, Series, Subject};
use sweepgate_spec::CellId;

use super::{Analysed, Sweep, flags, gate, summary};
use crate::report::{CellReport, Decides, FailedRun};

/// The rest are in `logs/`.
const MOST_FAILURES: usize = 10;

/// A cell, with its stats evaluated.
pub(super) struct View<'a> {
    pub sweep: &'a Sweep<'a>,
    pub subject: Subject<'a>,
    pub evaluator: Evaluator<'a>,
    /// One for each of the catalog's stats.
    pub measured: Vec<Measured>,
    pub pooled: Vec<usize>,
}

impl<'a> View<'a> {
    pub fn new(sweep: &'a Sweep<'a>, id: CellId) -> Self {
        let subject = sweep.subject(id);
        let evaluator = Evaluator::new(sweep.plan, subject.cell, subject.table);
        let measured = sweep
            .catalog
            .stats
            .iter()
            .map(|entry| Measured::new(&evaluator, &entry.stat))
            .collect();
        Self { sweep, subject, evaluator, measured, pooled: subject.counted.pooled() }
    }

    /// The name and rows of each block that the cell played.
    pub fn blocks(&self) -> impl Iterator<Item = (&'a str, &'a [usize])> + Clone {
        let blocks = self.sweep.plan.blocks.iter().zip(&self.subject.counted.blocks);
        blocks.filter(|(_, rows)| !rows.is_empty()).map(|(block, rows)| (&*block.name, &**rows))
    }

    pub fn is_played(&self) -> bool {
        self.sweep.plan.is_played(self.subject.cell)
    }

    pub fn has_failed(&self, row: usize) -> bool {
        self.subject.table.has_failed(row)
    }

    /// The pooled rows of runs that did not fail, and in which `series` is finite.
    pub fn finite_rows(&self, series: &Series) -> impl Iterator<Item = usize> {
        let is_finite = move |&row: &usize| series.values[row].is_finite() && !self.has_failed(row);
        self.pooled.iter().copied().filter(is_finite)
    }

    fn failures(&self) -> Vec<FailedRun> {
        let table = self.subject.table;
        let failed = |&row: &usize| {
            let (&seed, failure) = table.failures().get_key_value(&table.seeds()[row])?;
            Some(FailedRun { seed, status: failure.kind.as_str(), cause: failure.cause.clone() })
        };
        self.pooled.iter().filter_map(failed).take(MOST_FAILURES).collect()
    }
}

pub(super) fn analyse(sweep: &Sweep, id: CellId) -> Analysed {
    let (plan, view) = (sweep.plan, View::new(sweep, id));
    let Subject { cell, counted, .. } = view.subject;
    let is_candidate = plan.accept.any.contains(&id);
    let correction = Correction { candidates: plan.accept.candidates_with(id), gated: sweep.gated };
    let judged = Judge::new(plan, &|id| sweep.subject(id)).cell(view.subject, correction);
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
            gate::report(sweep, &report, applied, judged, correction.candidates)
        })
        .collect();
    let (flags, divides) = flags::of_cell(&view, &report, &judged);
    report.flags = flags;
    Analysed { id, report, judged, divides }
}
