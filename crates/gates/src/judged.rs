//! What is known of a cell and its gates once they are judged.

use std::sync::Arc;

use sweepgate_measure::Identity;
use sweepgate_spec::Plan;

use crate::bound::Limit;
use crate::counted::{CellRuns, Counted, Settled};
use crate::groups::LineResult;
use crate::verdict::{Standing, Verdict, verdict};

#[derive(Clone, Debug, Default)]
pub struct CellVerdict {
    /// The worst of the gates'; `None` without gates.
    pub verdict: Option<Verdict>,
    pub gates: Vec<GateVerdict>,
    /// Runs are missing, or more failed than `max_failed` allows.
    pub incomplete: bool,
    /// How many runs there were, if all gave the same metrics in a game that should have chance in it.
    pub constant: Option<usize>,
}

impl CellVerdict {
    pub fn passes_among_candidates(&self) -> bool {
        self.verdict.is_some_and(Verdict::passes)
            && self.gates.iter().all(|g| g.clears_among_candidates)
    }
}

#[derive(Clone, Debug)]
pub struct GateVerdict {
    /// A position in the plan's gates.
    pub gate: usize,
    pub verdict: Verdict,
    /// A fail whose pooled interval still reaches the passing side.
    pub within_noise: bool,
    /// Whether the pooled interval clears when widened for each [`Correction`].
    pub clears_among_candidates: bool,
    pub clears_among_all: bool,
    /// The pooled runs against each bound.
    pub limits: Vec<Limit>,
    /// For each of the plan's blocks, whether its estimate meets the gate; `None` if not played.
    pub blocks: Vec<Option<bool>>,
    /// For `identical to`.
    pub identity: Option<Identity>,
    /// Runs of the cell, and of its targets, that failed or lack a value that the gate needs.
    pub unusable: usize,
    pub unusable_in_target: usize,
    /// Those runs, or missing ones, keep the gate from passing.
    pub blocked: bool,
    /// There are more of them than `max_failed` allows.
    pub beyond_allowance: bool,
    /// Under `stop_early`, the looks gave another verdict than the usual interval would.
    pub by_looks: bool,
    /// It passes, and can have no margin since all of the cell's runs are the same.
    pub without_variation: bool,
    /// The gate would pass, but every cell played one game over and over.
    pub on_one_game: bool,
    /// It is inconclusive until the cell has this many seeds, since it holds only of the runs seen.
    pub awaited_seeds: Option<u64>,
    /// For a grouped gate, the groups of the cell's line. `limits` and `blocks` are the worst one's.
    pub groups: Option<Arc<LineResult>>,
}

impl GateVerdict {
    /// `blocks` are the standings of the blocks that `own` played.
    pub(crate) fn of(
        plan: &Plan,
        own: CellRuns,
        blocks: &[Standing],
        pooled: Standing,
        needs_proof: bool,
    ) -> Self {
        let verdict = verdict(plan, blocks, pooled, needs_proof);
        let mut standings = blocks.iter();
        let met = |rows: &Vec<usize>| {
            if rows.is_empty() { None } else { standings.next().map(|s| !s.misses) }
        };
        let within_noise = verdict == Verdict::Fail && !pooled.excluded;
        Self {
            within_noise,
            ..Self::new(verdict, own.counted.blocks.iter().map(met).collect(), pooled.clears)
        }
    }

    pub(crate) fn new(verdict: Verdict, blocks: Vec<Option<bool>>, clears: bool) -> Self {
        Self {
            gate: 0,
            verdict,
            within_noise: false,
            clears_among_candidates: clears,
            clears_among_all: clears,
            limits: Vec::new(),
            blocks,
            groups: None,
            identity: None,
            unusable: 0,
            unusable_in_target: 0,
            blocked: false,
            beyond_allowance: false,
            by_looks: false,
            without_variation: false,
            on_one_game: false,
            awaited_seeds: None,
        }
    }
}

/// Under `stop_early`, a cell that could have passed at any look passes only by those boundaries:
/// a second chance by the usual interval would add to the false passes.
pub(crate) fn hold_to_looks(
    mut judged: GateVerdict,
    counted: &Counted,
    index: usize,
) -> GateVerdict {
    let Some(stop) = &counted.stop else { return judged };
    let Some(&settled) = stop.gates.get(index) else { return judged };
    if settled == Settled::Dropped {
        judged.within_noise = judged.within_noise || judged.verdict != Verdict::Fail;
        judged.verdict = Verdict::Fail;
    } else if stop.may_pass {
        let passed =
            settled >= Settled::Passed && !judged.blocked && !judged.blocks.contains(&Some(false));
        judged.by_looks = passed != judged.verdict.passes();
        judged.verdict = match passed {
            true if stop.after.is_some() => Verdict::Pass,
            true => judged.verdict.max(Verdict::Pass),
            false => judged.verdict.min(Verdict::Inconclusive),
        };
        judged.clears_among_candidates = settled >= Settled::PassedAmongCandidates;
        judged.clears_among_all = settled >= Settled::PassedAmongAll;
    } else if stop.after.is_some() {
        judged.verdict = judged.verdict.min(Verdict::Pass);
    }
    judged
}
