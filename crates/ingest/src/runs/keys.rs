//! The columns that say which run a row is: its arm, cell, knobs, block, seed and status.

use std::collections::HashMap;

use indexmap::IndexMap;
use sweepgate_core::{FailureKind, MAX_EXACT_INTEGER, Rng, Values};
use sweepgate_spec::DataSpec;

use crate::scalar::Scalar;
use crate::spelling::{fold_label, quote};
use crate::table::{RawColumn, RawTable, RawValues, repeated};

/// Positions among a table's fields.
pub(crate) struct KeyColumns {
    pub arm: Option<usize>,
    pub cell: Option<usize>,
    pub block: Option<usize>,
    pub seed: Option<usize>,
    pub status: Option<usize>,
    /// `knob_columns`, each with the spec's name for it.
    pub knobs: Vec<(usize, String)>,
}

impl KeyColumns {
    pub fn find(
        table: &RawTable,
        spec: &DataSpec,
        notices: &mut Vec<String>,
    ) -> Result<Self, String> {
        let named = |name: &Option<String>| name.as_deref().map(|n| table.require(n)).transpose();
        let (arm, seed) = (named(&spec.arm_column)?, named(&spec.seed_column)?);
        let knobs = spec.knob_columns.iter().map(|name| Ok((table.require(name)?, name.clone())));
        let knobs: Vec<_> = knobs.collect::<Result<_, String>>()?;
        let taken: Vec<usize> = knobs.iter().map(|knob| knob.0).chain(arm).chain(seed).collect();
        if let Some((name, ..)) = repeated(taken.iter().map(|&at| (at, &*table.fields[at].name))) {
            return Err(format!(
                "column {} is named twice among `arm_column`, `seed_column` and `knob_columns`",
                quote(name)
            ));
        }
        let has_values =
            |at: &usize| (0..table.rows).any(|row| !table.fields[*at].text(row).is_empty());
        let usual = |name| table.find(name).filter(|at| !taken.contains(at));
        let filled = |name| usual(name).filter(has_values);
        // A game may have a metric called `block`, and then the spec uses it.
        let unused =
            |name| filled(name).filter(|_| table.notes.is_some() || !spec.uses.contains_key(name));
        let mut keys = Self {
            arm: arm.or_else(|| usual("arm").filter(|at| table.notes.is_some() || has_values(at))),
            seed: seed.or_else(|| filled("seed")),
            block: unused("block"),
            status: unused("status").filter(|&at| is_status(table, &table.fields[at], notices)),
            cell: None,
            knobs,
        };
        keys.cell = unused("cell").filter(|&cell| arm.is_none() && keys.names_cells(table, cell));
        Ok(keys)
    }

    pub fn contains(&self, field: usize) -> bool {
        [self.arm, self.cell, self.block, self.seed, self.status].contains(&Some(field))
            || self.knobs.iter().any(|knob| knob.0 == field)
    }

    /// Whether the column divides the arms further, or holds names such as ours. Otherwise it is a
    /// metric, such as a square of the map.
    fn names_cells(&self, table: &RawTable, cell: usize) -> bool {
        let mut names = (0..table.rows).map(|row| (row, table.fields[cell].text(row)));
        let mut arms = HashMap::new();
        table.notes.is_some()
            || match self.arm.map(|arm| &table.fields[arm]) {
                Some(arm) => names.all(|(row, name)| {
                    *arms.entry(name).or_insert_with(|| arm.text(row)) == arm.text(row)
                }),
                None => names.all(|(_, name)| name == "default" || name.contains('=')),
            }
    }
}

