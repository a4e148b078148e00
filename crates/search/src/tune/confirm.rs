//! Judges a finalist on the declared blocks.
//!
//! Each finalist has a fixed share of the error that one cell may spend, and the shares sum to one.
//! That bounds the chance of a false pass as long as the choice of a finalist owes nothing to these
//! runs, so all that the search learns from them is that it is not over.

use std::collections::BTreeSet;
use std::sync::Arc;

use sweepgate_core::{KnobValues, RunTable};
use sweepgate_gates::groups::check_groups;
use sweepgate_gates::{
    CellRuns, CellVerdict, Correction, Counted, FailingFlag, GateVerdict, Judge, Limit, Outcome,
    Runs, Verdict, too_few_seeds,
};
use sweepgate_spec::{Cell, CellGate, CellId, Check, Plan, Seeds, Side, Summary, Tune};
use sweepgate_stats::normal_quantile;

use super::answer::{Finalist, Judged};
use super::evaluator::{CellSet, SettingEvaluator};
use crate::Error;

/// Finalist by finalist, the number of candidates that its intervals are widened for.
pub const CORRECTIONS: [usize; 4] = [2, 4, 8, 8];

/// The shares of the seeds after which a finalist may be abandoned.
const LOOKS: [f64; 3] = [0.25, 0.5, 0.75];
const FEWEST_SEEDS_AT_A_LOOK: u64 = 10;
/// The probit of the chance of still passing under which a finalist is abandoned: 2%.
const HOPELESS: f64 = -2.05;

/// Finds the flags of a plan's selected cells that its `fail_on` lists.
pub type FlagFinder = fn(&Plan, &Runs, &[Counted]) -> Vec<FailingFlag>;

/// Refuses blocks that are too small for any setting to pass.
pub fn check_size(whole: &Plan, tune: &Tune) -> Result<(), Error> {
    let mut plan = whole.clone();
    let applies = |index| {
        tune.cells.iter().any(|&id| whole.cells[id].gates.iter().any(|gate| gate.gate == index))
    };
    let gates = plan.gates.iter().enumerate().filter(|&(index, _)| applies(index));
    plan.gates = gates.map(|(_, gate)| gate.clone()).collect();
    // As many candidates, under all of those gates, as the first finalist is corrected for.
    let gates =
        (0..plan.gates.len()).map(|gate| CellGate { gate, targets: Vec::new(), line: 0 }).collect();
    plan.cells = vec![Cell { gates, ..Cell::default() }; CORRECTIONS[0]];
    plan.accept.any = (0..CORRECTIONS[0]).collect();
    plan.accept.candidates = (0..CORRECTIONS[0]).map(|id| vec![id]).collect();
    too_few_seeds(&plan).into_iter().next().map_or(Ok(()), |why| Err(Error::Usage(why)))
}

