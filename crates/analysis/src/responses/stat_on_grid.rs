//! One stat over one grid.

use sweepgate_spec::{Plan, Stat};

use super::grid::ArmGrid;
use super::scores::CellScores;

pub(super) struct StatOnGrid<'a> {
    pub plan: &'a Plan,
    pub grid: &'a ArmGrid,
    pub stat: &'a Stat,
    /// In the grid's order; `None` where no run has a value.
    pub cells: &'a [Option<CellScores>],
}

impl StatOnGrid<'_> {
    /// The cells that have a value, with their positions in the grid.
    pub fn scored(&self) -> impl Iterator<Item = (usize, &CellScores)> {
        self.cells.iter().enumerate().filter_map(|(cell, scored)| Some((cell, scored.as_ref()?)))
    }

    pub fn is_rate(&self) -> bool {
        self.scored().all(|(_, cell)| cell.is_rate)
    }
}