/// The rows of a table by the text in one column, in order of first appearance.
pub(crate) fn group(
    table: &RawTable,
    field: &RawColumn,
    most: usize,
) -> Result<IndexMap<String, Vec<usize>>, String> {
    let mut groups = IndexMap::<String, Vec<usize>>::new();
    let mut spellings = HashMap::new();
    let column = quote(&field.name);
    for row in 0..table.rows {
        let name = field.text(row);
        if let Some(rows) = groups.get_mut(&*name) {
            rows.push(row);
            continue;
        }
        if name.is_empty() {
            return Err(format!("column {column} is empty on {}; fill it in", table.place(row)));
        }
        if groups.len() == most {
            return Err(format!("column {column} has more than {most} names, which is the limit"));
        }
        let twin = spellings.insert(fold_label(&name), row).filter(|_| table.notes.is_none());
        if let Some(first) = twin {
            let [first, second] = [first, row]
                .map(|row| format!("{} on {}", quote(&field.text(row)), table.place(row)));
            return Err(format!("column {column} has both {first} and {second}; spell them alike"));
        }
        groups.insert(name.into_owned(), vec![row]);
    }
    Ok(groups)
}

/// `Some(None)` is a run that gave its metrics, and `None` a word that is no status of a run.
pub(crate) fn status(text: &str) -> Option<Option<FailureKind>> {
    let among = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    match () {
        () if among(&["ok", ""]) => Some(None),
        () if among(&["failed", "error", "crash", "crashed"]) => Some(Some(FailureKind::Failed)),
        () if among(&["timeout"]) => Some(Some(FailureKind::Timeout)),
        () => None,
    }
}

/// Beside `completed` or `won`, `failed` is how the game went, and not a run without a result.
fn is_status(table: &RawTable, field: &RawColumn, notices: &mut Vec<String>) -> bool {
    let first = |wanted: fn(Option<Option<FailureKind>>) -> bool| {
        (0..table.rows).find(|&row| wanted(status(&field.text(row))))
    };
    let other = first(|status| status.is_none());
    if let Some(row) = other.filter(|_| first(|status| status.flatten().is_some()).is_some()) {
        notices.push(format!(
            "column {} is read as a metric and marks no run as failed, because {} on {} is not \
             `ok`, `failed` or `timeout`",
            quote(&field.name),
            quote(&field.text(row)),
            table.place(row)
        ));
    }
    other.is_none()
}

/// Each row's seed. A name, such as a tester's, stands for a number that depends on it alone.
pub(crate) fn seeds(
    table: &RawTable,
    field: &RawColumn,
    notices: &mut Vec<String>,
) -> Result<Vec<u64>, String> {
    let whole = |number: f64| {
        (number.fract() == 0.0 && number.abs() < MAX_EXACT_INTEGER).then_some(number as i64 as u64)
    };
    let cell = |row| format!("{} on {}", quote(&field.text(row)), table.place(row));
    let mut first_name = None;
    let seed = |row: usize| {
        if let RawValues::Typed(Values::Numbers(numbers)) = &field.cells
            && let Some(seed) = whole(numbers[row])
        {
            return Ok(seed);
        }
        let text = field.text(row);
        // Engines with signed seeds wrap the same way.
        let exact = text.parse::<u64>().ok().or_else(|| text.parse::<i64>().ok().map(|n| n as u64));
        let is_float = matches!(field.cells, RawValues::Typed(_)) || text.contains(['.', ',']);
        if let Some(seed) = exact.filter(|_| !is_float) {
            return Ok(seed);
        }
        match Scalar::of(&text) {
            Scalar::Missing => {
                let column = quote(&field.name);
                return Err(format!("column {column} has no seed on {}", table.place(row)));
            }
            Scalar::Number(number) if number.unit.is_empty() => {
                let readings = [number.with_point, number.with_comma].into_iter().flatten();
                if let Some(seed) = readings.clone().filter_map(whole).max() {
                    return Ok(seed);
                }
                if is_float && readings.into_iter().any(|n| n.abs() >= MAX_EXACT_INTEGER) {
                    let cell = cell(row);
                    return Err(format!("the seed {cell} has lost digits; save seeds as text"));
                }
            }
            _ => {}
        }
        first_name = first_name.or(Some(row));
        Ok(Rng::new(0, &fold_label(&text)).next_u64() >> 1)
    };
    let seeds = (0..table.rows).map(seed).collect::<Result<_, _>>()?;
    notices.extend(first_name.map(|row| {
        format!("seeds such as {} are names; they pair runs, and reports show a number", cell(row))
    }));
    Ok(seeds)
}
