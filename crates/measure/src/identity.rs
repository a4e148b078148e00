//! Seed-for-seed comparison.

use sweepgate_core::{RunTable, Value};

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
    let columns: Vec<_> = names.iter().map(|name| (a.column(name), b.column(name))).collect();
    let mut differs = vec![false; names.len()];
    let mut identity = Identity::default();
    for seed in seeds.chunk_by(|a, b| a == b).map(|rows| rows[0]) {
        let rows = |table: &RunTable| {
            Some(table.rows_of(seed))
                .filter(|rows| !rows.is_empty() && !table.has_failed(rows.start))
        };
        let (Some(rows_a), Some(rows_b)) = (rows(a), rows(b)) else {
            identity.missing.push(seed);
            continue;
        };
        identity.compared += 1;
        let mut same = rows_a.len() == rows_b.len();
        for ((a, b), differs) in columns.iter().zip(&mut differs) {
            let of_a = rows_a.clone().map(|row| a.and_then(|values| values.get(row)));
            if of_a.ne(rows_b.clone().map(|row| b.and_then(|values| values.get(row)))) {
                (same, *differs) = (false, true);
            }
        }
        if !same {
            identity.differing.push(seed);
        }
    }
    let named = names.iter().zip(differs).filter(|(_, differs)| *differs);
    Identity { metrics: named.map(|(name, _)| (*name).to_owned()).collect(), ..identity }
}

/// `table` with a column for each item of those lists that `other` holds that way, as `hp.0` and
/// `hp.1`: a spreadsheet does, and so do results of format 1. `None` if there are no such lists.
pub fn spread_like(table: &RunTable, other: &RunTable) -> Option<RunTable> {
    let firsts = other
        .columns()
        .iter()
        .flat_map(|c| c.name.match_indices(".0").map(|(at, _)| &c.name[..at]));
    let lists: Vec<&str> = firsts
        .filter(|name| table.column(name).is_some() && other.column(name).is_none())
        .collect();
    if lists.is_empty() {
        return None;
    }
    let mut spread = RunTable::default();
    for (row, &seed) in table.seeds().iter().enumerate() {
        let mut metrics = Vec::new();
        for (name, value) in table.row(row) {
            match lists.contains(&name) {
                true => add_items(name.to_owned(), &value, &mut metrics),
                false => metrics.push((name.to_owned(), value)),
            }
        }
        match table.failures().get(&seed) {
            Some(failure) => spread.push_failure(seed, failure.clone()),
            None => spread.push(seed, metrics),
        }
    }
    Some(spread)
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
