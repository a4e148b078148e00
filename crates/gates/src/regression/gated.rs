//! Lines up each gated cell and group with its runs in the earlier build.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use sweepgate_measure::{GroupKey, Groups, PoolCell, Shift, Slice, compare_runs, split};
use sweepgate_spec::{CellId, CellPool, Check, Grouping, Plan, Reference, Side, Stat};

use super::{GateChange, Movement, Tolerance};
use crate::bound::Limit;
use crate::counted::{Counted, Runs};
use crate::groups::target_pools;
use crate::judge::judge_all;
use crate::judged::{CellVerdict, GateVerdict};
use crate::outcome::winners;
use crate::verdict::Verdict;

pub(super) struct GatedGroup {
    /// Final if there is no `shift`.
    pub change: GateChange,
    pub shift: Option<Shift>,
    pub decides: bool,
    /// Where the quantity is safer.
    good: Side,
    /// For a band, how far the later estimate is above its centre.
    off_centre: Option<f64>,
    /// The stat in the earlier build; `None` for `min` and `max`, which are tested by a share of runs.
    earlier_stat: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Worse,
    Better,
}

impl GatedGroup {
    /// How far it has moved the wrong way. For a band that is away from the centre, so a move from
    /// far below it to just above it is for the better.
    fn harm(&self) -> Option<f64> {
        let [before, after] = self.shift.as_ref()?.values();
        Some(match self.off_centre {
            Some(now) => now.abs() - (now - (after - before)).abs(),
            None => self.good.sign() * (before - after),
        })
    }

    pub fn direction(&self) -> Option<Direction> {
        let harm = self.harm().filter(|harm| harm.abs() > 0.0)?;
        Some(if harm > 0.0 { Direction::Worse } else { Direction::Better })
    }

    /// What a two-sided p-value is divided by. A band's bad direction is chosen by the data.
    pub fn sides_spared(&self) -> f64 {
        if self.off_centre.is_some() { 1.0 } else { 2.0 }
    }

    /// Whether the harm is beyond `tolerance`, at a one-sided `error` that `family` groups share.
    pub fn exceeds(&self, tolerance: Tolerance, error: f64, family: usize) -> bool {
        let (Some(shift), Some(earlier), Some(harm)) =
            (&self.shift, self.earlier_stat, self.harm())
        else {
            return false;
        };
        let allowed = tolerance.amount(self.change.is_rate, earlier);
        let ci = shift.difference(1.0 - self.sides_spared() * error / family as f64).ci;
        harm > allowed
            && ci.is_some_and(|ci| ci.iter().all(|end| -self.good.sign() * end > allowed))
    }
}

/// One gate's verdict on one group of one pool.
struct GateTest<'v> {
    pool: CellPool,
    key: GroupKey,
    verdict: Verdict,
    limits: &'v [Limit],
    /// For each bound, the pool that it is measured from.
    others: Vec<Option<CellPool>>,
}

struct TwoBuilds<'a, 'f> {
    plan: &'a Plan,
    earlier: &'f dyn Fn(CellId) -> Option<PoolCell<'a>>,
    later: &'f dyn Fn(CellId) -> Option<PoolCell<'a>>,
    deciders: BTreeSet<CellId>,
}

pub(super) fn all<'a>(
    plan: &'a Plan,
    (runs, counted): (&'a Runs, &[Counted]),
    earlier: &dyn Fn(CellId) -> Option<PoolCell<'a>>,
) -> Result<Vec<GatedGroup>, String> {
    let verdicts = judge_all(plan, runs, counted);
    let later = |id: CellId| {
        Some(PoolCell { cell: &plan.cells[id], table: &runs[id], rows: counted[id].pooled() })
    };
    let builds = TwoBuilds { plan, earlier, later: &later, deciders: deciders(plan, &verdicts) };
    let mut of_gate = vec![Vec::new(); plan.gates.len()];
    for (id, judged) in verdicts.iter().enumerate() {
        for (applied, verdict) in plan.cells[id].gates.iter().zip(&judged.gates) {
            of_gate[applied.gate].push((id, applied.line, verdict));
        }
    }
    let mut all = Vec::new();
    for (gate, cells) in of_gate.iter().enumerate() {
        match plan.gates[gate].check.stat() {
            Some(stat) => all.extend(builds.groups(gate, stat, &judged(plan, gate, cells))?),
            None => all.extend(cells.iter().map(|&(id, _, it)| builds.identity(id, it))),
        }
    }
    Ok(all)
}

