//! Seed-for-seed comparison.

use std::collections::HashSet;

use indexmap::IndexMap;
use sweepgate_core::{RunTable, TableBuilder, Value, Values};

/// How two tables' runs compare on some seeds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    /// Seeds that both played without failing.
    pub compared: usize,
    pub differing: Vec<u64>,
    /// Seeds that one side lacks, or failed on.
    pub missing: Vec<u64>,
    /// The metrics that differ somewhere, sorted.
    pub metrics: Vec<String>,
}

/// Compares every metric that `ignore` does not name. One that only one side has differs. A seed's
/// rows are compared in order, and adjacent repeats in `seeds` count once.
pub fn compare_runs(
    a: &RunTable,
    b: &RunTable,
    seeds: &[u64],
    ignore: impl Fn(&str) -> bool,
) -> Identity {
    let (spread_a, spread_b) = (spread_like(a, b), spread_like(b, a));
    let (a, b) = (spread_a.as_ref().unwrap_or(a), spread_b.as_ref().unwrap_or(b));
    let mut names: Vec<&str> =
        a.columns().iter().chain(b.columns()).map(|c| c.name.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    names.retain(|name| !ignore(name));
    let (mut identity, mut runs) = (Identity::default(), IndexMap::new());
    for seed in seeds.chunk_by(|a, b| a == b).map(|rows| rows[0]) {
        let rows = |table: &RunTable| {
            Some(table.rows_of(seed))
                .filter(|rows| !rows.is_empty() && !table.has_failed(rows.start))
        };
        match rows(a).zip(rows(b)) {
            Some(rows) => _ = runs.insert(seed, rows),
            None => identity.missing.push(seed),
        }
    }
    let mut differs: Vec<bool> = runs.values().map(|(a, b)| a.len() != b.len()).collect();
    let is_uneven = differs.contains(&true);
    for name in names {
        let (of_a, of_b) = (a.column(name), b.column(name));
        let mut has_differed = is_uneven;
        let mut compare = |run: usize| {
            let (rows_a, rows_b) = runs[run].clone();
            if rows_a.map(|row| of_a?.get(row)).ne(rows_b.map(|row| of_b?.get(row))) {
                (has_differed, differs[run]) = (true, true);
            }
        };
        match seeds_with(a, of_a).zip(seeds_with(b, of_b)) {
            Some((a, b)) => a.chain(b).filter_map(|s| runs.get_index_of(&s)).for_each(compare),
            None => (0..runs.len()).for_each(&mut compare),
        }
        identity.metrics.extend(has_differed.then(|| name.to_owned()));
    }
    let differing = runs.keys().zip(differs).filter(|(_, differs)| *differs);
    let differing = differing.map(|(seed, _)| *seed).collect();
    Identity { compared: runs.len(), differing, ..identity }
}

/// The seeds that have a value, for a column that is sparse or absent.
fn seeds_with<'t>(
    table: &'t RunTable,
    values: Option<&'t Values>,
) -> Option<impl Iterator<Item = u64>> {
    let entries = match values {
        Some(Values::Sparse(values)) => values.entries(),
        Some(_) => return None,
        None => &[],
    };
    Some(entries.iter().map(|(row, _)| table.seeds()[*row]))
}

/// `table` with a column for each item of those lists that `other` holds that way, as `hp.0` and
/// `hp.1`: a spreadsheet does, and so do results of format 1. `None` if there are no such lists.
pub fn spread_like(table: &RunTable, other: &RunTable) -> Option<RunTable> {
    let firsts = other
        .columns()
        .iter()
        .flat_map(|c| c.name.match_indices(".0").map(|(at, _)| &c.name[..at]));
    let lists: HashSet<&str> = firsts
        .filter(|name| table.column(name).is_some() && other.column(name).is_none())
        .collect();
    if lists.is_empty() {
        return None;
    }
    let mut spread = TableBuilder::default();
    for (row, &seed) in table.seeds().iter().enumerate() {
        let mut metrics = Vec::new();
        for (name, value) in table.row(row) {
            match lists.contains(name) {
                true => add_items(name.to_owned(), &value, &mut metrics),
                false => metrics.push((name.to_owned(), value)),
            }
        }
        match table.failures().get(&seed) {
            Some(failure) => spread.push_failure(seed, failure.clone()),
            None => spread.push(seed, metrics),
        }
    }
    Some(spread.finish())
}

fn add_items(name: String, value: &Value, metrics: &mut Vec<(String, Value)>) {
    let Some(items) = value.as_list() else { return metrics.push((name, value.clone())) };
    for (at, item) in items.iter().enumerate() {
        add_items(format!("{name}.{at}"), item, metrics);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(rows: &[&[(&str, Value)]]) -> RunTable {
        let mut table = RunTable::default();
        rows.iter().for_each(|row| table.push(1, row.iter().cloned()));
        table
    }

    fn differing(a: &RunTable, b: &RunTable) -> Vec<String> {
        compare_runs(a, b, a.seeds(), |_| false).metrics
    }

    #[test]
    fn a_list_equals_a_column_for_each_of_its_items() {
        let list =
            |items: &[f64]| run(&[&[("hp", items.iter().map(|&n| Value::from(n)).collect())]]);
        let columns = run(&[&[("hp.0", 5.0.into()), ("hp.1", 4.0.into())]]);
        assert!(differing(&columns, &list(&[5.0, 4.0])).is_empty());
        assert_eq!(differing(&list(&[5.0, 3.0, 1.0]), &columns), ["hp.1", "hp.2"]);
    }

    #[test]
    fn a_seed_with_several_rows_is_one_run_and_each_row_counts() {
        let (one, two) = ([("x", 1.0.into())], [("x", 2.0.into())]);
        let both = run(&[&one, &two]);
        assert_eq!(compare_runs(&both, &both, both.seeds(), |_| false).compared, 1);
        for other in [run(&[&one]), run(&[&two, &one])] {
            assert_eq!(differing(&both, &other), ["x"]);
        }
    }
}
