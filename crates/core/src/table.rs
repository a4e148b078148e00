//! The runs of one cell, as typed columns.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use crate::sparse::places_of;
use crate::{Column, MetricInfo, MetricKind, TableBuilder, Value, Values};

/// Up to this many columns are searched one by one.
const FEW_COLUMNS: usize = 16;

/// Rows in ascending order of seed. A run is a seed: it has one row or, under `per_seed: all`,
/// several adjacent ones in the order given. A failed run has one row with every metric missing.
#[derive(Clone, Debug, Default)]
pub struct RunTable {
    seeds: Vec<u64>,
    columns: Vec<Column>,
    failures: BTreeMap<u64, Failure>,
    /// The positions of `columns`, in order of name.
    by_name: OnceLock<Vec<usize>>,
}

/// Why a run gave no metrics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub kind: FailureKind,
    /// One line. It reaches reports, so it holds no times, process ids or temporary paths.
    pub cause: String,
    /// The command line and the end of the run's output. It goes to `logs/` and the terminal only.
    pub log: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    Failed,
    Timeout,
}

impl Failure {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { kind: FailureKind::Failed, cause: cause.into(), log: String::new() }
    }
}

impl FailureKind {
    /// The word in the `status` column.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Timeout => "timeout",
        }
    }
}

impl RunTable {
    /// An empty table with a column for each metric, to be filled by [`push_row`](Self::push_row).
    pub fn with_metrics(metrics: &[MetricInfo]) -> Self {
        let column = |metric: &MetricInfo| Column {
            name: metric.name.clone(),
            values: Values::missing(metric.kind, 0),
        };
        Self { columns: metrics.iter().map(column).collect(), ..Self::default() }
    }

    /// Assembles a table, or returns `None` if seeds descend, a column has another length or a
    /// failure has not exactly one row.
    pub fn from_parts(
        seeds: Vec<u64>,
        columns: Vec<Column>,
        failures: BTreeMap<u64, Failure>,
    ) -> Option<Self> {
        let table = Self::unchecked(seeds, columns, failures);
        let whole = table.seeds.is_sorted()
            && table.columns.iter().all(|column| column.values.len() == table.len())
            && table.failures.keys().all(|&seed| table.rows_of(seed).len() == 1);
        whole.then_some(table)
    }

    pub(crate) fn unchecked(
        seeds: Vec<u64>,
        columns: Vec<Column>,
        failures: BTreeMap<u64, Failure>,
    ) -> Self {
        Self { seeds, columns, failures, by_name: OnceLock::new() }
    }

    /// What [`from_parts`](Self::from_parts) takes.
    pub fn into_parts(self) -> (Vec<u64>, Vec<Column>, BTreeMap<u64, Failure>) {
        (self.seeds, self.columns, self.failures)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.seeds.len()
    }

    pub fn is_empty(&self) -> bool {
        self.seeds.is_empty()
    }

    /// Each row's seed.
    pub fn seeds(&self) -> &[u64] {
        &self.seeds
    }

    /// Each run's seed and rows.
    pub fn runs(&self) -> impl Iterator<Item = (u64, Range<usize>)> {
        self.seeds.chunk_by(|a, b| a == b).scan(0, |end, rows| {
            *end += rows.len();
            Some((rows[0], *end - rows.len()..*end))
        })
    }

    /// Each seed, once.
    pub fn distinct_seeds(&self) -> Vec<u64> {
        self.runs().map(|(seed, _)| seed).collect()
    }

    /// The number of distinct seeds. It takes a pass over them.
    pub fn run_count(&self) -> usize {
        self.runs().count()
    }

    /// It takes a pass over the seeds.
    pub fn has_repeated_seeds(&self) -> bool {
        self.seeds.windows(2).any(|pair| pair[0] == pair[1])
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn failures(&self) -> &BTreeMap<u64, Failure> {
        &self.failures
    }

    pub fn column(&self, name: &str) -> Option<&Values> {
        let found = match self.columns.len() {
            ..=FEW_COLUMNS => self.columns.iter().find(|column| column.name == name),
            _ => self.columns_from(name).next().filter(|column| column.name == name),
        };
        found.map(|column| &column.values)
    }

    /// The columns whose names start with `name` and a dot, in order of name.
    pub fn columns_under(&self, name: &str) -> impl Iterator<Item = &Column> + use<'_> {
        let prefix = format!("{name}.");
        self.columns_from(&prefix).take_while(move |column| column.name.starts_with(&prefix))
    }

