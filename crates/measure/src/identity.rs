//! Seed-for-seed comparison.

use sweepgate_core::RunTable;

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
