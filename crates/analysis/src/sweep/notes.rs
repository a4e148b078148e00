//! What the gates' passes rest on and what is left out, said once for the whole report.

use sweepgate_core::text::{count, grouped};
use sweepgate_gates::Runs;
use sweepgate_spec::{Plan, limits};
use sweepgate_stats::{Basis, unseen_share};

use super::Analysed;
use crate::frames::rare;

pub(super) fn of(plan: &Plan, runs: &Runs, cells: &[Analysed]) -> Vec<String> {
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
    any_time.into_iter().chain(unseen).chain(exact).chain(rare_metrics(plan, runs)).collect()
}

fn rare_metrics(plan: &Plan, runs: &Runs) -> Option<String> {
    let mut rare = rare::names(plan, runs).into_iter().filter(|name| !plan.ignores(name));
    let first = rare.next()?;
    Some(format!(
        "Keys such as `{first}` look like ids: fewer than 1 run in {} has any one of {}. They are \
         shown only where a stat names them, and share one column of runs.parquet.",
        limits::RARE_ONE_IN,
        count(1 + rare.count(), "metric")
    ))
}
