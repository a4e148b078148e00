//! Verdicts on a cell's gates.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use sweepgate_measure::{Evaluator, Identity, Slice, StatColumn, Variation, compare_runs};
use sweepgate_spec::{CellGate, CellId, Check, Plan, Stat};

use crate::bound::{CheckTest, Correction, level_for};
use crate::counted::{CellRuns, Counted, Runs};
use crate::groups::{self, LineResult};
use crate::judged::{CellVerdict, GateVerdict, hold_to_looks};
use crate::provisional::{ALL_PLANNED, awaited, seeds_to_trust};
use crate::verdict::{Standing, Verdict};

/// A verdict for each of the plan's cells. One that `--arm` leaves out gets none.
pub fn judge_all(plan: &Plan, runs: &Runs, counted: &[Counted]) -> Vec<CellVerdict> {
    let runs_of = |id: CellId| CellRuns::of(plan, runs, counted, id);
    let correction = Correction::in_a_sweep(plan);
    let judge = Judge::new(plan, &runs_of).with_groups(&correction);
    let of_cell = |id: CellId| match plan.cells[id].selected {
        true => judge.cell(runs_of(id), correction(id)),
        false => CellVerdict::default(),
    };
    (0..plan.cells.len()).into_par_iter().map(of_cell).collect()
}

/// Judges cells of one plan.
pub struct Judge<'a, 'f> {
    plan: &'a Plan,
    /// Finds the runs of any of the plan's cells.
    runs_of: &'f (dyn Fn(CellId) -> CellRuns<'a> + Sync),
    ignores_seed: OnceLock<bool>,
    /// By gate and then by line, once [`Self::with_groups`] has judged them.
    lines: Vec<Vec<Option<Arc<LineResult>>>>,
}

impl<'a, 'f> Judge<'a, 'f> {
    pub fn new(plan: &'a Plan, runs_of: &'f (dyn Fn(CellId) -> CellRuns<'a> + Sync)) -> Self {
        Self { plan, runs_of, ignores_seed: OnceLock::new(), lines: Vec::new() }
    }

    /// Judges the grouped gates of the selected cells, which is needed for any cell that has one.
    pub fn with_groups(self, correction: &(dyn Fn(CellId) -> Correction + Sync)) -> Self {
        let plan = self.plan;
        let lines_of = |gate: &sweepgate_spec::Gate| {
            let found = gate
                .grouped
                .map(|at| groups::measure(plan, &plan.grouped[at], self.runs_of, correction));
            // Too many groups are refused before a report is written.
            found
                .and_then(Result::ok)
                .into_iter()
                .flatten()
                .map(|line| line.map(Arc::new))
                .collect()
        };
        Self { lines: plan.gates.iter().map(lines_of).collect(), ..self }
    }

    pub fn cell(&self, own: CellRuns<'a>, correction: Correction) -> CellVerdict {
        let CellRuns { cell, table, counted } = own;
        let constant = match self.variation(own) {
            Variation::Constant { runs, .. } if !self.plan.deterministic => Some(runs),
            _ => None,
        };
        let evaluator = (!cell.gates.is_empty()).then(|| Evaluator::new(self.plan, cell, table));
        let judge = |(index, gate)| {
            let judged = self.gate(own, evaluator.as_ref()?, gate, correction);
            let mut judged = hold_to_looks(judged, counted, index);
            // One lopsided cell does not make its pool constant.
            let is_constant =
                constant.is_some() && (judged.groups.is_none() || self.ignores_seed());
            if (is_constant || self.plan.deterministic) && judged.verdict.passes() {
                judged.without_variation = true;
                judged.on_one_game = constant.is_some() && self.ignores_seed();
                judged.verdict =
                    if judged.on_one_game { Verdict::Inconclusive } else { Verdict::Pass };
            }
            Some(judged)
        };
        let gates: Vec<GateVerdict> = cell.gates.iter().enumerate().filter_map(judge).collect();
        let rows = counted.blocks.iter().flatten();
        let failed = rows.filter(|&&row| table.has_failed(row)).count();
        let incomplete = counted.missing > 0
            || !counted.allows(self.plan, failed, own.count(&counted.pooled()))
            || gates.iter().any(|gate| gate.beyond_allowance);
        let verdict = gates.iter().map(|gate| gate.verdict).min();
        CellVerdict { verdict, gates, incomplete, constant }
    }

    /// Whether no block's estimate misses a gate, which makes the cell a finalist.
    pub(crate) fn estimates_meet(&self, own: CellRuns<'a>) -> bool {
        let evaluator = Evaluator::new(self.plan, own.cell, own.table);
        own.cell.gates.iter().all(|gate| {
            // Among many groups, some estimate nearly always misses.
            if let Some(judged) = self.of_groups(gate) {
                return judged.verdict != Verdict::Fail;
            }
            let (check, targets) = (&*self.plan.check_in(gate.gate, own.cell), self.targets(gate));
            let Some(stat) = check.stat() else {
                return !self.identical(own, &targets).blocks.contains(&Some(false));
            };
            let sides = self.sides(own, &evaluator, stat, &targets);
            let meets = |&block: &usize| !sides.test(check, &[block]).misses();
            own.counted.played().iter().all(meets)
        })
    }

    /// Whether no cell varies from seed to seed although its runs hold numbers. Then each is one game
    /// played many times, and its interval means nothing.
    fn ignores_seed(&self) -> bool {
        *self.ignores_seed.get_or_init(|| {
            let cells = (0..self.plan.cells.len()).map(self.runs_of);
            let mut any_numbers = false;
            for runs in cells.filter(|runs| runs.cell.earlier.is_none()) {
                match self.variation(runs) {
                    Variation::Varies { .. } => return false,
                    Variation::Constant { has_numbers, .. } => any_numbers |= has_numbers,
                    Variation::Unknown => {}
                }
            }
            any_numbers
        })
    }

    fn variation(&self, runs: CellRuns) -> Variation {
        Variation::of(self.plan, runs.table, runs.counted.blocks.iter().flatten().copied())
    }

    fn targets(&self, gate: &CellGate) -> Vec<Option<CellRuns<'a>>> {
        gate.targets.iter().map(|id| id.map(self.runs_of)).collect()
    }

