//! The order in which cells are worth showing.

use super::{Analysed, Sweep};

/// More than this many cells in the way, or named to decide, would crowd out the best ones.
const MOST_PINNED: usize = 6;

pub(super) fn rank(sweep: &Sweep, cells: &[Analysed]) -> Vec<usize> {
    let scores: Vec<f64> = cells.iter().map(|cell| score(sweep, cell)).collect();
    let mut order: Vec<usize> = (0..cells.len()).collect();
    order.sort_by(|&a, &b| {
        cells[b].judged.verdict.cmp(&cells[a].judged.verdict).then(scores[b].total_cmp(&scores[a]))
    });

    let accept = &sweep.plan.accept;
    let is_required = |&&cell: &&usize| accept.all.contains(&cells[cell].id);
    let is_named = accept.all.len() <= MOST_PINNED && accept.all.len() < sweep.plan.cells.len();
    let blocks = |&&cell: &&usize| {
        cells[cell].stands_in_the_way() || cells[cell].fails_on(sweep.plan).is_some()
    };
    let obstacles = order.iter().rev().filter(is_required).filter(blocks).take(MOST_PINNED / 2);
    let broken = order.iter().filter(|&&cell| cells[cell].judged.incomplete).take(MOST_PINNED / 2);
    let in_spec_order: Vec<usize> = (0..cells.len()).filter(|_| is_named).collect();
    let named = in_spec_order.iter().filter(is_required);
    let baselines = order.iter().filter(|&&cell| cells[cell].report.is_baseline).take(1);
    let mut seen = vec![false; cells.len()];
    let all = broken.chain(obstacles).chain(named).chain(baselines).chain(&order);
    all.copied().filter(|&cell| !std::mem::replace(&mut seen[cell], true)).collect()
}

/// The room at the cell's tightest gate, relative to its threshold; without gates, the first stat.
fn score(sweep: &Sweep, cell: &Analysed) -> f64 {
    let limits = cell.judged.gates.iter().flat_map(|gate| &gate.limits);
    let room = limits.map(|limit| {
        limit.slack.value / if limit.threshold == 0.0 { 1.0 } else { limit.threshold.abs() }
    });
    let first_stat =
        || Some(cell.report.pooled.stats.get(&sweep.catalog.stats.first()?.info.text)?.value);
    let score = room.reduce(f64::min).or_else(first_stat);
    score.filter(|score| !score.is_nan()).unwrap_or(f64::NEG_INFINITY)
}
