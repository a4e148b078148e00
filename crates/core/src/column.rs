//! One metric's values, a row each.

use std::borrow::Cow;

use crate::sparse::places_of;
use crate::{MetricKind, SparseValues, Value};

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
    /// Labels, lists, or values of several kinds.
    Mixed(Vec<Option<Value>>),
    /// Any of these, in a wide table in which few rows have the metric.
    Sparse(SparseValues),
}

impl Values {
    pub fn missing(kind: MetricKind, len: usize) -> Self {
        match kind {
            MetricKind::Number => Self::Numbers(vec![f64::NAN; len]),
            MetricKind::Bool => Self::Bools(vec![None; len]),
            MetricKind::Label | MetricKind::List => Self::Mixed(vec![None; len]),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Bools(values) => values.len(),
            Self::Mixed(values) => values.len(),
            Self::Sparse(values) => values.len,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<Value> {
        match self {
            Self::Numbers(values) => (!values[row].is_nan()).then(|| values[row].into()),
            Self::Bools(values) => values[row].map(Value::Bool),
            Self::Mixed(values) => values[row].clone(),
            Self::Sparse(values) => values.get(row).cloned(),
        }
    }

    /// The rows that have a value, ascending.
    pub fn present(&self) -> impl Iterator<Item = (usize, Value)> {
        let (entries, rows) = match self {
            Self::Sparse(values) => (values.entries(), 0),
            _ => (&[][..], self.len()),
        };
        entries.iter().cloned().chain((0..rows).filter_map(|row| Some((row, self.get(row)?))))
    }

    /// The same values, in any form but `Sparse`.
    pub fn dense(&self) -> Cow<'_, Self> {
        if let Self::Sparse(values) = self {
            Cow::Owned(values.dense())
        } else {
            Cow::Borrowed(self)
        }
    }

    /// The values in arithmetic, with NaN for a label, a list or a missing value.
    pub fn numbers(&self) -> Cow<'_, [f64]> {
        match self {
            Self::Numbers(values) => Cow::Borrowed(values),
            Self::Bools(values) => values.iter().map(|v| v.map_or(f64::NAN, f64::from)).collect(),
            Self::Mixed(values) => (values.iter())
                .map(|value| value.as_ref().and_then(Value::as_number).unwrap_or(f64::NAN))
                .collect(),
            Self::Sparse(values) => values.dense().numbers().into_owned().into(),
        }
    }

    /// The kind of the values present, or `None` if all are missing. A list outranks a number, a
    /// number a boolean, and a boolean a label.
    pub fn kind(&self) -> Option<MetricKind> {
        match self {
            Self::Numbers(values) => values.iter().any(|v| !v.is_nan()).then_some(self.storage()),
            Self::Bools(values) => values.iter().any(Option::is_some).then_some(self.storage()),
            Self::Mixed(values) => values.iter().flatten().map(MetricKind::of).min(),
            Self::Sparse(values) => values.entries.iter().map(|(_, v)| MetricKind::of(v)).min(),
        }
    }

    #[inline]
    pub fn push(&mut self, value: Option<Value>) {
        let value = value.filter(|value| !value.is_missing());
        match (&mut *self, value) {
            (Self::Numbers(values), Some(Value::Number(number))) => values.push(number),
            (Self::Numbers(values), None) => values.push(f64::NAN),
            (Self::Bools(values), Some(Value::Bool(flag))) => values.push(Some(flag)),
            (Self::Bools(values), None) => values.push(None),
            (Self::Mixed(values), value) => values.push(value),
            (Self::Sparse(values), value) => values.push(value),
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
            Self::Sparse(values) => Self::Sparse(values.select(&places_of(rows))),
        }
    }

    /// What [`missing`](Self::missing) takes to make values of this form.
    pub fn storage(&self) -> MetricKind {
        match self {
            Self::Numbers(_) => MetricKind::Number,
            Self::Bools(_) => MetricKind::Bool,
            Self::Mixed(_) => MetricKind::Label,
            Self::Sparse(values) => values.storage,
        }
    }

    /// Adds missing values until there are `len` rows, which is no fewer than now.
    pub(crate) fn pad(&mut self, len: usize) {
        match self {
            Self::Numbers(values) => values.resize(len, f64::NAN),
            Self::Bools(values) => values.resize(len, None),
            Self::Mixed(values) => values.resize(len, None),
            Self::Sparse(values) => values.len = len,
        }
    }

    pub(crate) fn pop(&mut self) {
        match self {
            Self::Numbers(values) => _ = values.pop(),
            Self::Bools(values) => _ = values.pop(),
            Self::Mixed(values) => _ = values.pop(),
            Self::Sparse(values) => {
                values.len -= 1;
                values.entries.pop_if(|(row, _)| *row == values.len);
            }
        }
    }

    pub(crate) fn append(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::Numbers(values), Self::Numbers(more)) => values.extend(more),
            (Self::Bools(values), Self::Bools(more)) => values.extend(more),
            (Self::Mixed(values), Self::Mixed(more)) => values.extend(more),
            (_, other) => {
                let start = self.len();
                if matches!(other, Self::Sparse(_)) && !matches!(self, Self::Sparse(_)) {
                    *self = Self::Sparse(SparseValues::of(self));
                }
                for (row, value) in other.present() {
                    self.pad(start + row);
                    self.push(Some(value));
                }
                self.pad(start + other.len());
            }
        }
    }
}
