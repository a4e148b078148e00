//! The runs of one cell, as typed columns.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::{MetricInfo, MetricKind, Value};

/// One row a run, in ascending order of seed. A failed run has a row with every metric missing.
#[derive(Clone, Debug, Default)]
pub struct RunTable {
    seeds: Vec<u64>,
    columns: Vec<Column>,
    failures: BTreeMap<u64, Failure>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub values: Values,
}

/// A column's values. One that meets a second type becomes `Mixed`, so nothing is ever converted
/// and the order in which runs arrive cannot matter.
#[derive(Clone, Debug)]
pub enum Values {
    /// NaN is a missing value.
    Numbers(Vec<f64>),
    Bools(Vec<Option<bool>>),
    Mixed(Vec<Option<Value>>),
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

    /// Assembles a table, or returns `None` if seeds do not ascend, a column has another length
    /// or a failure has no row.
    pub fn from_parts(
        seeds: Vec<u64>,
        columns: Vec<Column>,
        failures: BTreeMap<u64, Failure>,
    ) -> Option<Self> {
        let whole = seeds.is_sorted_by(|a, b| a < b)
            && columns.iter().all(|column| column.values.len() == seeds.len())
            && failures.keys().all(|seed| seeds.binary_search(seed).is_ok());
        whole.then_some(Self { seeds, columns, failures })
    }

    pub fn len(&self) -> usize {
        self.seeds.len()
    }

    pub fn is_empty(&self) -> bool {
        self.seeds.is_empty()
    }

    pub fn seeds(&self) -> &[u64] {
        &self.seeds
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn failures(&self) -> &BTreeMap<u64, Failure> {
        &self.failures
    }

    pub fn column(&self, name: &str) -> Option<&Values> {
        self.columns.iter().find(|column| column.name == name).map(|column| &column.values)
    }

    /// A metric in arithmetic, with NaN where a run has no number.
    pub fn numbers(&self, name: &str) -> Option<Cow<'_, [f64]>> {
        self.column(name).map(Values::numbers)
    }

    pub fn row_of(&self, seed: u64) -> Option<usize> {
        self.seeds.binary_search(&seed).ok()
    }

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

    /// Adds a run, taking one value for each column. `seed` must exceed every earlier one.
    pub fn push_row(&mut self, seed: u64, values: &mut [Option<Value>]) {
        self.push_seed(seed);
        for (column, value) in self.columns.iter_mut().zip(values) {
            column.values.push(value.take());
        }
    }

    /// Adds a run by metric name, growing columns as needed; of two values for one name the last
    /// wins. `seed` must exceed every earlier one.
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
            let mut cleared = Values::missing(column.values.storage(), 0);
            let values = (0..column.values.len()).map(|row| column.values.get(row));
            values.for_each(|value| cleared.push(value.filter(|v| !sentinels.contains(v))));
            column.values = cleared;
        }
    }

    /// The table of the given rows, which must ascend.
    pub fn select(&self, rows: &[usize]) -> Self {
        let seeds: Vec<u64> = rows.iter().map(|&row| self.seeds[row]).collect();
        let column = |column: &Column| Column {
            name: column.name.clone(),
            values: column.values.select(rows),
        };
        let failures = (self.failures.iter())
            .filter(|(seed, _)| seeds.binary_search(seed).is_ok())
            .map(|(seed, failure)| (*seed, failure.clone()))
            .collect();
        Self { columns: self.columns.iter().map(column).collect(), seeds, failures }
    }

    /// Joins tables whose seeds come in any order. Of two runs of one seed, the later table's wins.
    pub fn merge(tables: impl IntoIterator<Item = Self>) -> Self {
        let mut tables = tables.into_iter().filter(|table| !table.is_empty());
        let mut all = tables.next().unwrap_or_default();
        for table in tables {
            all.append(table);
        }
        if all.seeds.is_sorted_by(|a, b| a < b) {
            return all;
        }
        let mut rows: Vec<usize> = (0..all.len()).rev().collect();
        rows.sort_by_key(|&row| all.seeds[row]);
        rows.dedup_by_key(|row| all.seeds[*row]);
        all.select(&rows)
    }

    fn append(&mut self, mut other: Self) {
        if !self.failures.is_empty() {
            self.failures.retain(|seed, _| other.row_of(*seed).is_none());
        }
        self.failures.extend(std::mem::take(&mut other.failures));
        for (hint, column) in other.columns.into_iter().enumerate() {
            let index = self.column_index(&column.name, hint, column.values.storage());
            self.columns[index].values.append(column.values);
        }
        self.seeds.append(&mut other.seeds);
        for column in &mut self.columns {
            (column.values.len()..self.seeds.len()).for_each(|_| column.values.push(None));
        }
    }

    /// Finds or adds a column. Rows mostly list their metrics in one order, so `hint` usually hits.
    fn column_index(&mut self, name: &str, hint: usize, kind: MetricKind) -> usize {
        if self.columns.get(hint).is_some_and(|column| column.name == name) {
            return hint;
        }
        self.columns.iter().position(|column| column.name == name).unwrap_or_else(|| {
            let values = Values::missing(kind, self.len());
            self.columns.push(Column { name: name.to_owned(), values });
            self.columns.len() - 1
        })
    }

    fn push_seed(&mut self, seed: u64) {
        debug_assert!(self.seeds.last().is_none_or(|&last| last < seed), "seeds must ascend");
        self.seeds.push(seed);
    }
}

