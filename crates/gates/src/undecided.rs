//! `until_decided`: which cells a gate still needs, and how far they play before the next look.
//!
//! Intervals hold at any stopping time, so every look judges the runs exactly as the report will. No
//! verdict is carried over from an earlier look: the runs that a report shows always bear it out.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sweepgate_spec::{CellGate, CellId, FlagKind, Plan};
use sweepgate_stats::Basis;

use crate::bound::{Correction, Limit};
use crate::counted::{CellRuns, planned_seeds};
use crate::groups::{GroupResult, LineResult, target_pools};
use crate::judge::Judge;
use crate::judged::{CellVerdict, GateVerdict};
use crate::outcome::winners;
use crate::verdict::Verdict;

const FIRST_LOOK: u64 = 20;
/// A look adds at least this many seeds, and at least one part in [`GROWTH`] of those played.
const FEWEST_MORE: u64 = 10;
const GROWTH: u64 = 5;

/// A cell, and how many seeds it should have at the next look.
pub(crate) type Goal = (CellId, u64);

pub(crate) struct Undecided<'a> {
    plan: &'a Plan,
    /// The numbers of seeds at which cells are judged, up to the most that they may play.
    looks: Vec<u64>,
    /// Each cell's seeds, and its verdicts on them. Empty before the first look.
    seeds: Vec<u64>,
    verdicts: Vec<CellVerdict>,
}

impl<'a> Undecided<'a> {
    pub fn new(plan: &'a Plan) -> Option<Self> {
        let most = plan.until_decided()?.max_seeds;
        // Seeds double up to the size of a batch, which spares a game that is slow to start.
        let next =
            |&n: &u64| (n < most).then(|| n + FEWEST_MORE.max(n / GROWTH).max(plan.batch().min(n)));
        let looks = std::iter::successors(Some(FIRST_LOOK), next).map(|n| n.min(most)).collect();
        Some(Self { plan, looks, seeds: Vec::new(), verdicts: Vec::new() })
    }

    /// The cells that play on, in order. `played` are those that the last call asked for.
    pub fn goals<'r>(
        &mut self,
        played: &[CellId],
        runs_of: &(dyn Fn(CellId) -> CellRuns<'r> + Sync),
    ) -> Vec<Goal>
    where
        'a: 'r,
    {
        let plan = self.plan;
        let selected = (0..plan.cells.len()).filter(|&id| plan.cells[id].selected);
        if played.is_empty() {
            let starts = selected.filter(|&id| self.seeds.is_empty() && self.is_played(id));
            return starts.map(|id| (id, self.looks[0])).collect();
        }
        self.judge(played, runs_of);
        let is_only_a_candidate =
            |id: &CellId| plan.accept.any.contains(id) && !plan.accept.all.contains(id);
        let others = selected.clone().filter(|id| !is_only_a_candidate(id));
        let wanted = others.flat_map(|id| self.to_decide(id)).chain(self.to_find_a_winner());
        let wanted = wanted.chain(selected.flat_map(|id| self.to_outgrow_failures(id, runs_of)));
        let mut goals = BTreeMap::new();
        for (id, seeds) in wanted {
            // A baseline keeps up with the cells that are compared with it.
            for id in [id].into_iter().chain(plan.cells[id].baseline) {
                if self.is_played(id) && seeds > *goals.get(&id).unwrap_or(&self.seeds[id]) {
                    goals.insert(id, seeds);
                }
            }
        }
        goals.into_iter().collect()
    }

