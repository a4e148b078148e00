//! Puts a table together from rows or tables that each have metrics of their own.

use std::collections::{BTreeMap, HashMap};

use crate::{Column, Failure, MetricKind, RunTable, SparseValues, Value, Values};

/// A table with at most this many columns has no sparse one.
const MOST_ALWAYS_DENSE: usize = 64;
/// A column of a wider one is sparse if fewer than one row in this many has a value.
const SPARSE_BELOW: usize = 16;

/// Takes time in step with the values that it is given, however many columns they lie in.
#[derive(Default)]
pub struct TableBuilder {
    pub(crate) seeds: Vec<u64>,
    failures: BTreeMap<u64, Failure>,
    /// Each ends with the last row that had it.
    columns: Vec<Column>,
    /// Lags behind `columns` until a name is looked up.
    positions: HashMap<String, usize>,
}

impl TableBuilder {
    /// Adds a row; of two values for one name the last wins. `seed` must not be below an earlier one.
    pub fn push<S: AsRef<str>>(
        &mut self,
        seed: u64,
        metrics: impl IntoIterator<Item = (S, Value)>,
    ) {
        let (row, mut hint) = (self.seeds.len(), 0);
        for (name, value) in metrics {
            let at = self.position(name.as_ref(), hint, MetricKind::of(&value));
            let values = &mut self.columns[at].values;
            if values.len() > row {
                values.pop();
            }
            skip_to(values, row);
            values.push(Some(value));
            hint = at + 1;
        }
        self.seeds.push(seed);
    }

    /// Adds a failed run. `seed` must exceed every earlier one.
    pub fn push_failure(&mut self, seed: u64, failure: Failure) {
        self.seeds.push(seed);
        self.failures.insert(seed, failure);
    }

    pub fn finish(mut self) -> RunTable {
        let (rows, is_wide) = (self.seeds.len(), self.columns.len() > MOST_ALWAYS_DENSE);
        for Column { values, .. } in &mut self.columns {
            let is_sparse = is_wide && values.present().nth(rows / SPARSE_BELOW).is_none();
            match (&*values, is_sparse && rows >= SPARSE_BELOW) {
                (Values::Sparse(sparse), false) => *values = sparse.dense(),
                (Values::Sparse(_), true) | (_, false) => {}
                (_, true) => *values = Values::Sparse(SparseValues::of(values)),
            }
            values.pad(rows);
        }
        RunTable::unchecked(self.seeds, self.columns, self.failures)
    }

    /// Adds the rows of a table, whatever their seeds.
    pub(crate) fn append(&mut self, table: RunTable) {
        if !self.failures.is_empty() {
            table.seeds().iter().for_each(|seed| _ = self.failures.remove(seed));
        }
        let (mut seeds, columns, failures) = table.into_parts();
        self.failures.extend(failures);
        if self.seeds.is_empty() {
            (self.seeds, self.columns) = (seeds, columns);
            return;
        }
        for (hint, column) in columns.into_iter().enumerate() {
            let at = self.position(&column.name, hint, column.values.storage());
            skip_to(&mut self.columns[at].values, self.seeds.len());
            self.columns[at].values.append(column.values);
        }
        self.seeds.append(&mut seeds);
    }

    /// Finds or adds a column. Rows mostly list their metrics in one order, so `hint` usually hits.
    fn position(&mut self, name: &str, hint: usize, kind: MetricKind) -> usize {
        if self.columns.get(hint).is_some_and(|column| column.name == name) {
            return hint;
        }
        let unlisted = self.columns.iter().enumerate().skip(self.positions.len());
        self.positions.extend(unlisted.map(|(at, column)| (column.name.clone(), at)));
        self.positions.get(name).copied().unwrap_or_else(|| {
            self.columns.push(Column { name: name.to_owned(), values: Values::missing(kind, 0) });
            self.columns.len() - 1
        })
    }
}

/// Leaves the rows before `row` missing. A gap much longer than the column makes it sparse.
fn skip_to(values: &mut Values, row: usize) {
    if row > SPARSE_BELOW + 2 * values.len() && !matches!(values, Values::Sparse(_)) {
        *values = Values::Sparse(SparseValues::of(values));
    }
    values.pad(row);
}
