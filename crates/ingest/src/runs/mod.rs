//! Sorts a table's rows into cells and blocks.

mod cells;
mod columns;
mod keys;
mod rare;
mod series;
#[cfg(test)]
mod shape_tests;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use sweepgate_core::{Column, Failure, RunTable, Values};
use sweepgate_spec::command::PerSeed;
use sweepgate_spec::{DataShape, DataSpec, Observed, Stopping, limits};

use crate::Combined;
use crate::spelling::quote;
use crate::table::{RareValue, RawTable};
use columns::ValueColumns;
use keys::KeyColumns;

const PER_SEED_ADVICE: &str =
    "say how to read them with `per_seed: last`, `mean`, `sum` or `all` under `data`";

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
    /// How the cells stopped, if the file is the export of a sweep.
    pub stopping: Stopping,
}

pub fn sort(mut table: RawTable, spec: &DataSpec) -> Result<RunData, String> {
    let mut notices = std::mem::take(&mut table.notices);
    let table = &table;
    let keys = KeyColumns::find(table, spec, &mut notices)?;
    let is_export_of_rows = table.notes.as_ref().is_some_and(|notes| notes.keeps_all_rows);
    let per_seed = spec.per_seed.or(is_export_of_rows.then_some(PerSeed::All));
    let seeds =
        keys.seed.map(|at| keys::seeds(table, &table.fields[at], &mut notices)).transpose()?;
    let mut columns = ValueColumns::read(table, &keys, spec, &mut notices)?;
    let groups = cells::split(table, &keys, &columns.knobs)?;
    let seeds = match seeds {
        Some(seeds) => seeds,
        None => series::number_runs(table, &groups, per_seed, &mut notices)?,
    };
    if keys.seed.is_none() && groups.len() > 1 {
        notices.push("there is no `seed` column, so comparisons are unpaired".to_owned());
    }
    let failures = failures(table, &keys);
    columns.clear_rows(failures.keys().copied());

    let (mut cells, mut tables) = (Vec::new(), Vec::new());
    for (cell, mut rows) in groups {
        rows.sort_by_key(|&row| seeds[row]);
        let twins = rows.windows(2).find(|pair| seeds[pair[0]] == seeds[pair[1]]);
        if let (Some(twins), None) = (twins, per_seed) {
            return Err(repeated_seed(table, &keys, &cell.name, twins));
        }
        tables.push(run_table(
            &rows,
            &seeds,
            (&columns.metrics, &table.rare),
            &failures,
            per_seed,
        )?);
        cells.push(cell);
    }
    let shape = DataShape {
        cells,
        metrics: Observed::in_tables(&tables),
        knobs: columns.knobs.into_iter().map(|column| column.name).collect(),
        blocks: blocks(table, &keys, seeds)?,
        declared: columns.declared,
        lacks_seeds: keys.seed.is_none(),
        unpaired: keys.seed.is_none() || table.notes.as_ref().is_some_and(|notes| !notes.seeded),
        per_seed,
        percentages: columns.percentages,
    };
    let stopping = table.notes.as_ref().map(|notes| notes.stopping).unwrap_or_default();
    Ok(RunData { shape, tables, notices, stopping })
}

/// The runs in `rows`, which ascend by seed. One failed row fails its run.
fn run_table(
    rows: &[usize],
    seeds: &[u64],
    (metrics, rare): (&[Column], &[RareValue]),
    failures: &BTreeMap<usize, Failure>,
    per_seed: Option<PerSeed>,
) -> Result<RunTable, &'static str> {
    // For each row of the result, the rows of the file that it is made from.
    let (mut sources, mut failed) = (Vec::<&[usize]>::new(), BTreeMap::new());
    for run in rows.chunk_by(|&a, &b| seeds[a] == seeds[b]) {
        match run.iter().position(|row| failures.contains_key(row)) {
            Some(at) => {
                failed.insert(seeds[run[at]], failures[&run[at]].clone());
                sources.push(&run[at..=at]);
            }
            None if per_seed == Some(PerSeed::All) => sources.extend(run.chunks(1)),
            None => sources.push(run),
        }
    }
    let last_rows: Vec<usize> = sources.iter().map(|rows| rows[rows.len() - 1]).collect();
    let column = |Column { name, values }: &Column| {
        if !matches!(per_seed, Some(PerSeed::Mean | PerSeed::Sum)) {
            return Column { name: name.clone(), values: values.select(&last_rows) };
        }
        let mut combined = Values::Numbers(Vec::new());
        for rows in &sources {
            let mut run = Combined::default();
            rows.iter().for_each(|&row| run.add(values.get(row)));
            combined.push(run.value(per_seed));
        }
        Column { name: name.clone(), values: combined }
    };
    let seeds = last_rows.iter().map(|&row| seeds[row]).collect();
    let mut columns = metrics.iter().map(column).collect();
    if !rare.is_empty() {
        let sources =
            sources.iter().map(|&it| if failures.contains_key(&it[0]) { &[] } else { it });
        rare::add(&mut columns, rare, sources, per_seed);
    }
    RunTable::from_parts(seeds, columns, failed).ok_or("the columns differ in length")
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
    let (whose, keys) = match cell {
        "default" => (String::new(), "`arm_column` or `knob_columns`"),
        _ => (format!(" of {}", quote(cell)), "`knob_columns`"),
    };
    format!(
        "{} and {} are both seed {}{whose}. If they are rows of one run, {PER_SEED_ADVICE}; if \
         they are of two settings, name the columns that tell them apart in {keys}",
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
