//! A cell's stats, block by block and pooled.

use indexmap::IndexMap;
use sweepgate_measure::{LEVEL, StatColumn};
use sweepgate_spec::Side;

use super::catalog::name_of;
use super::view::CellView;
use crate::report::{BlockSummary, NotableSeeds, RunValues};

/// With this few runs, the values say more than an interval does.
const FEW_RUNS: usize = 8;

/// The summary of each block played, and of all of them together.
pub(super) fn summaries(view: &CellView) -> (IndexMap<String, BlockSummary>, BlockSummary) {
    let entries = &view.sweep.catalog.stats;
    let quartiles: Vec<Vec<StatColumn>> = entries
        .iter()
        .map(|e| e.quartiles.iter().map(|stat| StatColumn::new(&view.evaluator, stat)).collect())
        .collect();
    let summarise = |rows: &[usize]| {
        let mut stats = IndexMap::new();
        for ((entry, column), quartiles) in entries.iter().zip(&view.columns).zip(&quartiles) {
            let beside = entry.info.quartiles.iter().flatten().zip(quartiles);
            for (text, column) in [(&entry.info.text, column)].into_iter().chain(beside) {
                stats.insert(text.clone(), column.estimate(rows, LEVEL));
            }
        }
        BlockSummary {
            runs: view.runs.count(rows),
            rows: view.sweep.plan.keeps_all_rows().then_some(rows.len()),
            failed: rows.iter().filter(|&&row| view.has_failed(row)).count(),
            stats,
        }
    };
    let blocks: IndexMap<_, _> =
        view.blocks().map(|(name, rows)| (name.to_owned(), summarise(rows))).collect();
    let pooled = if blocks.len() == 1 { blocks[0].clone() } else { summarise(&view.pooled) };
    (blocks, pooled)
}

pub(super) fn run_values(view: &CellView) -> Option<RunValues> {
    let table = view.runs.table;
    let runs = || view.pooled.chunk_by(|&a, &b| table.seeds()[a] == table.seeds()[b]);
    let values = |column: &StatColumn| runs().map(|rows| column.slice(rows).value()).collect();
    let entries = view.sweep.catalog.stats.iter().zip(&view.columns);
    (1..=FEW_RUNS).contains(&runs().take(FEW_RUNS + 1).count()).then(|| RunValues {
        seeds: runs().map(|rows| table.seeds()[rows[0]]).collect(),
        stats: entries.map(|(entry, column)| (entry.info.text.clone(), values(column))).collect(),
    })
}

/// By what the cell's gates push one way, a number before a condition. Without such a gate, by the
/// first number in the report, or failing that by its first condition.
pub(super) fn notable_seeds(view: &CellView) -> Option<NotableSeeds> {
    let (plan, catalog) = (view.sweep.plan, &view.sweep.catalog);
    let checks = view.runs.cell.gates.iter().map(|gate| &plan.gates[gate.gate]);
    let checks = checks.filter(|gate| gate.grouped.is_none()).map(|gate| &gate.check);
    let pushed = checks.clone().filter_map(|check| match check.bounds() {
        [bound] => Some((check.stat()?, bound.side == Side::Below)),
        _ => None,
    });
    let gated =
        pushed.min_by_key(|(stat, _)| plan.is_share(stat)).map(|(stat, lower)| (&stat.of, lower));
    let shown = || {
        catalog
            .quantities
            .first()
            .map(|quantity| &quantity.expr)
            .or(catalog.stats.first().map(|entry| &entry.stat.of))
    };
    let expr = gated.map(|(expr, _)| expr).or_else(shown)?;
    let on_it = checks.filter(|check| check.stat().is_some_and(|stat| stat.of == *expr));
    let mut bounds = on_it.flat_map(|check| check.bounds());
    let is_lower_better = gated
        .map(|(_, lower)| lower)
        .filter(|&lower| bounds.all(|bound| (bound.side == Side::Below) == lower));
    let series = view.evaluator.evaluate(expr);
    let run = |row: usize| (view.runs.table.seeds()[row], series.values[row]);
    let mut runs: Vec<(u64, f64)> = view.finite_rows(&series).map(run).collect();
    let order = |a: &(u64, f64), b: &(u64, f64)| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0));
    let (low, high) = (runs.iter().copied().min_by(order)?, runs.iter().copied().max_by(order)?);
    let middle = runs.len() / 2;
    let median = *runs.select_nth_unstable_by(middle, order).1;
    Some(NotableSeeds {
        metric: name_of(expr),
        is_lower_better,
        lowest: low,
        median,
        highest: high,
    })
}