    /// `None` unless the gate is grouped.
    fn of_groups(&self, gate: &CellGate) -> Option<GateVerdict> {
        self.plan.gates[gate.gate].grouped?;
        let unknown =
            GateVerdict::new(Verdict::Inconclusive, vec![None; self.plan.blocks.len()], false);
        let Some(Some(line)) = self.lines.get(gate.gate).and_then(|lines| lines.get(gate.line))
        else {
            return Some(unknown);
        };
        let worst = line.worst_first().next();
        Some(GateVerdict {
            verdict: line.verdict,
            within_noise: line.within_noise,
            clears_among_candidates: line.clears_among_candidates,
            clears_among_all: line.clears_among_all,
            limits: worst.map(|group| group.limits.clone()).unwrap_or_default(),
            blocks: worst.map_or(unknown.blocks.clone(), |group| group.blocks.clone()),
            unusable: line.lost[0],
            unusable_in_target: line.lost[1],
            blocked: line.blocked,
            beyond_allowance: line.beyond_allowance,
            awaited_seeds: line.awaited_seeds,
            groups: Some(Arc::clone(line)),
            ..unknown
        })
    }

    fn gate(
        &self,
        own: CellRuns<'a>,
        evaluator: &Evaluator<'a>,
        gate: &CellGate,
        correction: Correction,
    ) -> GateVerdict {
        let targets = self.targets(gate);
        let mut judged = self.of_groups(gate).unwrap_or_else(|| {
            let check = &*self.plan.check_in(gate.gate, own.cell);
            match check.stat() {
                Some(stat) => {
                    self.bounds(check, &self.sides(own, evaluator, stat, &targets), correction)
                }
                None => self.identical(own, &targets),
            }
        });
        judged.gate = gate.gate;
        judged.blocked |=
            targets.iter().flatten().chain([&own]).any(|side| side.counted.missing > 0);
        // A table need not give every arm every block.
        let lacks_a_block = |other: &CellRuns| {
            let mut blocks = own.counted.blocks.iter().zip(&other.counted.blocks);
            blocks.any(|(own, other)| !own.is_empty() && other.is_empty())
        };
        // Cells that play until decided are compared on the seeds that both have.
        judged.blocked |=
            self.plan.until_decided().is_none() && targets.iter().flatten().any(lacks_a_block);
        let check = &self.plan.gates[gate.gate].check;
        if judged.groups.is_none() {
            let sides = targets.iter().flatten().chain([&own]).map(|side| side.counted);
            let seeds = seeds_to_trust(check, judged.verdict, &judged.limits);
            judged.awaited_seeds = awaited(self.plan, seeds, sides);
            judged.verdict = judged.awaited_seeds.map_or(judged.verdict, |_| Verdict::Inconclusive);
        }
        if judged.blocked {
            judged.verdict = judged.verdict.min(Verdict::Inconclusive);
        }
        if check.stat().is_some_and(Stat::is_extreme) {
            judged.verdict = judged.verdict.min(Verdict::Pass);
        }
        judged
    }

