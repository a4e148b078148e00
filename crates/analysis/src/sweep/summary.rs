//! A cell's stats, block by block and pooled.

use indexmap::IndexMap;
use sweepgate_gates::{LEVEL, Measured};
use sweepgate_spec::Side;

use super::catalog::name_of;
use super::cell::View;
use crate::report::{NotableSeeds, RunValues, Summary};

/// With this few runs, the values say more than an interval does.
const FEW_RUNS: usize = 8;

/// The summary of each block played, and of all of them together.
pub(super) fn summaries(view: &View) -> (IndexMap<String, Summary>, Summary) {
    let entries = &view.sweep.catalog.stats;
    let quartiles: Vec<Vec<Measured>> = entries
        .iter()
        .map(|e| e.quartiles.iter().map(|stat| Measured::new(&view.evaluator, stat)).collect())
        .collect();
    let summarise = |rows: &[usize]| {
        let mut stats = IndexMap::new();
        for ((entry, measured), quartiles) in entries.iter().zip(&view.measured).zip(&quartiles) {
            let beside = entry.info.quartiles.iter().flatten().zip(quartiles);
            for (text, measured) in [(&entry.info.text, measured)].into_iter().chain(beside) {
                stats.insert(text.clone(), measured.read(view.subject.table, rows, LEVEL).into());
            }
        }
        Summary {
            runs: rows.len(),
            failed: rows.iter().filter(|&&row| view.has_failed(row)).count(),
            stats,
        }
    };
    let blocks: IndexMap<_, _> =
        view.blocks().map(|(name, rows)| (name.to_owned(), summarise(rows))).collect();
    let pooled = if blocks.len() == 1 { blocks[0].clone() } else { summarise(&view.pooled) };
    (blocks, pooled)
}

pub(super) fn run_values(view: &View) -> Option<RunValues> {
    let table = view.subject.table;
    let values = |measured: &Measured| {
        let value = |&row: &usize| {
            if measured.has(table, row) { measured.gather(&[row]).value() } else { f64::NAN }
        };
        view.pooled.iter().map(value).collect()
    };
    let entries = view.sweep.catalog.stats.iter().zip(&view.measured);
    (1..=FEW_RUNS).contains(&view.pooled.len()).then(|| RunValues {
        seeds: view.pooled.iter().map(|&row| table.seeds()[row]).collect(),
        stats: entries
            .map(|(entry, measured)| (entry.info.text.clone(), values(measured)))
            .collect(),
    })
}

/// By what the cell's gates push one way, a number before a condition. Without such a gate, by the
/// first number in the report, or failing that by its first condition.
pub(super) fn notable_seeds(view: &View) -> Option<NotableSeeds> {
    let (plan, catalog) = (view.sweep.plan, &view.sweep.catalog);
    let checks = view.subject.cell.gates.iter().map(|gate| &plan.gates[gate.gate].check);
    let pushed = checks.filter_map(|check| match check.bounds() {
        [bound] => Some((check.stat()?, bound.side == Side::Below)),
        _ => None,
    });
    let gated =
        pushed.min_by_key(|(stat, _)| plan.is_share(stat)).map(|(stat, lower)| (&stat.of, lower));
    let shown = || {
        catalog
            .shapes
            .first()
            .map(|shape| &shape.expr)
            .or(catalog.stats.first().map(|entry| &entry.stat.of))
    };
    let (expr, lower_is_better) = gated.or_else(|| Some((shown()?, false)))?;
    let series = view.evaluator.evaluate(expr);
    let run = |row: usize| (view.subject.table.seeds()[row], series.values[row]);
    let mut runs: Vec<(u64, f64)> = view.finite_rows(&series).map(run).collect();
    let order = |a: &(u64, f64), b: &(u64, f64)| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0));
    let (low, high) = (runs.iter().copied().min_by(order)?, runs.iter().copied().max_by(order)?);
    let middle = runs.len() / 2;
    let median = *runs.select_nth_unstable_by(middle, order).1;
    let (worst, best) = if lower_is_better { (high, low) } else { (low, high) };
    Some(NotableSeeds { metric: name_of(expr), worst, median, best })
}
