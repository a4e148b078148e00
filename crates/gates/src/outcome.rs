//! From the cells' verdicts to the sweep's outcome.

use serde::{Deserialize, Serialize};
use sweepgate_spec::{CellId, FlagKind, Plan};

use crate::judged::CellVerdict;
use crate::verdict::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Accepted,
    Ungated,
    Rejected,
    Inconclusive,
    Incomplete,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Ungated => "ungated",
            Self::Rejected => "rejected",
            Self::Inconclusive => "inconclusive",
            Self::Incomplete => "incomplete",
        }
    }
}

/// A flag on a cell that `fail_on` lists.
#[derive(Clone, Debug, Serialize)]
pub struct FailingFlag {
    pub cell: String,
    pub kind: FlagKind,
    pub detail: String,
}

/// `verdicts` has one entry for each of the plan's cells; those that `--arm` left out are not read.
pub fn outcome(plan: &Plan, verdicts: &[CellVerdict]) -> Outcome {
    let needed = Verdict::required_by(plan);
    let selected = |id: &CellId| plan.cells[*id].selected;
    let is_gated = |id: &&CellId| !plan.cells[**id].gates.is_empty();
    let fails = |id: &CellId| selected(id) && verdicts[*id].verdict == Some(Verdict::Fail);
    let passes = |id: &CellId| selected(id) && verdicts[*id].verdict >= Some(needed);
    let (all, any) = (&plan.accept.all, &plan.accept.candidates);

    if (0..verdicts.len()).filter(selected).any(|id| verdicts[id].incomplete) {
        Outcome::Incomplete
    } else if all.iter().any(fails)
        || (!any.is_empty() && any.iter().all(|cells| cells.iter().any(fails)))
    {
        Outcome::Rejected
    } else if plan.gates.is_empty() {
        Outcome::Ungated
    } else if all.iter().filter(is_gated).all(passes)
        && plan.deciders_left_out().is_empty()
        && (any.is_empty() || winners(plan, verdicts).next().is_some())
    {
        Outcome::Accepted
    } else {
        Outcome::Inconclusive
    }
}

/// The candidates under `accept: any` that pass in all of their cells, corrected for their number.
pub fn winners<'a>(
    plan: &'a Plan,
    verdicts: &[CellVerdict],
) -> impl Iterator<Item = &'a Vec<CellId>> {
    let wins = |&id: &CellId| {
        verdicts[id].verdict >= Some(Verdict::required_by(plan))
            && verdicts[id].passes_among_candidates()
    };
    plan.accept.candidates.iter().filter(move |cells| cells.iter().all(wins))
}
