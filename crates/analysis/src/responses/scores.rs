//! Each cell's stat with its scores, one for each of the seeds that a grid's cells share.

use rayon::prelude::*;
use sweepgate_core::RunTable;
use sweepgate_gates::{Counted, Runs};
use sweepgate_measure::{Evaluator, LEVEL, StatColumn, shared_seeds};
use sweepgate_spec::{Plan, Stat};

use super::grid::ArmGrid;
use crate::report::StatValue;

pub(super) struct CellScores {
    /// It has an interval only on a grid of one knob, where a cell is a level.
    pub estimate: StatValue,
    /// As long as every other cell's in the grid, and in the same order of seeds.
    pub scores: Vec<f64>,
    pub is_rate: bool,
}

/// By stat and then by cell of the grid; `None` where no run has a value.
pub(super) fn score(
    plan: &Plan,
    grid: &ArmGrid,
    stats: &[&Stat],
    runs: &Runs,
    counted: &[Counted],
) -> Vec<Vec<Option<CellScores>>> {
    let rows = aligned_rows(grid, runs, counted);
    let seeds_in = |id: usize, rows: &[usize]| seeds_of(&runs[id], rows);
    let seeds =
        grid.cells.iter().zip(&rows).map(|(&id, rows)| seeds_in(id, rows).len()).max().unwrap_or(0);
    let of_cell = |(&id, rows): (&usize, &Vec<usize>)| -> Vec<Option<CellScores>> {
        let evaluator = Evaluator::new(plan, &plan.cells[id], &runs[id]);
        let own = seeds_in(id, rows);
        let of_stat = |stat: &&Stat| {
            let slice = StatColumn::new(&evaluator, stat).slice(rows);
            let estimate = match grid.axes.len() {
                1 => slice.clone().without_lost().estimator().estimate(LEVEL),
                _ => slice.without_interval(),
            };
            let is_rate = slice.is_rate();
            estimate.value.is_finite().then(|| CellScores {
                estimate,
                scores: slice.scores(&own, seeds),
                is_rate,
            })
        };
        stats.iter().map(of_stat).collect()
    };
    let by_cell: Vec<_> = grid.cells.par_iter().zip(&rows).map(of_cell).collect();
    let mut by_stat: Vec<Vec<_>> = stats.iter().map(|_| Vec::new()).collect();
    for scored in by_cell {
        by_stat.iter_mut().zip(scored).for_each(|(cells, cell)| cells.push(cell));
    }
    by_stat
}

/// Each cell's rows for the seeds that all share, so that finalists' blocks and early stops favour
/// no level. Cells that share too few are taken as independent, and lined up by position.
fn aligned_rows(grid: &ArmGrid, runs: &Runs, counted: &[Counted]) -> Vec<Vec<usize>> {
    let mut rows: Vec<Vec<usize>> = grid.cells.iter().map(|&id| counted[id].pooled()).collect();
    rows.iter_mut().for_each(|rows| rows.sort_unstable());
    let seeds: Vec<Vec<u64>> =
        rows.iter().zip(&grid.cells).map(|(rows, &id)| seeds_of(&runs[id], rows)).collect();
    if let Some(shared) = shared_seeds(seeds.iter().map(Vec::as_slice)) {
        for (rows, &id) in rows.iter_mut().zip(&grid.cells).filter(|(r, _)| r.len() > shared.len())
        {
            rows.retain(|&row| shared.binary_search(&runs[id].seeds()[row]).is_ok());
        }
    }
    rows
}

/// The seeds of some ascending rows, each once.
fn seeds_of(table: &RunTable, rows: &[usize]) -> Vec<u64> {
    let mut seeds: Vec<u64> = rows.iter().map(|&row| table.seeds()[row]).collect();
    seeds.dedup();
    seeds
}