    /// The columns in order of name, less those before `name`.
    fn columns_from(&self, name: &str) -> impl Iterator<Item = &Column> + use<'_> {
        let by_name = self.by_name.get_or_init(|| {
            let mut positions: Vec<usize> = (0..self.columns.len()).collect();
            positions.sort_by_key(|&at| &self.columns[at].name);
            positions
        });
        let first = by_name.partition_point(|&at| self.columns[at].name.as_str() < name);
        by_name[first..].iter().map(|&at| &self.columns[at])
    }

    /// A metric in arithmetic, with NaN where a run has no number.
    pub fn numbers(&self, name: &str) -> Option<Cow<'_, [f64]>> {
        self.column(name).map(Values::numbers)
    }

    /// The first row of `seed`.
    pub fn row_of(&self, seed: u64) -> Option<usize> {
        self.rows_of(seed).next()
    }

    /// Empty if the table lacks `seed`.
    pub fn rows_of(&self, seed: u64) -> Range<usize> {
        let start = self.seeds.partition_point(|&other| other < seed);
        start..start + self.seeds[start..].iter().take_while(|&&other| other == seed).count()
    }

    #[inline]
    pub fn has_failed(&self, row: usize) -> bool {
        !self.failures.is_empty() && self.failures.contains_key(&self.seeds[row])
    }

    /// The rows of the runs that did not fail.
    pub fn successful_rows(&self) -> Vec<usize> {
        (0..self.len()).filter(|&row| !self.has_failed(row)).collect()
    }

    /// The metrics that a row has.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (&str, Value)> {
        self.columns.iter().filter_map(move |c| Some((c.name.as_str(), c.values.get(row)?)))
    }

    /// Adds a row, taking one value for each column. `seed` must not be below an earlier one.
    pub fn push_row(&mut self, seed: u64, values: &mut [Option<Value>]) {
        self.push_seed(seed);
        for (column, value) in self.columns.iter_mut().zip(values) {
            column.values.push(value.take());
        }
    }

    /// Adds a row by metric name, growing columns as needed; of two values for one name the last
    /// wins. `seed` must not be below an earlier one. A [`TableBuilder`] is quicker for many rows.
    pub fn push<S: AsRef<str>>(
        &mut self,
        seed: u64,
        metrics: impl IntoIterator<Item = (S, Value)>,
    ) {
        let mut values = vec![None; self.columns.len()];
        let mut hint = 0;
        for (name, value) in metrics {
            let index = self.column_index(name.as_ref(), hint, MetricKind::of(&value));
            values.resize(self.columns.len(), None);
            values[index] = Some(value);
            hint = index + 1;
        }
        self.push_row(seed, &mut values);
    }

    /// Adds a failed run. `seed` must exceed every earlier one.
    pub fn push_failure(&mut self, seed: u64, failure: Failure) {
        self.push_row(seed, &mut vec![None; self.columns.len()]);
        self.failures.insert(seed, failure);
    }

    /// Makes `metric` missing wherever it holds one of `sentinels`.
    pub fn clear(&mut self, metric: &str, sentinels: &[Value]) {
        for column in self.columns.iter_mut().filter(|c| c.name == metric && !sentinels.is_empty())
        {
            let mut cleared = column.values.select(&[]);
            for (row, value) in column.values.present().filter(|(_, v)| !sentinels.contains(v)) {
                cleared.pad(row);
                cleared.push(Some(value));
            }
            cleared.pad(self.seeds.len());
            column.values = cleared;
        }
    }

    /// The table of the given rows, which must ascend.
    pub fn select(&self, rows: &[usize]) -> Self {
        let seeds: Vec<u64> = rows.iter().map(|&row| self.seeds[row]).collect();
        let places = LazyCell::new(|| places_of(rows));
        let column = |column: &Column| Column {
            name: column.name.clone(),
            values: match &column.values {
                Values::Sparse(values) => Values::Sparse(values.select(&places)),
                values => values.select(rows),
            },
        };
        let failures = (self.failures.iter())
            .filter(|(seed, _)| seeds.binary_search(seed).is_ok())
            .map(|(seed, failure)| (*seed, failure.clone()))
            .collect();
        Self::unchecked(seeds, self.columns.iter().map(column).collect(), failures)
    }

    /// Joins tables whose seeds come in any order. Of two runs of one seed, the later table's wins.
    pub fn merge(tables: impl IntoIterator<Item = Self>) -> Self {
        let (mut all, mut starts) = (TableBuilder::default(), Vec::new());
        for table in tables.into_iter().filter(|table| !table.is_empty()) {
            starts.extend(Some(all.seeds.len()).filter(|&start| start > 0));
            all.append(table);
        }
        let all = all.finish();
        if starts.iter().all(|&start| all.seeds[start - 1] < all.seeds[start]) {
            return all;
        }
        let mut rows: Vec<usize> = (0..all.len()).collect();
        rows.sort_by_key(|&row| all.seeds[row]);
        let source = |row: usize| starts.partition_point(|&start| start <= row);
        let latest = rows.chunk_by(|&a, &b| all.seeds[a] == all.seeds[b]).flat_map(|rows| {
            let last = source(rows[rows.len() - 1]);
            rows.iter().copied().filter(move |&row| source(row) == last)
        });
        all.select(&latest.collect::<Vec<_>>())
    }

    /// Finds or adds a column. Rows mostly list their metrics in one order, so `hint` usually hits.
    fn column_index(&mut self, name: &str, hint: usize, kind: MetricKind) -> usize {
        if self.columns.get(hint).is_some_and(|column| column.name == name) {
            return hint;
        }
        self.columns.iter().position(|column| column.name == name).unwrap_or_else(|| {
            let values = Values::missing(kind, self.len());
            self.by_name.take();
            self.columns.push(Column { name: name.to_owned(), values });
            self.columns.len() - 1
        })
    }

    fn push_seed(&mut self, seed: u64) {
        debug_assert!(self.seeds.last().is_none_or(|&last| last <= seed), "seeds must ascend");
        self.seeds.push(seed);
    }
}
