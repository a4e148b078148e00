//! Splits the search's runs into targets: one for each gate in each cell or group.

use std::collections::HashMap;

use indexmap::IndexSet;
use sweepgate_core::KnobValues;
use sweepgate_gates::groups::target_pools;
use sweepgate_measure::{GroupKey, Groups, PoolCell, Slice, split};
use sweepgate_spec::{Bound, Cell, CellId, CellPool, Grouping, Reference, Summary};

use super::requirement::{Demand, Readout, Requirement};
use super::target::{GroupRuns, GroupTarget, rank_of};
use crate::tune::evaluator::{CellSet, SettingEvaluator};
use crate::tune::names::{line_of, subject};
use crate::tune::power::PowerCurve;

/// Runs fail by the setting more than by luck, so it is enough to keep to where most work.
const RELIABLE: f64 = 0.8;

/// Keeps each sample's groups, by gate and pool, so that a round splits only its own runs.
#[derive(Default)]
pub struct RequirementReader {
    splits: HashMap<(usize, CellPool), Vec<Option<Groups>>>,
    /// Counts the rounds.
    turn: usize,
}

impl RequirementReader {
    /// `candidates` is the correction that the next finalist will get.
    pub fn read(&mut self, evaluator: &SettingEvaluator, candidates: usize) -> Vec<Requirement> {
        let mut found = Vec::new();
        for &id in evaluator.tuned {
            for gate in &evaluator.plan.cells[id].gates {
                let line = line_of(evaluator.plan, id, gate);
                if line[0][0] == id {
                    found.extend(self.of_line(evaluator, gate.gate, &line, candidates));
                }
            }
            found.extend(reliability(evaluator, id));
        }
        self.turn += 1;
        found
    }

    fn of_line(
        &mut self,
        evaluator: &SettingEvaluator,
        gate: usize,
        line: &[CellPool],
        candidates: usize,
    ) -> Vec<Requirement> {
        let (plan, alone) = (evaluator.plan, Grouping::default());
        let (check, mut found) = (&plan.gates[gate].check, Vec::new());
        let Some(stat) = check.stat() else { return found };
        let grouping = plan.gates[gate].grouped.map_or(&alone, |at| &plan.grouped[at].grouping);
        let groups_in = |cell_set: &CellSet, pool: &CellPool| {
            let members = pool.iter().map(|&id| cell_set.get(id));
            let cells = members.map(|one| one.map(|one| PoolCell::whole(&one.cell, &one.table)));
            split(plan, stat, grouping, &[cells.collect::<Option<_>>()?]).ok()?.pop()
        };
        for (step, pool) in line.iter().enumerate().skip(grouping.along.is_some().into()) {
            let is_previous = |bound: &Bound| bound.target.of == Reference::Previous;
            let others = target_pools(plan, gate, pool).into_iter().zip(check.bounds());
            let others =
                others.map(|(arm, b)| is_previous(b).then(|| line[step - 1].clone()).or(arm));
            let others: Vec<Option<CellPool>> = others.collect();
            for pool in others.iter().flatten().chain([pool]) {
                let known = self.splits.entry((gate, pool.clone())).or_default();
                let new = &evaluator.samples[known.len()..];
                known.extend(new.iter().map(|sample| groups_in(&sample.cell_set, pool)));
            }
            let recorded =
                others.iter().map(|other| groups_in(&evaluator.recorded, other.as_ref()?));
            let recorded: Vec<Option<Groups>> = recorded.collect();
            let splits = |pool: &CellPool| &self.splits[&(gate, pool.clone())];
            let cells: Vec<&Cell> = pool.iter().map(|&id| &plan.cells[id]).collect();
            let keys: IndexSet<GroupKey> =
                splits(pool).iter().flatten().flat_map(Groups::keys).collect();
            for key in keys {
                let slice = |groups: &Groups| -> Slice { groups.slice(&key).without_lost() };
                let runs = |pool: &CellPool| GroupRuns {
                    evaluator,
                    slices: splits(pool).iter().map(|groups| groups.as_ref().map(slice)).collect(),
                };
                let names: KnobValues =
                    grouping.keys(stat).into_iter().zip(key.values().cloned()).collect();
                let Ok(check) = plan.resolve(check, &cells, &names) else { continue };
                let mut bounds = Vec::new();
                for (at, bound) in check.bounds().iter().enumerate() {
                    let is_fixed =
                        others[at].iter().flatten().all(|id| evaluator.fixed.contains(id));
                    // A recorded arm lacks the search's seeds, and quantiles hardly gain by pairing.
                    let is_number = is_fixed && rank_of(stat).is_some();
                    bounds.push(match (&recorded[at], others[at].as_ref().map(runs)) {
                        (Some(groups), _) => (bound.at(slice(groups).value()), None),
                        (_, Some(arm)) if is_number => (bound.at(arm.lately(stat)), None),
                        (_, arm) => (bound.clone(), arm),
                    });
                }
                let (own, subject) = (runs(pool), subject(plan, gate, line, step, &key));
                let target = GroupTarget { cell: pool[0], gate, subject, stat, own, bounds };
                let is_small = target.own.rows_to_confirm() < grouping.min_runs as f64;
                found.extend((!is_small).then(|| target.requirement(candidates, self.turn)));
            }
        }
        found
    }
}

/// Asked only once a run has failed, lacked a value, reached a cap that hides a mean, or broken an
/// identity.
fn reliability(evaluator: &SettingEvaluator, id: CellId) -> Option<Requirement> {
    let (plan, identities) = (evaluator.plan, evaluator.identities());
    let gates = plan.cells[id].gates.iter().map(|gate| &plan.gates[gate.gate]);
    let checks: Vec<_> =
        gates.filter(|gate| gate.grouped.is_none()).map(|gate| &gate.check).collect();
    let usable = |cell_set: &CellSet| {
        let member = cell_set.member(id);
        let mut lost: Vec<u64> = member.table.failures().keys().copied().collect();
        for (check, stat) in checks.iter().filter_map(|check| Some((check, check.stat()?))) {
            let column = member.column(plan, stat);
            let is_mean = stat.summary == Summary::Mean && !column.is_rate();
            let is_lost = |&row: &usize| {
                let hides = |bound: &Bound| column.argument().may_be(bound.side.opposite(), row);
                !column.has(row) || (is_mean && check.bounds().iter().any(hides))
            };
            let rows = (0..member.table.len()).filter(is_lost);
            lost.extend(rows.map(|row| member.table.seeds()[row]));
        }
        let others =
            identities.iter().filter(|pair| pair.0 == id).flat_map(|pair| cell_set.get(pair.1));
        lost.extend(others.flat_map(|other| member.differs_from(other, plan)));
        member.table.distinct_seeds().iter().map(|seed| f64::from(!lost.contains(seed))).collect()
    };
    let values: Vec<Vec<f64>> = evaluator.samples.iter().map(|s| usable(&s.cell_set)).collect();
    let power = PowerCurve { height: 0.0, width: 0.2 };
    values.iter().any(|values| values.contains(&0.0)).then(|| Requirement {
        gate: None,
        subject: plan.cells[id].name.clone(),
        response: format!("{id} usable"),
        values,
        demands: vec![Demand { sign: 1.0, mark: RELIABLE, power, successes: None }],
        readout: Readout::Amount { threshold: RELIABLE, deviations: 0.0 },
        limits: [RELIABLE, f64::INFINITY],
        range: [0.0, 1.0],
        is_rate: true,
    })
}
