//! Sorts a table's rows into cells and blocks.

mod columns;
mod keys;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use sweepgate_core::{Column, Failure, RunTable, Value};
use sweepgate_spec::{DataCell, DataShape, DataSpec, Observed, limits};

use crate::spelling::quote;
use crate::table::RawTable;
use columns::ValueColumns;
use keys::KeyColumns;

/// A name and its ascending seeds.
type BlockRows = (String, Arc<[u64]>);

/// The runs in a `data:` file.
#[derive(Clone, Debug)]
pub struct RunData {
    pub shape: DataShape,
    /// One for each of `shape.cells`.
    pub tables: Vec<RunTable>,
    /// What was skipped or assumed, a sentence each.
    pub notices: Vec<String>,
    /// The file is the export of a sweep under `stop_early`.
    pub stop_early: bool,
}

pub fn sort(mut table: RawTable, spec: &DataSpec) -> Result<RunData, String> {
    let mut notices = std::mem::take(&mut table.notices);
    let table = &table;
    let keys = KeyColumns::find(table, spec, &mut notices)?;
    let seeds = match keys.seed {
        Some(at) => keys::seeds(table, &table.fields[at], &mut notices)?,
        None => (1..=table.rows as u64).collect(),
    };
    let groups = match keys.cell.or(keys.arm) {
        Some(at) => keys::group(table, &table.fields[at], limits::CELLS)?,
        None => IndexMap::from([("default".to_owned(), (0..table.rows).collect())]),
    };
    if keys.seed.is_none() && groups.len() > 1 {
        notices.push("there is no `seed` column, so comparisons are unpaired".to_owned());
    }
    let mut columns = ValueColumns::read(table, &keys, spec, &mut notices)?;
    let failures = failures(table, &keys);
    columns.clear_rows(failures.keys().copied());

    let (mut cells, mut tables) = (Vec::new(), Vec::new());
    for (name, mut rows) in groups {
        rows.sort_by_key(|&row| seeds[row]);
        if let Some(twins) = rows.windows(2).find(|pair| seeds[pair[0]] == seeds[pair[1]]) {
            return Err(repeated_seed(table, &keys, &name, twins));
        }
        let select = |c: &Column| Column { name: c.name.clone(), values: c.values.select(&rows) };
        let failed = rows.iter().filter_map(|row| Some((seeds[*row], failures.get(row)?.clone())));
        let runs = RunTable::from_parts(
            rows.iter().map(|&row| seeds[row]).collect(),
            columns.metrics.iter().map(select).collect(),
            failed.collect(),
        );
        tables.push(runs.ok_or("the columns differ in length")?);
        let knob = |c: &Column| -> Option<(String, Value)> {
            Some((c.name.clone(), c.values.get(rows[0])?))
        };
        let arm = keys.arm.map(|at| table.fields[at].text(rows[0]).into_owned());
        let (arm, knobs) =
            (arm.filter(|arm| !arm.is_empty()), columns.knobs.iter().filter_map(knob));
        cells.push(DataCell { name, arm, knobs: knobs.collect() });
    }
    let shape = DataShape {
        cells,
        metrics: Observed::in_tables(&tables),
        knobs: columns.knobs.into_iter().map(|column| column.name).collect(),
        blocks: blocks(table, &keys, seeds)?,
        declared: columns.declared,
        lacks_seeds: keys.seed.is_none(),
        unpaired: keys.seed.is_none() || table.notes.as_ref().is_some_and(|notes| !notes.seeded),
    };
    let stop_early = table.notes.as_ref().is_some_and(|notes| notes.stop_early);
    Ok(RunData { shape, tables, notices, stop_early })
}

fn failures(table: &RawTable, keys: &KeyColumns) -> BTreeMap<usize, Failure> {
    let Some(field) = keys.status.map(|at| &table.fields[at]) else { return BTreeMap::new() };
    let failure = |row: usize| {
        let text = field.text(row);
        let kind = keys::status(&text)??;
        let cause = format!("its status in the table is `{}`", text.to_lowercase());
        Some((row, Failure { kind, ..Failure::new(cause) }))
    };
    (0..table.rows).filter_map(failure).collect()
}

fn repeated_seed(table: &RawTable, keys: &KeyColumns, cell: &str, twins: &[usize]) -> String {
    let seed = keys.seed.map(|at| table.fields[at].text(twins[0])).unwrap_or_default();
    let (whose, help) = match keys.cell.or(keys.arm) {
        Some(_) => (format!(" of {}", quote(cell)), "remove one"),
        None => (String::new(), "if they belong to two arms, name that column in `arm_column`"),
    };
    format!(
        "{} and {} are both seed {}{whose}; {help}. To judge the rows as unpaired runs, rename the \
         seed column",
        table.place(twins[0]),
        table.place(twins[1]),
        quote(&seed)
    )
}

fn blocks(
    table: &RawTable,
    keys: &KeyColumns,
    mut seeds: Vec<u64>,
) -> Result<Vec<BlockRows>, String> {
    let Some(field) = keys.block.map(|at| &table.fields[at]) else {
        seeds.sort_unstable();
        seeds.dedup();
        return Ok(vec![("all".to_owned(), seeds.into())]);
    };
    let mut groups = keys::group(table, field, limits::BLOCKS)?;
    if let Some(notes) = &table.notes {
        groups.sort_by_cached_key(|name, _| notes.blocks.iter().position(|block| block == name));
    }
    let mut firsts = Vec::new();
    for rows in groups.values_mut() {
        rows.sort_by_key(|&row| seeds[row]);
        rows.dedup_by_key(|row| seeds[*row]);
        firsts.extend_from_slice(rows);
    }
    firsts.sort_by_key(|&row| seeds[row]);
    if let Some(&[a, b]) = firsts.windows(2).find(|pair| seeds[pair[0]] == seeds[pair[1]]) {
        let [a, b] =
            [a, b].map(|row| format!("{} on {}", quote(&field.text(row)), table.place(row)));
        return Err(format!(
            "one seed is in block {a} and in block {b}; a block confirms nothing on used seeds"
        ));
    }
    let block =
        |(name, rows): (String, Vec<usize>)| (name, rows.iter().map(|&row| seeds[row]).collect());
    Ok(groups.into_iter().map(block).collect())
}
