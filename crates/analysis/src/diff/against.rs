//! A sweep against an earlier build: its gates first, and then all that `diff` compares.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;
use sweepgate_core::RunTable;
use sweepgate_gates::{GateChange, Movement, Runs, Schedule, Tolerance, gate_changes};
use sweepgate_measure::PoolCell;
use sweepgate_spec::{Cell, CellId, Plan};

use super::{AskedStats, Build, BuildCell, Diff, diff_with};

/// Serialising it gives `against` in `report.json`.
#[derive(Clone, Debug, Serialize)]
pub struct BuildComparison {
    /// The earlier build: a sweep's number, a folder or a revision.
    pub source: String,
    pub regressions: usize,
    /// The gravest first.
    pub gates: Vec<GateChange>,
    #[serde(flatten)]
    pub diff: Diff,
}

impl BuildComparison {
    /// Fails where [`diff`](super::diff) does.
    pub fn new(
        source: &str,
        earlier: &Build,
        plan: &Plan,
        runs: &Runs,
        tolerance: Option<Tolerance>,
    ) -> Result<Self, String> {
        let diff = diff_with(earlier, &Build::of_sweep(plan, runs), Some(&AskedStats::of(plan)))?;
        let gates = earlier.gate_changes(plan, runs, tolerance)?;
        let regressions = gates.iter().filter(|gate| gate.change == Movement::Regression).count();
        Ok(Self { source: source.to_owned(), regressions, gates, diff })
    }
}

impl Build {
    /// The selected cells of a sweep, less those that it takes from another folder.
    pub fn of_sweep(plan: &Plan, runs: &Runs) -> Self {
        let cell = |(cell, table): (&Cell, &Arc<RunTable>)| {
            let mut table = Arc::clone(table);
            for metric in plan.metrics.iter().filter(|metric| !metric.missing.is_empty()) {
                Arc::make_mut(&mut table).clear(&metric.name, &metric.missing);
            }
            BuildCell { name: cell.name.clone(), knobs: plan.knobs_of(cell), table }
        };
        let cells =
            plan.cells.iter().zip(runs).filter(|(it, _)| it.selected && it.earlier.is_none());
        let ignored = plan.metrics.iter().filter(|metric| metric.ignore);
        Self {
            cells: cells.map(cell).collect(),
            ignored: ignored.map(|metric| metric.name.clone()).collect(),
            seeded: plan.is_seeded(),
        }
    }

    /// How the gates of a later sweep have moved since this build, the gravest first.
    pub fn gate_changes(
        &self,
        plan: &Plan,
        runs: &Runs,
        tolerance: Option<Tolerance>,
    ) -> Result<Vec<GateChange>, String> {
        let named: HashMap<&str, &BuildCell> = self.cell_names().zip(&self.cells).collect();
        let then = |(cell, table): (&Cell, &Arc<RunTable>)| match cell.earlier {
            Some(_) => Some((cell.clone(), Arc::clone(table))),
            None => {
                named.get(&*cell.name).map(|it| (it.as_cell(plan, cell), Arc::clone(&it.table)))
            }
        };
        let cells: Vec<_> = plan.cells.iter().zip(runs).map(then).collect();
        let earlier =
            |id: CellId| cells[id].as_ref().map(|(cell, table)| PoolCell::whole(cell, table));
        let counted = Schedule::counted(plan, runs);
        let mut gates = gate_changes(plan, (runs, &counted), &earlier, tolerance)?;
        gates.sort_by_key(|gate| (gate.change, gate.verdict));
        Ok(gates)
    }
}