/// Once some candidate passes, the others decide nothing.
fn deciders(plan: &Plan, verdicts: &[CellVerdict]) -> BTreeSet<CellId> {
    let winners: BTreeSet<CellId> = winners(plan, verdicts).flatten().copied().collect();
    &plan.accept.all | if winners.is_empty() { &plan.accept.any } else { &winners }
}

/// `cells` has each cell of the gate with its line and verdict.
fn judged<'v>(
    plan: &Plan,
    gate: usize,
    cells: &[(CellId, usize, &'v GateVerdict)],
) -> Vec<GateTest<'v>> {
    let Some(grouped) = plan.gates[gate].grouped.map(|at| &plan.grouped[at]) else {
        let whole = |&(id, _, judged): &(CellId, usize, &'v GateVerdict)| GateTest {
            pool: vec![id],
            key: GroupKey::default(),
            verdict: judged.verdict,
            limits: &judged.limits,
            others: target_pools(plan, gate, &[id]),
        };
        return cells.iter().map(whole).collect();
    };
    let lines: IndexMap<usize, _> = cells
        .iter()
        .filter_map(|&(_, line, judged)| Some((line, judged.groups.as_ref()?)))
        .collect();
    let mut all = Vec::new();
    for (line, result) in lines {
        let pools = &grouped.lines[line];
        for group in &result.groups {
            let Some(verdict) = group.verdict else { continue };
            let pool = pools[group.step].clone();
            let mut others = target_pools(plan, gate, &pool);
            for (bound, other) in plan.gates[gate].check.bounds().iter().zip(&mut others) {
                if bound.target.of == Reference::Previous {
                    *other = group.step.checked_sub(1).map(|step| pools[step].clone());
                }
            }
            all.push(GateTest {
                pool,
                key: group.key.clone(),
                verdict,
                limits: &group.limits,
                others,
            });
        }
    }
    all
}

/// One stat's groups in each pool that a build has whole.
struct SplitBuild<'p>(IndexMap<&'p CellPool, Groups>);

impl SplitBuild<'_> {
    fn slice(&self, pool: &CellPool, key: &GroupKey) -> Option<Slice> {
        Some(self.0.get(pool)?.slice(key).without_lost())
    }
}

impl<'a> TwoBuilds<'a, '_> {
    fn groups(
        &self,
        gate: usize,
        stat: &Stat,
        all: &[GateTest],
    ) -> Result<Vec<GatedGroup>, String> {
        let (plan, whole) = (self.plan, Grouping::default());
        let grouping = plan.gates[gate].grouped.map_or(&whole, |at| &plan.grouped[at].grouping);
        let pools = all.iter().flat_map(|it| it.others.iter().flatten().chain([&it.pool]));
        let pools: IndexSet<&CellPool> = pools.collect();
        let split_by = |runs_of: &dyn Fn(CellId) -> Option<PoolCell<'a>>| {
            let cells =
                |pool: &CellPool| pool.iter().map(|&id| runs_of(id)).collect::<Option<Vec<_>>>();
            let (present, cells): (Vec<&CellPool>, Vec<_>) =
                pools.iter().filter_map(|&pool| Some((pool, cells(pool)?))).unzip();
            let groups = split(plan, stat, grouping, &cells)?;
            Ok::<_, String>(SplitBuild(present.into_iter().zip(groups).collect()))
        };
        let builds = [split_by(self.earlier)?, split_by(self.later)?];
        let (names, deciders) = (grouping.keys(stat), &self.deciders);
        let group = |judged: &GateTest| {
            let mut group = unmatched(plan, gate, &judged.pool, judged.verdict, deciders);
            let keys = names.iter().zip(judged.key.values());
            let keys: Vec<String> = keys.map(|(name, value)| format!("{name}={value}")).collect();
            (group.change.group, group.change.quantity) = (keys.join(" "), stat.to_string());
            compare(&mut group, plan, (&plan.gates[gate].check, stat), judged, &builds);
            group
        };
        Ok(all.par_iter().map(group).collect())
    }

    /// `identical to` has no noise, so one that is newly broken always counts.
    fn identity(&self, id: CellId, judged: &GateVerdict) -> GatedGroup {
        let plan = self.plan;
        let mut group = unmatched(plan, judged.gate, &[id], judged.verdict, &self.deciders);
        let applied = plan.cells[id].gates.iter().find(|applied| applied.gate == judged.gate);
        let target = applied.and_then(|applied| *applied.targets.first()?);
        let before = (self.earlier)(id).zip(target.and_then(self.earlier)).map(|(own, other)| {
            compare_runs(own.table, other.table, own.table.seeds(), |name| plan.ignores(name))
        });
        let [before, after] = [before.as_ref(), judged.identity.as_ref()].map(|identity| {
            identity.map_or(f64::NAN, |it| it.differing.len() as f64 / it.compared as f64)
        });
        let change = match (before == 0.0, after == 0.0) {
            _ if before.is_nan() || after.is_nan() => Movement::Unmatched,
            (true, false) if group.decides => Movement::Regression,
            (true, false) => Movement::Worse,
            (false, true) => Movement::Better,
            _ if before == after => Movement::Identical,
            _ => Movement::WithinNoise,
        };
        let (quantity, difference) = ("seeds that differ".to_owned(), after - before);
        group.change = GateChange {
            quantity,
            before,
            after,
            difference,
            change,
            is_rate: true,
            ..group.change
        };
        group
    }
}

