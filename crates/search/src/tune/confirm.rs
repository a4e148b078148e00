//! Judges a finalist on the declared blocks.
//!
//! Each finalist has a fixed share of the error that one cell may spend, and the shares sum to one.
//! That bounds the chance of a false pass as long as the choice of a finalist owes nothing to these
//! runs, so all that the search learns from them is that it is not over.

use sweepgate_core::KnobValues;
use sweepgate_gates::{
    CellVerdict, Correction, Counted, GateVerdict, Judge, Limit, Outcome, Subject, Verdict,
    too_few_seeds,
};
use sweepgate_spec::{Cell, CellGate, Check, Plan, Seeds, Side, Summary, Tune};
use sweepgate_stats::normal_quantile;

use super::answer::{Finalist, Judged};
use super::lab::{Cast, Lab, fixed_cells};
use crate::Error;

/// Finalist by finalist, the number of candidates that its intervals are widened for.
pub const CORRECTIONS: [usize; 4] = [2, 4, 8, 8];

/// The shares of the seeds after which a finalist may be abandoned.
const LOOKS: [f64; 3] = [0.25, 0.5, 0.75];
const FEWEST_SEEDS_AT_A_LOOK: u64 = 10;
/// The probit of the chance of still passing under which a finalist is abandoned: 2%.
const HOPELESS: f64 = -2.05;

/// The runs that a whole confirmation takes.
pub fn cost(plan: &Plan, tune: &Tune) -> u64 {
    let cells = tune.cells.len() + fixed_cells(plan, tune).len();
    cells as u64 * plan.blocks.iter().map(|block| block.size()).sum::<u64>()
}

/// Refuses blocks that are too small for any setting to pass.
pub fn check_size(whole: &Plan, tune: &Tune) -> Result<(), Error> {
    let mut plan = whole.clone();
    let applies = |index| {
        tune.cells.iter().any(|&id| whole.cells[id].gates.iter().any(|gate| gate.gate == index))
    };
    let gates = plan.gates.iter().enumerate().filter(|&(index, _)| applies(index));
    plan.gates = gates.map(|(_, gate)| gate.clone()).collect();
    // As many candidates, under all of those gates, as the first finalist is corrected for.
    let gates = (0..plan.gates.len()).map(|gate| CellGate { gate, targets: Vec::new() }).collect();
    plan.cells = vec![Cell { gates, ..Cell::default() }; CORRECTIONS[0]];
    plan.accept.any = (0..CORRECTIONS[0]).collect();
    too_few_seeds(&plan).into_iter().next().map_or(Ok(()), |why| Err(Error::Usage(why)))
}

/// `place` counts the finalists before this one. Abandoning one can only lose a pass, never make one.
pub fn confirm(lab: &mut Lab, knobs: KnobValues, place: usize) -> Result<Finalist, Error> {
    let plan = lab.plan;
    let candidates = CORRECTIONS[place];
    let total: u64 = plan.blocks.iter().map(|block| block.size()).sum();
    let looks = LOOKS.map(|share| (share * total as f64).ceil() as u64);
    let mut looks = looks.into_iter().filter(|&seeds| seeds >= FEWEST_SEEDS_AT_A_LOOK);
    let mut cast = lab.cast(&knobs)?;
    let mut played = 0;
    let verdicts = loop {
        let until = looks.next().unwrap_or(total);
        lab.extend(&mut cast, &seeds_between(plan, played, until))?;
        played = until;
        let verdicts = judge(lab, &cast, candidates);
        let look = Look { plan, played, total, candidates };
        if played == total || verdicts.iter().flat_map(|v| &v.gates).any(|g| look.is_hopeless(g)) {
            break verdicts;
        }
    };
    let abandoned = played < total;
    let judged = |(member, verdict)| Judged::all(plan, member, verdict, !abandoned);
    Ok(Finalist {
        knobs,
        outcome: outcome(plan, &verdicts, abandoned),
        candidates,
        runs: played * lab.runs_per_seed(1),
        abandoned,
        gates: cast.0.iter().zip(&verdicts).flat_map(judged).collect(),
    })
}