    /// Judges the cells whose verdicts the runs of `played` can have changed.
    fn judge<'r>(&mut self, played: &[CellId], runs_of: &(dyn Fn(CellId) -> CellRuns<'r> + Sync))
    where
        'a: 'r,
    {
        let (plan, is_first) = (self.plan, self.seeds.is_empty());
        self.seeds.resize(plan.cells.len(), 0);
        self.verdicts.resize(plan.cells.len(), CellVerdict::default());
        let has_played = |id: CellId| is_first || played.binary_search(&id).is_ok();
        let correction = Correction::in_a_sweep(plan);
        let judge = Judge::new(plan, runs_of).with_groups(&correction);
        let cells = self.verdicts.par_iter_mut().zip(&mut self.seeds).enumerate();
        cells.filter(|(id, _)| plan.cells[*id].selected).for_each(|(id, (judged, seeds))| {
            let reads_others = judged.constant.is_some()
                || judged.gates.iter().any(|gate| gate.groups.is_some())
                || plan.cells[id].targets().any(has_played);
            if has_played(id) || reads_others {
                let runs = runs_of(id);
                (*judged, *seeds) = (judge.cell(runs, correction(id)), runs.counted.seed_count());
            }
        });
    }

    /// What the open gates of a cell need, and those of the lines that it leads.
    fn to_decide(&self, id: CellId) -> Vec<Goal> {
        let plan = self.plan;
        let gates = || plan.cells[id].gates.iter().zip(&self.verdicts[id].gates);
        let is_own = |gate: &CellGate| self.line_of(gate).is_none_or(|line| line == [[id]]);
        let has_failed = gates().any(|(gate, it)| is_own(gate) && it.verdict == Verdict::Fail);
        let mut goals = Vec::new();
        for (gate, judged) in gates().filter(|(gate, _)| !(has_failed && is_own(gate))) {
            let line = self.line_of(gate);
            let wanted = match (&judged.groups, line) {
                _ if judged.blocked || judged.verdict == Verdict::Fail => continue,
                (Some(result), Some(line)) if line[0][0] == id => {
                    self.to_decide_line(gate.gate, line, result, judged)
                }
                (_, Some(_)) => continue,
                _ => {
                    let clears = [judged.clears_among_candidates, judged.clears_among_all];
                    let most = match judged.awaited_seeds {
                        Some(seeds) => seeds,
                        None if judged.on_one_game => planned_seeds(plan),
                        None => self.most_of_use(gate.gate, judged.verdict, clears, &judged.limits),
                    };
                    self.next_look(&with_targets(id, gate), most)
                }
            };
            // A gate that cannot change the outcome gets no seeds beyond the spec's.
            let mut cells = line.into_iter().flatten().flatten().chain([&id]);
            let decides = cells.any(|&id| plan.accept.contains(id));
            let most = if decides { plan.most_seeds() } else { planned_seeds(plan) };
            goals.extend(wanted.into_iter().map(|(id, seeds)| (id, seeds.min(most))));
        }
        // Flags and the stats of a spec without gates get the seeds that they would otherwise have.
        let awaits_flags = self.fails_on_runs() && plan.accept.contains(id) && !has_failed;
        if awaits_flags || plan.gates.is_empty() {
            goals.extend(self.next_look(&[id], planned_seeds(plan)));
        }
        goals
    }

    fn to_decide_line(
        &self,
        gate: usize,
        line: &[Vec<CellId>],
        result: &LineResult,
        judged: &GateVerdict,
    ) -> Vec<Goal> {
        let plan = self.plan;
        let Some(grouped) = plan.gates[gate].grouped.map(|at| &plan.grouped[at]) else {
            return Vec::new();
        };
        let targets =
            |pool: &[CellId]| target_pools(plan, gate, pool).into_iter().flatten().flatten();
        let whole: Vec<CellId> =
            line.iter().flat_map(|pool| pool.iter().copied().chain(targets(pool))).collect();
        let mut goals = match result.worst.is_empty() {
            true => self.next_look(&whole, plan.most_seeds()),
            false if judged.on_one_game => self.next_look(&whole, planned_seeds(plan)),
            false => self.next_look(&whole, judged.awaited_seeds.unwrap_or(0)),
        };
        let are_cells =
            plan.groups_are_cells(&grouped.stat, &grouped.grouping, &plan.cells[line[0][0]]);
        let most_for = |group: &GroupResult| {
            self.most_of_use(
                gate,
                group.verdict.unwrap_or(Verdict::Fail),
                group.clears,
                &group.limits,
            )
        };
        // Groups of a metric share their cells, so each set of cells is asked for once.
        let mut open: BTreeMap<(usize, &[CellId]), u64> = BTreeMap::new();
        let groups = result.worst_first().filter(|group| group.awaited_seeds.is_none());
        for group in groups.filter(|_| !judged.on_one_game) {
            let cells = if are_cells { &group.cells[..] } else { &[] };
            let most = open.entry((group.step, cells)).or_default();
            *most = most_for(group).max(*most);
        }
        for ((step, cells), most) in open.into_iter().filter(|(_, most)| *most > 0) {
            let pools = &line[step.saturating_sub(1)..=step];
            let mut cells = if cells.is_empty() { pools.concat() } else { cells.to_vec() };
            cells.extend(targets(&cells).collect::<Vec<_>>());
            goals.extend(self.next_look(&cells, most));
        }
        goals
    }

    /// The seeds up to which playing on can change a verdict; 0 if it is settled. `clears` is whether
    /// it clears among the candidates, and among all that have gates.
    fn most_of_use(
        &self,
        gate: usize,
        verdict: Verdict,
        clears: [bool; 2],
        limits: &[Limit],
    ) -> u64 {
        let plan = self.plan;
        let has_interval = plan.gates[gate].check.stat().is_some_and(|stat| !stat.is_extreme());
        let is_enough = clears[0] && (clears[1] || !plan.fail_on.contains(&FlagKind::MayBeLuck));
        let cannot_clear = |Limit { slack, censored, basis, .. }: &Limit| {
            let may_fail = slack.interval.high.is_finite() && slack.interval.high != slack.value;
            let is_unbounded = *censored && !slack.value.is_finite();
            let never_varies = *basis == Basis::TooThin && slack.interval.high == slack.value;
            (is_unbounded && !may_fail) || never_varies
        };
        match verdict {
            Verdict::Fail => 0,
            _ if verdict.passes() && is_enough => 0,
            _ if !has_interval || limits.iter().any(cannot_clear) => planned_seeds(plan),
            _ => plan.most_seeds(),
        }
    }

    /// The better half of the candidates that can still pass, until one of them does.
    fn to_find_a_winner(&self) -> Vec<Goal> {
        let (plan, verdicts) = (self.plan, &self.verdicts);
        let fails = |id: &CellId| verdicts[*id].verdict == Some(Verdict::Fail);
        // A flag is raised only by the report, and may yet fail a winner.
        let is_won = !self.fails_on_runs() && winners(plan, verdicts).next().is_some();
        if is_won || plan.accept.all.iter().any(fails) {
            return Vec::new();
        }
        let with_goals = |cells: &Vec<CellId>| {
            let selected = cells.iter().filter(|&&id| plan.cells[id].selected);
            let goals: Vec<Goal> = selected.flat_map(|&id| self.to_decide(id)).collect();
            let promise = cells.iter().map(|&id| self.promise(id)).fold(f64::INFINITY, f64::min);
            (!goals.is_empty()).then_some((promise, goals))
        };
        let alive = plan.accept.candidates.iter().filter(|cells| !cells.iter().any(fails));
        let mut open: Vec<(f64, Vec<Goal>)> = alive.filter_map(with_goals).collect();
        open.sort_by(|a, b| b.0.total_cmp(&a.0));
        open.truncate(open.len().div_ceil(2));
        open.into_iter().flat_map(|(_, goals)| goals).collect()
    }

    /// How far the cell may be on the passing side of its tightest limit, in spreads of one run. About a
    /// standard error is added, so that a cell with an unlucky start gets its turn.
    fn promise(&self, id: CellId) -> f64 {
        let of_limit = |Limit { slack, .. }: &Limit| {
            let reach = (slack.value - slack.interval.low).min(slack.interval.high - slack.value);
            let reach = if reach > 0.0 { reach } else { slack.interval.high - slack.interval.low };
            (slack.value / reach + 1.0 / 3.0) / (self.seeds[id] as f64).sqrt()
        };
        let limits = self.verdicts[id].gates.iter().flat_map(|gate| &gate.limits);
        limits.map(of_limit).fold(f64::INFINITY, f64::min)
    }

    /// A cell with more failed runs than `max_failed` allows plays on while more seeds could allow them.
    fn to_outgrow_failures<'r>(
        &self,
        id: CellId,
        runs_of: impl Fn(CellId) -> CellRuns<'r>,
    ) -> Vec<Goal> {
        let (plan, judged) = (self.plan, &self.verdicts[id]);
        if !judged.incomplete {
            return Vec::new();
        }
        let can_outgrow = |lost: usize, cells: usize| {
            lost > 0 && plan.allows_failures(lost, cells as u64 * plan.most_seeds())
        };
        let runs = runs_of(id);
        let failed =
            runs.counted.blocks.iter().flatten().filter(|&&row| runs.table.has_failed(row));
        let mut sets = Vec::from_iter(can_outgrow(failed.count(), 1).then(|| vec![id]));
        for (gate, judged) in plan.cells[id].gates.iter().zip(&judged.gates) {
            let cells = self.line_of(gate).map_or(1, |line| line.iter().flatten().count());
            let lost = judged.unusable.max(judged.unusable_in_target);
            sets.extend(
                (judged.beyond_allowance && can_outgrow(lost, cells))
                    .then(|| with_targets(id, gate)),
            );
        }
        sets.iter().flat_map(|cells| self.next_look(cells, plan.most_seeds())).collect()
    }

    /// Takes the `cells` that have the fewest seeds to their next look, but not past `most`, nor past the
    /// seeds of a cell that they are paired with and that is not played.
    fn next_look(&self, cells: &[CellId], most: u64) -> Vec<Goal> {
        let (played, given): (Vec<CellId>, Vec<CellId>) =
            cells.iter().partition(|&&id| self.is_played(id));
        let paired = given.iter().filter(|_| self.plan.is_seeded());
        let most = paired.map(|&id| self.seeds[id]).fold(most, u64::min);
        let fewest = played.iter().map(|&id| self.seeds[id]).min().unwrap_or(most);
        let goal = self.looks.iter().find(|&&look| look > fewest).map_or(0, |&look| look.min(most));
        played.into_iter().filter(|&id| self.seeds[id] < goal).map(|id| (id, goal)).collect()
    }

    /// Whether `fail_on` lists a flag that is not known until the report is made.
    fn fails_on_runs(&self) -> bool {
        self.plan.fail_on.iter().any(|flag| *flag != FlagKind::MayBeLuck)
    }

    fn line_of(&self, gate: &CellGate) -> Option<&'a [Vec<CellId>]> {
        Some(&self.plan.grouped[self.plan.gates[gate.gate].grouped?].lines[gate.line])
    }

    fn is_played(&self, id: CellId) -> bool {
        self.plan.is_played(&self.plan.cells[id])
    }
}

fn with_targets(id: CellId, gate: &CellGate) -> Vec<CellId> {
    gate.targets.iter().flatten().copied().chain([id]).collect()
}