fn unmatched(
    plan: &Plan,
    gate: usize,
    pool: &[CellId],
    verdict: Verdict,
    deciders: &BTreeSet<CellId>,
) -> GatedGroup {
    let change = GateChange {
        check: plan.gate_title(gate),
        cell: plan.name_of(pool),
        group: String::new(),
        quantity: String::new(),
        before: f64::NAN,
        after: f64::NAN,
        difference: f64::NAN,
        ci: None,
        p_adjusted: f64::NAN,
        verdict,
        change: Movement::Unmatched,
        is_rate: false,
    };
    let decides = pool.iter().any(|id| deciders.contains(id));
    GatedGroup {
        change,
        shift: None,
        decides,
        good: Side::Above,
        off_centre: None,
        earlier_stat: None,
    }
}

/// Gives `group` its shift, unless a build lacks the runs for one.
fn compare(
    group: &mut GatedGroup,
    plan: &Plan,
    (check, stat): (&Check, &Stat),
    judged: &GateTest,
    builds: &[SplitBuild; 2],
) -> Option<()> {
    let slices = |pool| builds.each_ref().map(|build| build.slice(pool, &judged.key));
    let [before, after] = slices(&judged.pool);
    let after = after?;
    (group.change.after, group.change.is_rate) =
        (after.value(), after.is_rate() || plan.is_share(stat));
    let before = before?;
    group.off_centre = match judged.limits {
        [low, high] => Some(after.value() - low.threshold.midpoint(high.threshold)),
        _ => None,
    };
    let nearest = usize::from(group.off_centre.is_some_and(|offset| offset > 0.0));
    let (bound, limit) = (check.bounds().get(nearest)?, judged.limits.get(nearest)?);
    if stat.is_extreme() {
        let breaking = |of: Slice| of.share_where(|value| !bound.admits(value, limit.threshold));
        group.shift = Some(Shift::new(breaking(before), breaking(after))?);
        (group.change.quantity, group.change.is_rate) = (format!("runs that break {stat}"), true);
        (group.good, group.off_centre) = (Side::Below, None);
        return Some(());
    }
    (group.good, group.earlier_stat) = (bound.side, Some(before.value()));
    let Some(other) = &judged.others[nearest] else {
        group.shift = Shift::new(before, after);
        return Some(());
    };
    let [Some(other_before), Some(other_after)] = slices(other) else { return None };
    let scale = bound.target_given(other_after.value()).scale;
    group.shift =
        Some(Shift::new(before.less(scale, &other_before), after.less(scale, &other_after))?);
    let times = if scale == 1.0 { String::new() } else { format!("{scale} × ") };
    group.change.quantity = format!("{stat} − {times}{}", plan.name_of(other));
    Some(())
}
