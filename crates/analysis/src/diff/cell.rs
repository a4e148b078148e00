//! One cell in two builds.

use std::collections::BTreeSet;

use sweepgate_core::{RunTable, Value};
use sweepgate_measure::{compare_runs, shared_seeds};
use sweepgate_spec::Observed;

use super::effects::Effects;
use super::{Both, Build, BuildCell, CellDiff, Change, ValueChange};

/// The cell's diff with p-values not yet corrected, and the number of tests behind it. Without
/// metrics to be `tested`, runs are only compared seed for seed.
pub(super) fn compare(
    cell: &Both<&BuildCell>,
    metrics: &BTreeSet<&str>,
    seeded: bool,
    tested: Option<&[&str]>,
) -> (CellDiff, usize) {
    let tables = cell.map(|cell| &*cell.table);
    let identity = compare_runs(tables.before, tables.after, tables.after.seeds(), |name| {
        !metrics.contains(name)
    });
    let unmatched_seeds = tables.against(|own, other| {
        own.distinct_seeds().into_iter().filter(|&seed| other.row_of(seed).is_none()).collect()
    });
    let failed_seeds = tables.map(|table| table.failures().keys().copied().collect());
    let knobs: BTreeSet<&String> =
        cell.before.knobs.keys().chain(cell.after.knobs.keys()).collect();
    let changed_knobs = changes(knobs, |name| cell.map(|cell| cell.knobs.get(name).cloned()));
    let same_runs = identity.compared > 0
        && identity.differing.is_empty()
        && unmatched_seeds.is_empty()
        && failed_seeds.is_empty();

    let paired = seeded
        && shared_seeds([&tables.before.distinct_seeds()[..], &tables.after.distinct_seeds()])
            .is_some();
    let mut effects = Effects::new(tables, paired);
    if tested.is_some() {
        effects.test_failures();
    }
    for &metric in tested.unwrap_or_default() {
        let differs = identity.metrics.binary_search_by(|name| name.as_str().cmp(metric)).is_ok();
        match differs || !(paired || same_runs) {
            true => effects.test_metric(metric),
            false => effects.tests += 1,
        }
    }

    let differing_seeds = if seeded { identity.differing } else { Vec::new() };
    let example = differing_seeds.first().map(|&seed| {
        changes(&identity.metrics, |name| tables.map(|table| value(table, seed, name)))
    });
    let is_identical = same_runs && changed_knobs.is_empty();
    let diff = CellDiff {
        name: cell.after.name.clone(),
        outcome: if is_identical { Change::Identical } else { Change::WithinNoise },
        paired,
        compared: identity.compared,
        differing_seeds,
        differing_metrics: identity.metrics,
        unmatched_seeds,
        failed_seeds,
        changed_knobs,
        effects: effects.found,
        example: example.unwrap_or_default(),
    };
    (diff, effects.tests)
}

/// Those of `metrics` that get tests of their own. Rare ones are only compared seed for seed.
pub(super) fn worth_testing<'m>(build: &Build, metrics: &BTreeSet<&'m str>) -> Vec<&'m str> {
    let mut tested = metrics.clone();
    for seen in Observed::in_tables(build.cells.iter().map(|cell| &*cell.table)) {
        if seen.is_rare || is_list_item(&seen.name, metrics) {
            tested.remove(&*seen.name);
        }
    }
    tested.into_iter().collect()
}

/// Whether `name` is like `hp.3` or `waves.2.gold`: a table, or format 1, has a column for each item.
fn is_list_item(name: &str, metrics: &BTreeSet<&str>) -> bool {
    name.match_indices('.').any(|(dot, _)| {
        let after_position = name[dot + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
        after_position.len() < name.len() - dot - 1
            && (after_position.is_empty() || after_position.starts_with('.'))
            && metrics.contains(&*format!("{}.0{after_position}", &name[..dot]))
    })
}

fn value(table: &RunTable, seed: u64, metric: &str) -> Option<Value> {
    table.column(metric)?.get(table.row_of(seed)?)
}

fn changes<'a>(
    names: impl IntoIterator<Item = &'a String>,
    values: impl Fn(&str) -> Both<Option<Value>>,
) -> Vec<ValueChange> {
    let change = |name: &String| {
        let Both { before, after } = values(name);
        (before != after).then(|| ValueChange { name: name.clone(), before, after })
    };
    names.into_iter().filter_map(change).collect()
}
