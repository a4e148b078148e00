//! The cells and the name of each target, which the search and the confirmation have in common.

use sweepgate_measure::GroupKey;
use sweepgate_spec::{CellGate, CellId, CellPool, Plan};

/// The line of pools that `gate` puts a cell in; the cell alone, if the gate is not grouped.
pub fn line_of(plan: &Plan, cell: CellId, gate: &CellGate) -> Vec<CellPool> {
    let grouped = plan.gates[gate.gate].grouped;
    grouped.map_or(vec![vec![cell]], |at| plan.grouped[at].lines[gate.line].clone())
}

/// Names the group `key` in the pool at `step` of a line.
pub fn subject(plan: &Plan, gate: usize, line: &[CellPool], step: usize, key: &GroupKey) -> String {
    let along = plan.gates[gate].grouped.and_then(|at| plan.grouped[at].grouping.along.as_ref());
    let place =
        along.and_then(|knob| Some(format!("{knob}={}", plan.cells[line[step][0]].set.get(knob)?)));
    let group: Vec<String> = key.values().map(ToString::to_string).chain(place).collect();
    match (plan.name_of(&line.concat()), group.join(", ")) {
        (cells, group) if cells.is_empty() && group.is_empty() => "all cells".to_owned(),
        (cells, group) if cells.is_empty() || group.is_empty() => cells + &group,
        (cells, group) => format!("{cells}: {group}"),
    }
}
