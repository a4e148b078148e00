//! Estimates for the groups of a grouped stat and, if it is a gate's, their verdicts.
//!
//! To pass, every group must pass at the usual confidence: needing all of them is its own protection.
//! To fail, one must be excluded at a confidence that is widened for their number.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rayon::prelude::*;
use sweepgate_core::KnobValues;
use sweepgate_measure::{GroupKey, Groups, LEVEL, Pair, PoolCell, Slice, StatValue, split};
use sweepgate_spec::{
    Cell, CellId, CellPool, Check, GroupedStat, Origin, Plan, Reference, Summary,
};

use crate::bound::{CheckTest, Correction, Limit, level_for};
use crate::counted::CellRuns;
use crate::provisional::{ALL_PLANNED, TO_SEE_RARE_RUNS, awaited, seeds_to_trust};
use crate::verdict::{Standing, Verdict, verdict};

/// The groups of one line of pools.
#[derive(Clone, Debug)]
pub struct LineResult {
    /// Step by step, and then by key.
    pub groups: Vec<GroupResult>,
    /// The positions of those that are judged, in the order of [`Self::worst_first`].
    pub worst: Vec<usize>,
    /// The worst of the groups'; inconclusive if there is none, or no gate.
    pub verdict: Verdict,
    pub within_noise: bool,
    pub clears_among_candidates: bool,
    pub clears_among_all: bool,
    /// The runs that failed or lack a value: in the line, and in its targets.
    pub lost: [usize; 2],
    /// Those runs, or missing ones, keep the gate from passing.
    pub blocked: bool,
    pub beyond_allowance: bool,
    /// It is inconclusive until its cells have this many seeds, which may bring other kinds of run.
    pub awaited_seeds: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct GroupResult {
    pub key: GroupKey,
    /// The position of its pool in the line.
    pub step: usize,
    /// The cells that gave it runs.
    pub cells: Vec<CellId>,
    /// The stat, or under `along` its change from the previous pool. A band's has the 90% interval.
    pub estimate: StatValue,
    /// Under `along`, the stat in the previous pool and in this one.
    pub levels: Option<[StatValue; 2]>,
    /// Those that are not lost; under `along`, of the smaller side.
    pub rows: usize,
    pub seeds: usize,
    pub is_rate: bool,
    /// `None` without a gate, or if the group is left out of it.
    pub verdict: Option<Verdict>,
    pub limits: Vec<Limit>,
    /// For each of the plan's blocks, whether its estimate meets the gate; `None` if it has none.
    pub blocks: Vec<Option<bool>>,
    /// Whether it clears among the candidates, and among all that have gates.
    pub(crate) clears: [bool; 2],
    within_noise: bool,
    pub(crate) awaited_seeds: Option<u64>,
}

impl GroupResult {
    /// How far the estimate is on the passing side of its nearest limit; negative if it misses.
    pub fn room(&self) -> f64 {
        self.limits.iter().map(|limit| limit.slack.value).fold(f64::NAN, f64::min)
    }
}

impl LineResult {
    /// The judged groups by verdict, and then by the size of their miss.
    pub fn worst_first(&self) -> impl Iterator<Item = &GroupResult> + Clone {
        self.worst.iter().map(|&group| &self.groups[group])
    }
}

/// A report for each of the stat's lines; `None` for one that `--arm` leaves out in part.
///
/// Fails if there are too many groups, or a target has no value for one.
pub fn measure<'a>(
    plan: &'a Plan,
    grouped: &GroupedStat,
    runs_of: &(dyn Fn(CellId) -> CellRuns<'a> + Sync),
    correction: &(dyn Fn(CellId) -> Correction + Sync),
) -> Result<Vec<Option<LineResult>>, String> {
    let sweep = GroupedSweep::new(plan, grouped, runs_of)?;
    let report = |line: &Vec<CellPool>| {
        is_selected(plan, line).then(|| sweep.line(line, correction(line[0][0]))).transpose()
    };
    grouped.lines.par_iter().map(report).collect()
}

/// Fails where [`measure`] would, without the cost of any interval.
pub fn check_groups<'a>(
    plan: &'a Plan,
    runs_of: &(dyn Fn(CellId) -> CellRuns<'a> + Sync),
) -> Result<(), String> {
    let can_fail = |one: &&GroupedStat| {
        one.origin != Origin::Default && !one.grouping.keys(&one.stat).is_empty()
    };
    for grouped in plan.grouped.iter().filter(can_fail) {
        let sweep = GroupedSweep::new(plan, grouped, runs_of)?;
        let Some(check) = sweep.check.filter(|check| check.named_targets().next().is_some()) else {
            continue;
        };
        for pool in grouped.lines.iter().filter(|line| is_selected(plan, line)).flatten() {
            sweep
                .groups(pool)
                .keys()
                .iter()
                .try_for_each(|key| sweep.resolved(check, pool, key).map(drop))?;
        }
    }
    Ok(())
}

/// For each bound of a gate, the pool that `pool` is measured against, if that is another arm's.
pub fn target_pools(plan: &Plan, gate: usize, pool: &[CellId]) -> Vec<Option<CellPool>> {
    let of_bound = |bound: usize| {
        let applied = pool.iter().flat_map(|&id| &plan.cells[id].gates).filter(|g| g.gate == gate);
        let cells: BTreeSet<CellId> = applied.filter_map(|gate| gate.targets[bound]).collect();
        (!cells.is_empty()).then(|| cells.into_iter().collect())
    };
    (0..plan.gates[gate].check.bounds().len()).map(of_bound).collect()
}

fn is_selected(plan: &Plan, line: &[CellPool]) -> bool {
    line.iter().flatten().all(|&id| plan.cells[id].selected)
}

/// One grouped stat, split in every pool that it needs.
struct GroupedSweep<'a, 'f> {
    plan: &'a Plan,
    grouped: &'f GroupedStat,
    check: Option<&'a Check>,
    runs_of: &'f (dyn Fn(CellId) -> CellRuns<'a> + Sync),
    pools: IndexSet<CellPool>,
    /// One for each of `pools`.
    split: Vec<Groups>,
}