/// Seeds are counted through the blocks in their order.
fn seeds_between(plan: &Plan, from: u64, until: u64) -> Vec<Seeds> {
    let mut before = 0;
    let part = |seeds: Seeds| {
        let (skip, end) = (from.saturating_sub(before), until.saturating_sub(before));
        before += seeds.count;
        seeds.slice(skip, end - skip)
    };
    let declared = plan.blocks.iter().filter_map(|block| block.declared());
    declared.map(part).filter(|seeds| seeds.count > 0).collect()
}

/// A verdict for each tuned cell.
fn judge(lab: &Lab, cast: &Cast, candidates: usize) -> Vec<CellVerdict> {
    let blocks = &lab.plan.blocks;
    let counted: Vec<_> = cast.0.iter().map(|m| Counted::whole_blocks(&m.table, blocks)).collect();
    let subject = |at: usize| {
        let member = &cast.0[at];
        Subject { cell: &member.cell, table: &member.table, counted: &counted[at] }
    };
    let target = |id| subject(cast.0.iter().position(|member| member.id == id).unwrap_or(0));
    let judge = Judge::new(lab.plan, &target);
    let correction = Correction { candidates, gated: candidates };
    (0..lab.tuned.len()).map(|at| judge.cell(subject(at), correction)).collect()
}

fn outcome(plan: &Plan, verdicts: &[CellVerdict], abandoned: bool) -> Outcome {
    let needed = Verdict::required_by(plan);
    let passes =
        |cell: &CellVerdict| cell.passes_among_candidates() && cell.verdict >= Some(needed);
    if verdicts.iter().any(|cell| cell.incomplete) {
        Outcome::Incomplete
    } else if verdicts.iter().any(|cell| cell.verdict == Some(Verdict::Fail)) {
        Outcome::Rejected
    } else if !abandoned && verdicts.iter().all(passes) {
        Outcome::Accepted
    } else {
        Outcome::Inconclusive
    }
}

struct Look<'a> {
    plan: &'a Plan,
    played: u64,
    total: u64,
    candidates: usize,
}

impl Look<'_> {
    fn is_hopeless(&self, gate: &GateVerdict) -> bool {
        let check = &self.plan.gates[gate.gate].check;
        let mut seeds = 0;
        let whole_block_missed = self.plan.blocks.iter().zip(&gate.blocks).any(|(block, met)| {
            seeds += block.size();
            seeds <= self.played && *met == Some(false)
        });
        let lost = gate.unusable.max(gate.unusable_in_target);
        whole_block_missed
            || !self.plan.allows_failures(lost, self.total)
            || gate.identity.as_ref().is_some_and(|identity| !identity.differing.is_empty())
            || gate.limits.iter().any(|limit| self.is_out_of_reach(check, limit))
    }

    /// By the predictive chance of the final interval clearing, under a flat prior.
    fn is_out_of_reach(&self, check: &Check, limit: &Limit) -> bool {
        let slack = limit.slack;
        if let Some(stat) = check.stat().filter(|stat| stat.is_extreme()) {
            let only_worsens = (stat.summary == Summary::Min) == (limit.side == Side::Above);
            return only_worsens && slack.value < 0.0 && check.arms().iter().all(Option::is_none);
        }
        let tail = if check.bounds().len() > 1 { 0.05 } else { 0.025 };
        let error = (slack.interval.high - slack.value) / normal_quantile(1.0 - tail);
        let needed = normal_quantile(1.0 - tail / self.candidates as f64);
        let share = self.played as f64 / self.total as f64;
        let score = (slack.value / error - needed * share.sqrt()) / (1.0 - share).sqrt();
        slack.interval.high < 0.0 || (error.is_finite() && score < HOPELESS)
    }
}
