//! The order in which cells are worth showing.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::{Analysed, Sweep};

/// More than this many cells in the way, or named to decide, would crowd out the best ones.
const MOST_PINNED: usize = 6;

pub(super) fn rank(sweep: &Sweep, cells: &[Analysed]) -> Vec<usize> {
    let scores: Vec<f64> = cells.iter().map(|cell| score(sweep, cell, true)).collect();
    let mut order: Vec<usize> = (0..cells.len()).collect();
    let worst_first = |&a: &usize, &b: &usize| {
        cells[a].judged.verdict.cmp(&cells[b].judged.verdict).then(scores[a].total_cmp(&scores[b]))
    };
    // A candidate is as good as its worst gated cell, which also comes first within it.
    let candidate = |cell: usize| sweep.plan.cells[cells[cell].id].candidate;
    let is_ungated = |cell: &usize| cells[*cell].judged.verdict.is_none();
    order.sort_by(|a, b| is_ungated(a).cmp(&is_ungated(b)).then(worst_first(a, b)));
    let mut worst = HashMap::new();
    order.iter().for_each(|&cell| _ = worst.entry(candidate(cell)).or_insert(cell));
    // A gate on a pool gives all of its cells one verdict, so their own gates tell them apart.
    let own = |cell: &Analysed| {
        let verdict =
            cell.judged.gates.iter().filter(|g| g.groups.is_none()).map(|g| g.verdict).min();
        (verdict.is_none(), verdict, score(sweep, cell, false))
    };
    if sweep.plan.gates.iter().any(|gate| gate.grouped.is_some()) {
        let own: Vec<_> = cells.iter().map(own).collect();
        order.sort_by(|&a, &b| match own[a].0 && own[b].0 {
            true => Ordering::Equal,
            false => own[a].partial_cmp(&own[b]).unwrap_or(Ordering::Equal),
        });
    }
    let mut obstacles = order.clone();
    order.sort_by(|&a, &b| {
        let [a, b] = [a, b].map(candidate);
        worst_first(&worst[&b], &worst[&a]).then(a.cmp(&b))
    });

    let accept = &sweep.plan.accept;
    let is_required = |&&cell: &&usize| accept.all.contains(&cells[cell].id);
    let is_named = accept.all.len() <= MOST_PINNED && accept.all.len() < sweep.plan.cells.len();
    let blocks = |&&cell: &&usize| {
        cells[cell].stands_in_the_way() || cells[cell].fails_on(sweep.plan).is_some()
    };
    obstacles.retain(|cell| is_required(&cell) && blocks(&cell));
    let obstacles = obstacles.iter().take(MOST_PINNED / 2);
    let broken = order.iter().filter(|&&cell| cells[cell].judged.incomplete).take(MOST_PINNED / 2);
    let in_spec_order: Vec<usize> = (0..cells.len()).filter(|_| is_named).collect();
    let named = in_spec_order.iter().filter(is_required);
    let baselines = order.iter().filter(|&&cell| cells[cell].report.is_baseline).take(1);
    let mut seen = vec![false; cells.len()];
    let all = broken.chain(obstacles).chain(named).chain(baselines).chain(&order);
    all.copied().filter(|&cell| !std::mem::replace(&mut seen[cell], true)).collect()
}

/// The room at the cell's tightest gate, in points or relative to its threshold; without gates, the
/// first stat.
fn score(sweep: &Sweep, cell: &Analysed, with_groups: bool) -> f64 {
    let gates = cell.judged.gates.iter().filter(|gate| with_groups || gate.groups.is_none());
    let room = gates.flat_map(|gate| {
        let is_share =
            sweep.plan.gates[gate.gate].check.stat().is_some_and(|s| sweep.plan.is_share(s));
        // Points count as they would beside a threshold of 50%.
        let size = move |threshold: f64| {
            if is_share {
                0.5
            } else if threshold == 0.0 {
                1.0
            } else {
                threshold.abs()
            }
        };
        gate.limits.iter().map(move |limit| limit.slack.value / size(limit.threshold))
    });
    let first_stat =
        || Some(cell.report.pooled.stats.get(&sweep.catalog.stats.first()?.info.text)?.value);
    let score = room.reduce(f64::min).or_else(first_stat);
    score.filter(|score| !score.is_nan()).unwrap_or(f64::NEG_INFINITY)
}
