//! Gates on groups, pools, selected runs or several rows a seed, as requirements about one score a seed.

use indexmap::IndexSet;
use sweepgate_core::KnobValues;
use sweepgate_gates::groups::target_pools;
use sweepgate_measure::{GroupKey, Groups, PoolCell, split};
use sweepgate_spec::{Bound, Cell, CellGate, CellId, CellPool, Grouping, Reference, Stat};

use super::requirement::{Demand, Evidence, ModelledValues, Readout, Requirement};
use super::samples::{RequirementReader, SampleValues};
use crate::tune::evaluator::PlayedSetting;
use crate::tune::power::Confirmation;

/// Each has a surface to fit, so only those nearest to failing steer the search. All are confirmed.
const MOST_REQUIREMENTS: usize = 40;

/// Those of the whole line of pools, if `id` is its first cell.
pub fn requirements(
    reader: &RequirementReader,
    id: CellId,
    gate: &CellGate,
    confirmation: &Confirmation,
) -> Vec<Requirement> {
    let (plan, samples) = (reader.evaluator.plan, &reader.evaluator.samples);
    let (check, alone) = (&plan.gates[gate.gate].check, (Grouping::default(), vec![vec![id]]));
    let grouped = plan.gates[gate.gate].grouped.map(|at| &plan.grouped[at]);
    let (grouping, line) =
        grouped.map_or((&alone.0, &alone.1), |one| (&one.grouping, &one.lines[gate.line]));
    let Some(stat) = check.stat().filter(|_| line[0][0] == id) else { return Vec::new() };
    let confirmed_seeds: u64 = plan.blocks.iter().map(|block| block.size()).sum();

    let mut found = Vec::new();
    for (step, pool) in line.iter().enumerate().skip(grouping.along.is_some().into()) {
        let own = PoolScores::new(reader, stat, grouping, pool);
        let others = target_pools(plan, gate.gate, pool).into_iter().zip(check.bounds()).map(
            |(arm, bound)| {
                let other = if bound.target.of == Reference::Previous {
                    Some(line[step - 1].clone())
                } else {
                    arm
                };
                other.map(|other| PoolScores::new(reader, stat, grouping, &other))
            },
        );
        let others: Vec<Option<PoolScores>> = others.collect();
        let cells: Vec<&Cell> = pool.iter().map(|&id| &plan.cells[id]).collect();
        let seeds: usize = own.samples.iter().map(|(_, seeds)| seeds.len()).sum();
        for key in own.keys() {
            let keys: KnobValues =
                grouping.keys(stat).into_iter().zip(key.values().cloned()).collect();
            let is_large = own.rows(&key) * confirmed_seeds as usize >= grouping.min_runs * seeds;
            let Some(check) = plan.resolve(check, &cells, &keys).ok().filter(|_| is_large) else {
                continue;
            };
            let place = grouping.along.iter().filter_map(|knob| cells[0].set.get(knob));
            let group: Vec<String> = key.values().chain(place).map(ToString::to_string).collect();
            for (index, (bound, other)) in check.bounds().iter().zip(&others).enumerate() {
                let (values, mark) =
                    against(own.scores(&key), other.as_ref().map(|o| o.scores(&key)), bound);
                let room = bound.side.sign() * (mean(&values[samples.len() / 2..]) - mark);
                let name = format!(
                    "{id} gate {} step {step} {group:?} {:?}",
                    gate.gate,
                    other.as_ref().map(|_| index)
                );
                let demand = Demand {
                    sign: bound.side.sign(),
                    mark,
                    power: confirmation.mean(),
                    evidence: Evidence::Mean,
                };
                let requirement = Requirement {
                    cell: id,
                    gate: Some(gate.gate),
                    group: group.join(", "),
                    response: ModelledValues { name, values, is_share: false },
                    demands: vec![demand],
                    readout: Readout::Amount { threshold: mark, deviations: 0.0 },
                };
                found.extend(room.is_finite().then_some((room, requirement)));
            }
        }
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.into_iter().take(MOST_REQUIREMENTS).map(|(_, requirement)| requirement).collect()
}

/// The response, and the mark that it must pass.
fn against(own: SampleValues, other: Option<SampleValues>, bound: &Bound) -> (SampleValues, f64) {
    let Some(other) = other else { return (own, bound.target.shift) };
    let target = bound.target_given(mean(&other));
    let less = |(own, other): (&Vec<f64>, &Vec<f64>)| {
        own.iter().zip(other).map(|(a, b)| a - target.scale * b).collect()
    };
    (own.iter().zip(&other).map(less).collect(), target.shift)
}

fn mean(samples: &[Vec<f64>]) -> f64 {
    let values = || samples.iter().flatten().filter(|value| !value.is_nan());
    values().sum::<f64>() / values().count() as f64
}

/// One pool's groups in each of the search's samples, with that sample's seeds.
struct PoolScores {
    samples: Vec<(Option<Groups>, Vec<u64>)>,
}

impl PoolScores {
    fn new(reader: &RequirementReader, stat: &Stat, grouping: &Grouping, pool: &CellPool) -> Self {
        let of_sample = |sample: &PlayedSetting| {
            let played = pool.iter().map(|&id| sample.cell_set.member(id));
            let cells: Vec<PoolCell> =
                played.map(|one| PoolCell::whole(&one.cell, &one.table)).collect();
            let seeds = cells[0].table.distinct_seeds();
            (
                split(reader.evaluator.plan, stat, grouping, &[cells])
                    .ok()
                    .and_then(|mut all| all.pop()),
                seeds,
            )
        };
        Self { samples: reader.evaluator.samples.iter().map(of_sample).collect() }
    }

    fn groups(&self) -> impl Iterator<Item = &Groups> {
        self.samples.iter().filter_map(|(groups, _)| groups.as_ref())
    }

    fn keys(&self) -> IndexSet<GroupKey> {
        self.groups().flat_map(Groups::keys).collect()
    }

    fn rows(&self, key: &GroupKey) -> usize {
        self.groups().map(|groups| groups.slice(key).len()).sum()
    }

    fn scores(&self, key: &GroupKey) -> SampleValues {
        let of_sample = |(groups, seeds): &(Option<Groups>, Vec<u64>)| match groups {
            Some(groups) => groups.slice(key).scores(seeds, seeds.len()),
            None => vec![f64::NAN; seeds.len()],
        };
        self.samples.iter().map(of_sample).collect()
    }
}
