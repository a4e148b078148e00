//! What the gates' passes rest on, said once for the whole report.

use sweepgate_core::text::grouped;
use sweepgate_spec::Plan;
use sweepgate_stats::{Basis, unseen_share};

use super::Analysed;

pub(super) fn of(plan: &Plan, cells: &[Analysed]) -> Vec<String> {
    let rests_on_runs_seen = |cell: &&Analysed| {
        let passed = cell.judged.gates.iter().filter(|gate| gate.verdict.passes());
        passed.flat_map(|gate| &gate.limits).any(|limit| limit.basis == Basis::RunsSeen)
    };
    let fewest = cells.iter().filter(rests_on_runs_seen).map(|cell| cell.report.pooled.runs).min();
    let unseen = fewest.map(|runs| {
        format!(
            "A mean describes the kinds of run that were seen. Outcomes rarer than 1 run in {} may \
             be missing from these {}; if they could be large, declare a `range` or gate their rate.",
            grouped(unseen_share(runs).recip().round() as usize),
            grouped(runs)
        )
    });
    let exact = "The spec declares the game `deterministic`, so its values are judged exactly.";
    let exact = (plan.deterministic && !plan.gates.is_empty()).then(|| exact.to_owned());
    let any_time = "Cells played until decided. Their intervals hold at any stopping time, and so are \
                    wider than those of fixed blocks. An estimate leans the way that stopped its cell.";
    let any_time =
        plan.until_decided().filter(|_| !plan.deterministic).map(|_| any_time.to_owned());
    any_time.into_iter().chain(unseen).chain(exact).collect()
}