    fn sides(
        &self,
        own: CellRuns<'a>,
        evaluator: &Evaluator<'a>,
        stat: &Stat,
        targets: &[Option<CellRuns<'a>>],
    ) -> Sides<'a> {
        let target = |runs: CellRuns<'a>| {
            (runs, StatColumn::new(&Evaluator::new(self.plan, runs.cell, runs.table), stat))
        };
        let (played, mut are_allowed) = (own.counted.played(), true);
        let own = (own, StatColumn::new(evaluator, stat));
        let targets: Vec<_> = targets.iter().map(|runs| runs.map(target)).collect();
        let mut lost = |(runs, column): &(CellRuns, StatColumn)| {
            let rows = runs.counted.rows_of(&played);
            let lost: Vec<usize> = rows.iter().copied().filter(|&row| !column.has(row)).collect();
            let lost = runs.count(&lost);
            are_allowed &= runs.counted.allows(self.plan, lost, runs.count(&rows));
            lost
        };
        let lost = [lost(&own), targets.iter().flatten().map(lost).max().unwrap_or(0)];
        let counts_lost = are_allowed && own.1.slice(&[]).counts_runs();
        Sides { own, targets, lost, are_allowed, counts_lost }
    }

    fn bounds(&self, check: &Check, sides: &Sides, correction: Correction) -> GateVerdict {
        let read = |test: &CheckTest, family: usize| test.read(level_for(check, family));
        let played = sides.own.0.counted.played();
        let test = sides
            .test(check, &played)
            .with_more_to_come(awaited(self.plan, ALL_PLANNED, [sides.own.0.counted]).is_some());
        let (pooled, limits) = read(&test, 1);
        let blocks: Vec<Standing> = match played[..] {
            [_] => vec![pooled],
            _ => {
                let in_block =
                    |&block: &usize| sides.test(check, &[block]).in_a_block(self.plan, check);
                played.iter().map(in_block).collect()
            }
        };
        let clears = |family| pooled.clears && (family == 1 || read(&test, family).0.clears);
        let is_band = check.bounds().len() > 1;
        let needs_proof = is_band || limits.iter().any(|limit| limit.censored);
        GateVerdict {
            clears_among_candidates: clears(correction.candidates),
            clears_among_all: clears(correction.gated),
            limits,
            unusable: sides.lost[0],
            unusable_in_target: sides.lost[1],
            blocked: sides.lost != [0, 0] && !sides.counts_lost,
            beyond_allowance: !sides.are_allowed,
            ..GateVerdict::of(self.plan, sides.own.0, &blocks, pooled, needs_proof)
        }
    }

    fn identical(&self, own: CellRuns, targets: &[Option<CellRuns>]) -> GateVerdict {
        let other = targets.first().copied().flatten().unwrap_or(own);
        let ignore = |name: &str| self.plan.ignores(name);
        // A cell that stopped early owes its target no more seeds.
        let has_fewer = other.counted.seed_count() < own.counted.seed_count();
        let sides = match self.plan.until_decided() {
            Some(_) if has_fewer => &[other][..],
            None if own.counted.stopped_after().is_none() => &[own, other],
            _ => &[own],
        };
        let compare = |blocks: &[usize]| {
            let mut seeds: Vec<u64> = Vec::new();
            for side in sides {
                let rows = blocks.iter().flat_map(|&block| &side.counted.blocks[block]);
                seeds.extend(rows.map(|&row| side.table.seeds()[row]));
            }
            seeds.sort_unstable();
            seeds.dedup();
            compare_runs(own.table, other.table, &seeds, ignore)
        };
        let stand = |identity: &Identity| match identity.differing.is_empty() {
            true if identity.compared == 0 || !identity.missing.is_empty() => Standing::default(),
            same => Standing::certain(same),
        };
        let played = own.counted.played();
        let blocks: Vec<Standing> = played.iter().map(|&block| stand(&compare(&[block]))).collect();
        let identity = compare(&played);
        let pooled = stand(&identity);
        let failed = |side: CellRuns| {
            identity.missing.iter().filter(|s| side.table.failures().contains_key(s)).count()
        };
        GateVerdict {
            unusable: failed(own),
            unusable_in_target: failed(other),
            blocked: !identity.missing.is_empty(),
            identity: Some(identity),
            ..GateVerdict::of(self.plan, own, &blocks, pooled, true)
        }
    }
}

/// A gate's stat in the cell that it judges, and in those that it is measured against.
struct Sides<'a> {
    own: (CellRuns<'a>, StatColumn<'a>),
    /// One for each bound.
    targets: Vec<Option<(CellRuns<'a>, StatColumn<'a>)>>,
    /// The runs that failed or lack a value: in the cell, and in the target that has most.
    lost: [usize; 2],
    /// No cell has more of them than `max_failed` allows.
    are_allowed: bool,
    /// They stand in as the worst case. Otherwise they are left out.
    counts_lost: bool,
}

impl Sides<'_> {
    /// On the runs of `blocks` together.
    fn test<'c>(&self, check: &'c Check, blocks: &[usize]) -> CheckTest<'c> {
        let slice = |(runs, column): &(CellRuns, StatColumn)| -> Slice {
            let slice = column.slice(&runs.counted.rows_of(blocks));
            if self.counts_lost { slice } else { slice.without_lost() }
        };
        CheckTest::new(check.bounds(), &slice(&self.own), |at| self.targets[at].as_ref().map(slice))
    }
}
