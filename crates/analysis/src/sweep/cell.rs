//! One cell: its verdict, its stats and the flags that need no other cell.

use sweepgate_gates::{CellRuns, CellVerdict};
use sweepgate_spec::CellId;

use super::breakdown::Measured;
use super::view::CellView;
use super::{Analysed, Sweep, flags, gate, summary, tested_flags};
use crate::report::{CellReport, Decides};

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