impl Values {
    pub fn missing(kind: MetricKind, len: usize) -> Self {
        match kind {
            MetricKind::Number => Self::Numbers(vec![f64::NAN; len]),
            MetricKind::Bool => Self::Bools(vec![None; len]),
            MetricKind::Label => Self::Mixed(vec![None; len]),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Bools(values) => values.len(),
            Self::Mixed(values) => values.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, row: usize) -> Option<Value> {
        match self {
            Self::Numbers(values) => (!values[row].is_nan()).then(|| values[row].into()),
            Self::Bools(values) => values[row].map(Value::Bool),
            Self::Mixed(values) => values[row].clone(),
        }
    }

    /// The values in arithmetic, with NaN for a label or a missing value.
    pub fn numbers(&self) -> Cow<'_, [f64]> {
        match self {
            Self::Numbers(values) => Cow::Borrowed(values),
            Self::Bools(values) => values.iter().map(|v| v.map_or(f64::NAN, f64::from)).collect(),
            Self::Mixed(values) => (values.iter())
                .map(|value| value.as_ref().and_then(Value::as_number).unwrap_or(f64::NAN))
                .collect(),
        }
    }

    /// The kind of the values present, or `None` if all are missing. A number among booleans or
    /// labels makes a number column; a boolean among labels, a boolean one.
    pub fn kind(&self) -> Option<MetricKind> {
        match self {
            Self::Numbers(values) => values.iter().any(|v| !v.is_nan()).then_some(self.storage()),
            Self::Bools(values) => values.iter().any(Option::is_some).then_some(self.storage()),
            Self::Mixed(values) => values.iter().flatten().map(MetricKind::of).min(),
        }
    }

    pub fn push(&mut self, value: Option<Value>) {
        let value = value.filter(|value| !matches!(value, Value::Number(n) if n.is_nan()));
        match (&mut *self, value) {
            (Self::Numbers(values), Some(Value::Number(number))) => values.push(number),
            (Self::Numbers(values), None) => values.push(f64::NAN),
            (Self::Bools(values), Some(Value::Bool(flag))) => values.push(Some(flag)),
            (Self::Bools(values), None) => values.push(None),
            (Self::Mixed(values), value) => values.push(value),
            (_, value) => {
                *self = Self::Mixed((0..self.len()).map(|row| self.get(row)).collect());
                self.push(value);
            }
        }
    }

    /// The given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numbers(values) => Self::Numbers(rows.iter().map(|&row| values[row]).collect()),
            Self::Bools(values) => Self::Bools(rows.iter().map(|&row| values[row]).collect()),
            Self::Mixed(values) => Self::Mixed(rows.iter().map(|&r| values[r].clone()).collect()),
        }
    }

    fn storage(&self) -> MetricKind {
        match self {
            Self::Numbers(_) => MetricKind::Number,
            Self::Bools(_) => MetricKind::Bool,
            Self::Mixed(_) => MetricKind::Label,
        }
    }

    fn append(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::Numbers(values), Self::Numbers(more)) => values.extend(more),
            (Self::Bools(values), Self::Bools(more)) => values.extend(more),
            (Self::Mixed(values), Self::Mixed(more)) => values.extend(more),
            (_, other) => (0..other.len()).for_each(|row| self.push(other.get(row))),
        }
    }
}