/// A pool of a line, with those that it is measured against.
struct LineStep<'p> {
    position: usize,
    pool: &'p CellPool,
    previous: Option<&'p CellPool>,
    /// One for each bound.
    others: Vec<Option<CellPool>>,
}

impl<'a, 'f> GroupedSweep<'a, 'f> {
    fn new(
        plan: &'a Plan,
        grouped: &'f GroupedStat,
        runs_of: &'f (dyn Fn(CellId) -> CellRuns<'a> + Sync),
    ) -> Result<Self, String> {
        let check = if let Origin::Gate(gate) = grouped.origin {
            Some(&plan.gates[gate].check)
        } else {
            None
        };
        let mut sweep =
            Self { plan, grouped, check, runs_of, pools: IndexSet::new(), split: Vec::new() };
        for line in grouped.lines.iter().filter(|line| is_selected(plan, line)) {
            let others = sweep.steps(line).into_iter().flat_map(|step| step.others).flatten();
            sweep.pools.extend(line.iter().cloned().chain(others));
        }
        let cell = |&id: &CellId| {
            let CellRuns { cell, table, counted } = runs_of(id);
            PoolCell { cell, table, rows: counted.pooled() }
        };
        let pools: Vec<Vec<PoolCell>> =
            sweep.pools.iter().map(|pool| pool.iter().map(cell).collect()).collect();
        sweep.split = split(plan, &grouped.stat, &grouped.grouping, &pools)?;
        Ok(sweep)
    }

    fn groups(&self, pool: &CellPool) -> &Groups {
        &self.split[self.pools.get_index_of(pool).expect("every pool in use is split")]
    }

    fn steps<'p>(&self, line: &'p [CellPool]) -> Vec<LineStep<'p>> {
        let step = |(position, pool): (usize, &'p CellPool)| {
            let previous = position.checked_sub(1).map(|before| &line[before]);
            let mut others = match self.grouped.origin {
                Origin::Gate(gate) => target_pools(self.plan, gate, pool),
                _ => Vec::new(),
            };
            let bounds = self.check.map_or(&[][..], Check::bounds).iter().zip(&mut others);
            for (_, other) in bounds.filter(|(bound, _)| bound.target.of == Reference::Previous) {
                *other = previous.cloned();
            }
            LineStep { position, pool, previous, others }
        };
        line.iter()
            .enumerate()
            .skip(self.grouped.grouping.along.is_some().into())
            .map(step)
            .collect()
    }

    fn line(&self, line: &[CellPool], correction: Correction) -> Result<LineResult, String> {
        let steps = self.steps(line);
        let targets: IndexSet<&CellPool> =
            steps.iter().flat_map(|step| &step.others).flatten().collect();
        let targets = targets
            .into_iter()
            .filter(|pool| !self.check.is_some_and(Check::is_trend) && !line.contains(pool));
        let (mut are_allowed, mut is_whole) = (true, true);
        let mut lost = |pool: &CellPool| -> usize {
            let mut of_cell = |(&id, &[lost, runs]): (&CellId, &[usize; 2])| {
                let counted = (self.runs_of)(id).counted;
                are_allowed &= counted.allows(self.plan, lost, runs);
                is_whole &= counted.missing == 0;
                lost
            };
            pool.iter().zip(&self.groups(pool).lost).map(&mut of_cell).sum()
        };
        let lost = [line.iter().map(&mut lost).sum(), targets.map(lost).sum()];

        let mut wanted = Vec::new();
        for step in &steps {
            let pools = [step.pool].into_iter().chain(step.previous);
            let keys: IndexSet<GroupKey> =
                pools.flat_map(|pool| self.groups(pool).keys()).collect();
            wanted.extend(keys.sorted_by(Ord::cmp).map(|key| (step, key)));
        }
        let sizes: Vec<[usize; 2]> =
            wanted.par_iter().map(|(step, key)| self.size(step, key)).collect();
        let family = sizes.iter().filter(|size| self.is_judged(size[0])).count();
        let rules = LineRules { are_allowed, family, correction };
        let groups = wanted
            .into_par_iter()
            .zip(sizes)
            .map(|((step, key), size)| self.group(step, key, size, rules));
        let groups: Vec<GroupResult> = groups.collect::<Result<_, _>>()?;

        let judged = || groups.iter().filter(|group| group.verdict.is_some());
        let counts_lost = are_allowed && self.groups(&line[0]).counts_runs();
        let blocked = !is_whole || (lost != [0, 0] && !counts_lost);
        let verdict =
            judged().filter_map(|group| group.verdict).min().unwrap_or(Verdict::Inconclusive);
        let for_groups = self.awaited(self.seeds_to_find(line, &groups), &line.concat());
        let for_groups = for_groups.filter(|_| verdict.passes());
        let is_open = blocked || for_groups.is_some();
        let mut worst: Vec<usize> =
            (0..groups.len()).filter(|&at| groups[at].verdict.is_some()).collect();
        let rank = |at: usize| groups[at].verdict.min(Some(Verdict::Pass));
        worst.sort_by(|&a, &b| {
            rank(a).cmp(&rank(b)).then(groups[a].room().total_cmp(&groups[b].room()))
        });
        Ok(LineResult {
            worst,
            verdict: if is_open { verdict.min(Verdict::Inconclusive) } else { verdict },
            within_noise: judged().any(|group| group.within_noise),
            clears_among_candidates: judged().all(|group| group.clears[0]),
            clears_among_all: judged().all(|group| group.clears[1]),
            beyond_allowance: !are_allowed,
            awaited_seeds: for_groups
                .or_else(|| judged().filter_map(|group| group.awaited_seeds).max()),
            groups,
            lost,
            blocked,
        })
    }

    /// The seeds that may well bring a group that has not been judged.
    fn seeds_to_find(&self, line: &[CellPool], groups: &[GroupResult]) -> u64 {
        let GroupedStat { stat, grouping, .. } = self.grouped;
        let are_known = grouping.keys(stat).is_empty()
            || self.plan.groups_are_cells(stat, grouping, (self.runs_of)(line[0][0]).cell);
        match groups.iter().any(|group| group.verdict.is_none() && group.rows > 0) {
            true => ALL_PLANNED,
            false if are_known => 0,
            false => TO_SEE_RARE_RUNS,
        }
    }

    fn awaited(&self, seeds: u64, cells: &[CellId]) -> Option<u64> {
        awaited(self.plan, seeds, cells.iter().map(|&id| (self.runs_of)(id).counted))
    }

    /// A group's usable rows and seeds, on its smaller side.
    fn size(&self, step: &LineStep, key: &GroupKey) -> [usize; 2] {
        let size = |pool| {
            let slice = self.groups(pool).slice(key).without_lost();
            [slice.len(), slice.seed_count()]
        };
        step.previous.map(size).into_iter().fold(size(step.pool), Ord::min)
    }

    /// A stage that nobody reached has no value to judge.
    fn is_judged(&self, rows: usize) -> bool {
        let is_funnel = matches!(self.grouped.stat.summary, Summary::Dropoff(_));
        self.check.is_some() && rows >= self.grouped.grouping.min_runs.max(is_funnel.into())
    }

    fn resolved<'c>(
        &self,
        check: &'c Check,
        pool: &CellPool,
        key: &GroupKey,
    ) -> Result<std::borrow::Cow<'c, Check>, String> {
        let names = self.grouped.grouping.keys(&self.grouped.stat);
        let keys: KnobValues = names.into_iter().zip(key.values().cloned()).collect();
        let cells: Vec<&Cell> = pool.iter().map(|&id| (self.runs_of)(id).cell).collect();
        self.plan.resolve(check, &cells, &keys)
    }

    fn group(
        &self,
        step: &LineStep,
        key: GroupKey,
        [rows, seeds]: [usize; 2],
        rules: LineRules,
    ) -> Result<GroupResult, String> {
        let level = self.check.map_or(LEVEL, |check| level_for(check, 1));
        let slice_in = |pool: &CellPool| self.groups(pool).slice(&key);
        let kept = |slice: Slice| {
            if rules.are_allowed && slice.counts_runs() { slice } else { slice.without_lost() }
        };
        let own = kept(slice_in(step.pool));
        let others: Vec<Option<Slice>> =
            step.others.iter().map(|p| p.as_ref().map(slice_in).map(kept)).collect();
        let check = self.check.filter(|_| self.is_judged(rows));
        let check = check.map(|check| self.resolved(check, step.pool, &key)).transpose()?;
        let test = check
            .as_ref()
            .map(|check| CheckTest::new(check.bounds(), &own, |at| others[at].clone()));

        let usable = own.clone().without_lost();
        let shared = test
            .as_ref()
            .and_then(|test| test.estimator.as_ref())
            .filter(|_| usable.len() == own.len());
        let mut estimate =
            shared.map_or_else(|| usable.estimator().estimate(level), |it| it.estimate(level));
        let levels = step.previous.map(|previous| {
            let before = slice_in(previous).without_lost();
            let levels = [before.estimator().estimate(level), estimate];
            estimate = Pair::new(usable, before).contrast(1.0).estimate(level);
            levels
        });
        let cells_of = |pool: &CellPool| -> Vec<CellId> {
            self.groups(pool).cells(&key).into_iter().map(|at| pool[at]).collect()
        };
        let mut report = GroupResult {
            cells: step.previous.into_iter().chain([step.pool]).flat_map(cells_of).collect(),
            step: step.position,
            is_rate: own.is_rate(),
            verdict: None,
            limits: Vec::new(),
            blocks: Vec::new(),
            clears: [false; 2],
            within_noise: false,
            awaited_seeds: None,
            key,
            estimate,
            levels,
            rows,
            seeds,
        };
        if let Some((check, test)) = check.as_deref().zip(test) {
            let test = test.with_more_to_come(self.awaited(ALL_PLANNED, &report.cells).is_some());
            let in_block = |block: usize| {
                let on_it =
                    |slice: &Slice| slice.on_seeds(|seed| self.plan.blocks[block].contains(seed));
                let (own, others): (_, Vec<_>) =
                    (on_it(&own), others.iter().map(|o| o.as_ref().map(on_it)).collect());
                let is_there =
                    !own.is_empty() && others.iter().flatten().all(|other| !other.is_empty());
                is_there.then(|| {
                    CheckTest::new(check.bounds(), &own, |at| others[at].clone())
                        .in_a_block(self.plan, check)
                })
            };
            self.judge(&mut report, step, (check, &test), in_block, rules);
        }
        Ok(report)
    }

    fn judge(
        &self,
        report: &mut GroupResult,
        step: &LineStep,
        (check, test): (&Check, &CheckTest),
        in_block: impl Fn(usize) -> Option<Standing>,
        LineRules { family, correction, .. }: LineRules,
    ) {
        let (mut pooled, limits) = test.read(level_for(check, 1));
        let widened = |family: usize| test.read(level_for(check, family)).0;
        pooled.excluded = pooled.excluded && widened(family).excluded;
        let is_played = |block: usize| {
            step.pool.iter().all(|&id| !(self.runs_of)(id).counted.blocks[block].is_empty())
        };
        let played: Vec<usize> =
            (0..self.plan.blocks.len()).filter(|&block| is_played(block)).collect();
        let mut blocks = vec![None; self.plan.blocks.len()];
        for &block in &played {
            blocks[block] = if played.len() == 1 { Some(pooled) } else { in_block(block) };
        }
        let mut present: Vec<Standing> = blocks.iter().flatten().copied().collect();
        let has_every_block = present.len() == played.len();
        present.extend(played.is_empty().then_some(pooled));
        let grouping = &self.grouped.grouping;
        let is_one_of_many =
            grouping.along.is_some() || !grouping.keys(&self.grouped.stat).is_empty();
        let needs_proof =
            is_one_of_many || check.bounds().len() > 1 || limits.iter().any(|l| l.censored);
        let best = if has_every_block && !self.grouped.stat.is_extreme() {
            Verdict::PassWithMargin
        } else {
            Verdict::Pass
        };
        let verdict = verdict(self.plan, &present, pooled, needs_proof).min(best);
        report.awaited_seeds = self.awaited(seeds_to_trust(check, verdict, &limits), &report.cells);
        report.verdict = Some(report.awaited_seeds.map_or(verdict, |_| Verdict::Inconclusive));
        report.within_noise = report.verdict == Some(Verdict::Fail) && !pooled.excluded;
        report.clears = [correction.candidates, correction.gated]
            .map(|family| pooled.clears && widened(family).clears);
        report.blocks = blocks.iter().map(|standing| standing.map(|s| !s.misses)).collect();
        report.limits = limits;
    }
}

/// What the groups of one line are judged by.
#[derive(Clone, Copy)]
struct LineRules {
    /// `max_failed` allows the lost runs.
    are_allowed: bool,
    /// How many groups are judged.
    family: usize,
    correction: Correction,
}
