//! Gives a cell's runs the values of the keys that have no column in the file.

use indexmap::IndexMap;
use sweepgate_core::{Column, TableBuilder, Values};
use sweepgate_spec::command::PerSeed;

use crate::Combined;
use crate::table::RareValue;

/// Adds them to `columns`. `sources` has the rows of the file that make each row of those, or none for
/// a run that failed.
pub(super) fn add<'r>(
    columns: &mut Vec<Column>,
    rare: &[RareValue],
    sources: impl Iterator<Item = &'r [usize]>,
    per_seed: Option<PerSeed>,
) {
    let is_combined = matches!(per_seed, Some(PerSeed::Mean | PerSeed::Sum));
    let mut table = TableBuilder::default();
    for rows in sources {
        let mut run = IndexMap::<&str, Combined>::new();
        for &row in if is_combined { rows } else { &rows[rows.len().saturating_sub(1)..] } {
            let from = &rare[rare.partition_point(|it| it.row < row)..];
            for RareValue { name, value, .. } in from.iter().take_while(|it| it.row == row) {
                run.entry(name).or_default().add(Some(value.clone()));
            }
        }
        table.push(0, run.iter().filter_map(|(name, it)| Some((name, it.value(per_seed)?))));
    }
    let mut by_name: IndexMap<String, Values> =
        columns.drain(..).map(|column| (column.name, column.values)).collect();
    for Column { name, values } in table.finish().into_parts().1 {
        // Of several files, one may have a column for a key that is rare in another.
        let values = match by_name.get(&name) {
            Some(own) => {
                Values::Mixed((0..own.len()).map(|row| own.get(row).or(values.get(row))).collect())
            }
            None => values,
        };
        by_name.insert(name, values);
    }
    columns.extend(by_name.into_iter().map(|(name, values)| Column { name, values }));
}
