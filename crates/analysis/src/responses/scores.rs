//! Each cell's stat with its scores, one for each of the seeds that a grid's cells share.

use rayon::prelude::*;
use sweepgate_core::RunTable;
use sweepgate_gates::{Counted, Evaluator, LEVEL, Measured, Runs};
use sweepgate_spec::{Plan, Side, Stat};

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
    let seeds = rows.iter().map(Vec::len).max().unwrap_or(0);
    let of_cell = |(&id, rows): (&usize, &Vec<usize>)| -> Vec<Option<CellScores>> {
        let evaluator = Evaluator::new(plan, &plan.cells[id], &runs[id]);
        let of_stat = |stat: &&Stat| {
            let measured = Measured::new(&evaluator, stat);
            let usable = measured.usable(&runs[id], rows);
            let gathered = measured.gather(&usable);
            let estimate: StatValue = match grid.axes.len() {
                1 => measured.read(&runs[id], &usable, LEVEL).into(),
                _ => without_interval(&measured, &runs[id], &usable, gathered.value()),
            };
            estimate.value.is_finite().then(|| {
                let scores = gathered.into_scores();
                let scores = imputed(scores, rows, &usable, seeds);
                CellScores { estimate, scores, is_rate: measured.is_rate() }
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
    let by_seed = |&id: &usize| {
        let mut rows = counted[id].pooled();
        rows.sort_unstable_by_key(|&row| runs[id].seeds()[row]);
        rows
    };
    let mut rows: Vec<Vec<usize>> = grid.cells.iter().map(by_seed).collect();
    let seeds_of = |cell: usize| runs[grid.cells[cell]].seeds();
    let mut shared: Vec<u64> = rows[0].iter().map(|&row| seeds_of(0)[row]).collect();
    for (cell, rows) in rows.iter().enumerate() {
        let mut holds = membership_test(rows.iter().map(|&row| seeds_of(cell)[row]));
        shared.retain(|&seed| holds(seed));
    }
    if 5 * shared.len() >= 4 * rows.iter().map(Vec::len).min().unwrap_or(0) {
        for (cell, rows) in rows.iter_mut().enumerate().filter(|(_, r)| r.len() > shared.len()) {
            let mut holds = membership_test(shared.iter().copied());
            rows.retain(|&row| holds(seeds_of(cell)[row]));
        }
    }
    rows
}

/// Tests membership in `seeds` in one pass. Both they and the queries must ascend.
fn membership_test(seeds: impl Iterator<Item = u64>) -> impl FnMut(u64) -> bool {
    let mut seeds = seeds.peekable();
    move |seed| {
        while seeds.next_if(|&next| next < seed).is_some() {}
        seeds.next_if_eq(&seed).is_some()
    }
}

fn without_interval(
    measured: &Measured,
    table: &RunTable,
    rows: &[usize],
    value: f64,
) -> StatValue {
    let may_lie = |side: Side| {
        rows.iter().any(|&row| measured.series().may_be(side, row))
            && side.sign() * (measured.value_toward(side, table, rows) - value) > 0.0
    };
    StatValue { value, ci: None, at_least: may_lie(Side::Above), at_most: may_lie(Side::Below) }
}

/// Gives every seed a score. One without a usable run gets the mean, and the others' deviations are
/// scaled up, so that the mean and its standard error stay those of the usable runs.
fn imputed(scores: Vec<f64>, rows: &[usize], usable: &[usize], seeds: usize) -> Vec<f64> {
    if scores.len() == seeds {
        return scores;
    }
    let (have, want) = (scores.len() as f64, seeds as f64);
    let mean = scores.iter().sum::<f64>() / have;
    let stretch = (want * (want - 1.0) / (have * (have - 1.0).max(1.0))).sqrt();
    let mut spread = vec![mean; seeds];
    let mut scored = usable.iter().zip(scores).peekable();
    for (slot, row) in spread.iter_mut().zip(rows) {
        if let Some((_, score)) = scored.next_if(|(next, _)| *next == row) {
            *slot = mean + (score - mean) * stretch;
        }
    }
    spread
}
