//! Which rows are one run, in a table without seeds.
//!
//! A log with a row for each step must not pass for as many independent runs.

use indexmap::IndexMap;
use sweepgate_spec::command::PerSeed;

use super::PER_SEED_ADVICE;
use super::cells::CellRows;
use crate::spelling::{fold_name, quote};
use crate::table::{RawColumn, RawTable};

/// With one of [`ID_ENDINGS`] after it, each of these names a column that says which run a row is of.
const RUNS: [&str; 10] = [
    "run",
    "game",
    "match",
    "episode",
    "trial",
    "session",
    "sim",
    "simulation",
    "replicate",
    "playthrough",
];
const ID_ENDINGS: [&str; 7] = ["id", "number", "no", "num", "nr", "index", "idx"];
/// Columns that count within a run.
const STEPS: [&str; 6] = ["step", "steps", "timestep", "tick", "ticks", "frame"];
/// These may also number the runs, or say how long each took. `times` is `time_s`, folded.
const CLOCKS: [&str; 6] = ["turn", "round", "generation", "t", "time", "times"];
/// These may also be a setting that each row was played under.
const STAGES: [&str; 3] = ["day", "wave", "floor"];

/// A number for each row's run, from 1. Without `per_seed` each row is a run, unless the table shows
/// otherwise, which is an error.
pub(super) fn number_runs(
    table: &RawTable,
    cells: &[CellRows],
    per_seed: Option<PerSeed>,
    notices: &mut Vec<String>,
) -> Result<Vec<u64>, String> {
    let id = run_column(table);
    let rows_are_runs = || Ok((1..=table.rows as u64).collect());
    if per_seed.is_none() {
        let doubt =
            id.and_then(|id| repeated_run(table, cells, id)).or_else(|| steps(table, cells));
        return doubt.map_or_else(rows_are_runs, Err);
    }
    let Some((id, _)) = id else {
        if table.files.len() < 2 {
            return Err("`per_seed` needs a column that says which run a row is of; name it in `seed_column`".into());
        }
        notices.push("each file is read as one run".to_owned());
        return Ok((0..table.rows).map(|row| table.file_of(row) as u64 + 1).collect());
    };
    let mut numbers = vec![0; table.rows];
    for (run, number) in runs(cells, id).iter().zip(1..) {
        let (first, last) = (run[0], run[run.len() - 1]);
        let why = match () {
            () if id.text(first).is_empty() => format!("is empty on {}", table.place(first)),
            () if table.file_of(first) != table.file_of(last) => format!(
                "has {} on {} and on {}, which may be one run or two; name it in `seed_column` if \
                 they are one, or else number the runs of all files apart",
                quote(&id.text(first)),
                table.place(first),
                table.place(last)
            ),
            () => {
                run.iter().for_each(|&row| numbers[row] = number);
                continue;
            }
        };
        return Err(format!("column {} {why}", quote(&id.name)));
    }
    notices.push(format!("column {} says which run a row is of", quote(&id.name)));
    Ok(numbers)
}

/// The likeliest column of run ids, and whether its name leaves no doubt: `game` may hold a title.
fn run_column(table: &RawTable) -> Option<(&RawColumn, bool)> {
    let names: Vec<String> = table.fields.iter().map(|field| fold_name(&field.name)).collect();
    let find = |is_sure: bool| {
        RUNS.iter().find_map(|word| {
            let fits = |ending: &str| match is_sure {
                true => ID_ENDINGS.contains(&ending) || (*word == "run" && ending.is_empty()),
                false => ending.is_empty(),
            };
            let at = names.iter().position(|name| name.strip_prefix(word).is_some_and(fits))?;
            Some((&table.fields[at], is_sure))
        })
    };
    find(true).or_else(|| find(false))
}

/// The ascending rows of each cell and id.
fn runs(cells: &[CellRows], id: &RawColumn) -> Vec<Vec<usize>> {
    let mut runs = IndexMap::<_, Vec<usize>>::new();
    for (cell, (_, rows)) in cells.iter().enumerate() {
        rows.iter().for_each(|&row| runs.entry((cell, id.text(row))).or_default().push(row));
    }
    runs.into_values().collect()
}

fn columns_named<'a>(table: &'a RawTable, names: &[&str]) -> impl Iterator<Item = &'a RawColumn> {
    table.fields.iter().filter(|field| names.contains(&&*fold_name(&field.name)))
}

fn number(field: &RawColumn, row: usize) -> f64 {
    field.text(row).replace(',', ".").parse().unwrap_or(f64::NAN)
}

/// An id that repeats names one run if its rows are adjacent, or if a clock advances along them.
/// Otherwise it may count each tester's runs.
fn repeated_run(
    table: &RawTable,
    cells: &[CellRows],
    (id, is_sure): (&RawColumn, bool),
) -> Option<String> {
    let mut runs = runs(cells, id);
    runs.retain(|run| !id.text(run[0]).is_empty());
    let pairs = || runs.iter().flat_map(|run| run.windows(2));
    let (first, repeats) = (pairs().next()?, pairs().count());
    let are_adjacent = 2 * pairs().filter(|pair| pair[0] + 1 == pair[1]).count() > repeats;
    let advances = |clock: &RawColumn| {
        let changes = || pairs().map(|pair| number(clock, pair[1]) - number(clock, pair[0]));
        changes().all(|change| change >= 0.0)
            && changes().filter(|&change| change > 0.0).count() > 2
    };
    let is_repeated = (is_sure && are_adjacent && runs.len() > cells.len())
        || columns_named(table, &[&STEPS[..], &CLOCKS, &STAGES].concat()).any(advances);
    is_repeated.then(|| {
        format!(
            "{} and {} both have {} in column {}. If they are rows of one run, {PER_SEED_ADVICE}; \
             if each row is a run of its own, rename that column",
            table.place(first[0]),
            table.place(first[1]),
            quote(&id.text(first[0])),
            quote(&id.name)
        )
    })
}

/// A column that counts up evenly from row to row, and starts again with each run.
fn steps(table: &RawTable, cells: &[CellRows]) -> Option<String> {
    let counts = |field: &RawColumn, must_restart: bool| {
        let pairs = || cells.iter().flat_map(|(_, rows)| rows.windows(2));
        let first = pairs().next()?;
        let (start, stride) =
            (number(field, first[0]), number(field, first[1]) - number(field, first[0]));
        let is_step = |pair: &&[usize]| {
            (number(field, pair[1]) - number(field, pair[0]) - stride).abs() < stride * 1e-3
        };
        let restarts = pairs().filter(|pair| number(field, pair[1]) == start).count();
        let steps = pairs().filter(is_step).count();
        let is_even = steps > 2.max(restarts) && 5 * (steps + restarts) >= 4 * pairs().count();
        (is_even && (restarts > 0 || !must_restart)).then(|| quote(&field.name))
    };
    let column = (columns_named(table, &STEPS).find_map(|field| counts(field, false)))
        .or_else(|| columns_named(table, &CLOCKS).find_map(|field| counts(field, true)))?;
    Some(format!(
        "column {column} counts up from row to row, like the steps of a run. If so, \
         {PER_SEED_ADVICE}, and name the column that tells runs apart in `seed_column`; if each row \
         is a run of its own, rename {column}"
    ))
}