/// `place` counts the finalists before this one. Abandoning one can only lose a pass, never make one.
pub fn confirm(
    evaluator: &mut SettingEvaluator,
    knobs: KnobValues,
    place: usize,
    find_flags: FlagFinder,
) -> Result<Finalist, Error> {
    let plan = evaluator.plan;
    let candidates = CORRECTIONS[place];
    let total = evaluator.confirmation_seeds;
    // A look falls at the end of a batch, so that it costs no start of the game.
    let batches = LOOKS
        .map(|share| ((share * total as f64).ceil() as u64).div_ceil(evaluator.seeds_per_start));
    let looks = batches.map(|batches| batches * evaluator.seeds_per_start).into_iter();
    let looks: BTreeSet<u64> =
        looks.filter(|seeds| (FEWEST_SEEDS_AT_A_LOOK..total).contains(seeds)).collect();
    let mut looks = looks.into_iter();
    let mut cell_set = evaluator.cell_set(&knobs)?;
    let mut played = 0;
    let (sweep, verdicts) = loop {
        let until = looks.next().unwrap_or(total);
        evaluator.extend(&mut cell_set, &seeds_between(plan, played, until))?;
        played = until;
        let sweep = FinalistSweep::new(evaluator, &cell_set);
        check_groups(&sweep.plan, &|id| CellRuns::of(&sweep.plan, &sweep.runs, &sweep.counted, id))
            .map_err(Error::Usage)?;
        let verdicts = sweep.judge(evaluator.tuned, candidates);
        let look = InterimLook { plan, played, total, candidates };
        if played == total || verdicts.iter().flat_map(|v| &v.gates).any(|g| look.is_hopeless(g)) {
            break (sweep, verdicts);
        }
    };
    evaluator.audit(Some(&cell_set))?;
    let abandoned = played < total;
    let mut flags = Vec::new();
    if !abandoned && !plan.fail_on.is_empty() {
        flags = find_flags(&sweep.plan, &sweep.runs, &sweep.counted);
    }
    let judged = |(member, verdict)| Judged::all(plan, member, verdict, !abandoned);
    Ok(Finalist {
        knobs,
        outcome: outcome(plan, &verdicts, &flags, abandoned),
        candidates,
        runs: played * evaluator.runs_per_seed(1),
        abandoned,
        gates: cell_set.0.iter().zip(&verdicts).flat_map(judged).collect(),
        flags,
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
    let mut parts: Vec<Seeds> = declared.map(part).filter(|seeds| seeds.count > 0).collect();
    // Blocks that follow one another can be played in one batch.
    parts.dedup_by(|next, last| {
        let follows =
            last.step == next.step && last.last().checked_add(last.step) == Some(next.from);
        last.count += if follows { next.count } else { 0 };
        follows
    });
    parts
}

/// The spec's sweep, with the tuned cells at a finalist's knobs and only those selected.
struct FinalistSweep {
    plan: Plan,
    runs: Vec<Arc<RunTable>>,
    counted: Vec<Counted>,
}

impl FinalistSweep {
    fn new(evaluator: &SettingEvaluator, played: &CellSet) -> Self {
        let mut plan = evaluator.plan.clone();
        // The start stays among the cells, so that a knob which was moved counts as varied.
        plan.cells.push(Cell { point: Vec::new(), ..plan.cells[evaluator.tuned[0]].clone() });
        let mut runs = vec![Arc::<RunTable>::default(); plan.cells.len()];
        for one in played.0.iter().chain(&evaluator.recorded.0) {
            (plan.cells[one.id], runs[one.id]) = (one.cell.clone(), one.table.clone().into());
        }
        for (id, cell) in plan.cells.iter_mut().enumerate() {
            cell.selected = evaluator.tuned.contains(&id);
            cell.gates.retain(|_| cell.selected);
            cell.baseline = cell.baseline.filter(|&other| cell.selected && !runs[other].is_empty());
        }
        let counted = runs.iter().map(|table| Counted::whole_blocks(table, &plan.blocks)).collect();
        Self { plan, runs, counted }
    }

    fn judge(&self, tuned: &[CellId], candidates: usize) -> Vec<CellVerdict> {
        let runs_of = |id: CellId| CellRuns::of(&self.plan, &self.runs, &self.counted, id);
        let correction = Correction { candidates, gated: candidates };
        let judge = Judge::new(&self.plan, &runs_of).with_groups(&|_| correction);
        tuned.iter().map(|&id| judge.cell(runs_of(id), correction)).collect()
    }
}

fn outcome(
    plan: &Plan,
    verdicts: &[CellVerdict],
    flags: &[FailingFlag],
    abandoned: bool,
) -> Outcome {
    let needed = Verdict::required_by(plan);
    let passes =
        |cell: &CellVerdict| cell.passes_among_candidates() && cell.verdict >= Some(needed);
    if verdicts.iter().any(|cell| cell.incomplete) {
        Outcome::Incomplete
    } else if !flags.is_empty() || verdicts.iter().any(|cell| cell.verdict == Some(Verdict::Fail)) {
        Outcome::Rejected
    } else if !abandoned && verdicts.iter().all(passes) {
        Outcome::Accepted
    } else {
        Outcome::Inconclusive
    }
}

struct InterimLook<'a> {
    plan: &'a Plan,
    played: u64,
    total: u64,
    candidates: usize,
}

impl InterimLook<'_> {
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
