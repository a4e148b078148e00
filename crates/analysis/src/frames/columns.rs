//! Typed columns that fill a value at a time and become Polars frames, and readers of a frame's columns.

use std::borrow::Cow;

use polars::prelude::{
    ArrayCollectIterExt, BooleanType, ChunkedArray, Column, DataFrame, Float64Type, Int64Type,
    IntoColumn, PolarsPhysicalType, PolarsResult, Series, StringType, UInt64Type,
};
use polars_arrow::array::{ListArray, MutableBinaryViewArray};
use polars_arrow::offset::Offsets;
use sweepgate_core::{MetricKind, Value};
use sweepgate_measure::Evaluated;

/// The kinds of value that a column has to hold.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ValueKinds {
    numbers: bool,
    bools: bool,
    labels: bool,
    /// How deep the deepest list is, and how deep in lists the shallowest other value lies.
    depth: usize,
    least_depth: Option<usize>,
    /// How many items all the lists hold.
    pub items: usize,
}

impl ValueKinds {
    /// Keeps a list as a list.
    pub fn add_value(&mut self, value: &Value) {
        self.add_at(value, 0);
    }

    fn add_at(&mut self, value: &Value, depth: usize) {
        if let Value::List(items) = value {
            self.depth = self.depth.max(depth + 1);
            self.items += items.len();
            items.iter().for_each(|item| self.add_at(item, depth + 1));
        } else if !value.is_missing() {
            self.least_depth = Some(self.least_depth.map_or(depth, |least| least.min(depth)));
            self.add(MetricKind::of(value));
        }
    }

    /// Takes a list for text.
    pub fn add(&mut self, kind: MetricKind) {
        match kind {
            MetricKind::Number => self.numbers = true,
            MetricKind::Bool => self.bools = true,
            MetricKind::Label | MetricKind::List => self.labels = true,
        }
    }

    pub fn is_empty(self) -> bool {
        !(self.numbers || self.bools || self.labels) && self.depth == 0
    }

    /// Whether some values are written as text although they are not labels.
    pub fn is_mixed(self) -> bool {
        let is_ragged = self.least_depth.is_some_and(|least| least < self.depth);
        is_ragged || (self.labels && (self.numbers || self.bools))
    }

    pub fn builder(self) -> ColumnBuilder {
        match self {
            Self { depth: 1.., .. } if self.is_mixed() => ColumnBuilder::Json(Vec::new()),
            Self { depth: 1.., .. } => {
                let items = Self { depth: self.depth - 1, least_depth: None, ..self }.builder();
                ColumnBuilder::Lists { lengths: Vec::new(), items: items.into() }
            }
            Self { labels: true, .. } => ColumnBuilder::Texts(Vec::new()),
            Self { bools: true, numbers: false, .. } => ColumnBuilder::Bools(Vec::new()),
            _ => ColumnBuilder::Numbers(Vec::new()),
        }
    }
}

/// The values of a column so far.
#[derive(Clone)]
pub(super) enum ColumnBuilder {
    /// NaN becomes null.
    Numbers(Vec<f64>),
    Integers(Vec<Option<i64>>),
    Unsigned(Vec<u64>),
    Bools(Vec<Option<bool>>),
    /// Each text with the number of rows in which it repeats.
    Texts(Vec<(Option<Value>, usize)>),
    /// Like `Texts`, with lists written as JSON.
    Json(Vec<(Option<Value>, usize)>),
    Lists {
        lengths: Vec<Option<usize>>,
        items: Box<Self>,
    },
}

impl ColumnBuilder {
    pub fn push(&mut self, value: Option<Value>) {
        match self {
            Self::Numbers(values) => {
                values.push(value.and_then(|value| value.as_number()).unwrap_or(f64::NAN));
            }
            _ => self.repeat(value, 1),
        }
    }

    /// Adds some rows of a metric.
    pub fn extend(&mut self, from: &Evaluated, rows: &[usize]) {
        let numbers = rows.iter().map(|&row| from.values[row]);
        match self {
            Self::Numbers(values) => values.extend(numbers),
            Self::Bools(values) => {
                values.extend(numbers.map(|n| (!n.is_nan()).then_some(n != 0.0)))
            }
            _ => rows.iter().for_each(|&row| self.push(from.get(row))),
        }
    }

    pub fn repeat(&mut self, value: Option<Value>, rows: usize) {
        let number = value.as_ref().and_then(Value::as_number);
        match self {
            Self::Numbers(values) => values.resize(values.len() + rows, number.unwrap_or(f64::NAN)),
            Self::Integers(values) => values.resize(values.len() + rows, number.map(|n| n as i64)),
            Self::Unsigned(values) => {
                values.resize(values.len() + rows, number.unwrap_or(0.0) as u64)
            }
            Self::Bools(values) => values.resize(values.len() + rows, number.map(|n| n != 0.0)),
            Self::Texts(values) => values.push((value, rows)),
            Self::Json(values) => {
                let json = |list| serde_json::json!(list).to_string().as_str().into();
                values.push((value.map(|v| if v.as_list().is_some() { json(v) } else { v }), rows));
            }
            Self::Lists { lengths, items } => {
                let list = value.as_ref().and_then(Value::as_list);
                lengths.resize(lengths.len() + rows, list.map(<[_]>::len));
                for item in std::iter::repeat_n(list.unwrap_or_default(), rows).flatten() {
                    items.push((!item.is_missing()).then(|| item.clone()));
                }
            }
        }
    }

    /// Adds seeds, which a [`Value`] would round.
    pub fn extend_seeds(&mut self, seeds: impl Iterator<Item = u64>) {
        match self {
            Self::Unsigned(values) => values.extend(seeds),
            Self::Integers(values) => values.extend(seeds.map(|seed| i64::try_from(seed).ok())),
            _ => seeds.for_each(|seed| self.push(Some(seed.to_string().as_str().into()))),
        }
    }

    fn drain_into_column(&mut self, name: &str) -> PolarsResult<Column> {
        Ok(match self {
            Self::Numbers(values) if !values.iter().any(|number| number.is_nan()) => {
                column::<Float64Type>(name, std::mem::take(values).into_iter().collect_arr())
            }
            Self::Numbers(values) => {
                let numbers = values.drain(..).map(|number| (!number.is_nan()).then_some(number));
                column::<Float64Type>(name, numbers.collect_arr())
            }
            Self::Integers(values) => column::<Int64Type>(name, values.drain(..).collect_arr()),
            Self::Unsigned(values) => column::<UInt64Type>(name, values.drain(..).collect_arr()),
            Self::Bools(values) => column::<BooleanType>(name, values.drain(..).collect_arr()),
            Self::Texts(values) | Self::Json(values) => {
                let rows = values.iter().map(|(_, rows)| rows).sum();
                let mut texts = MutableBinaryViewArray::<str>::with_capacity(rows);
                for (value, rows) in values.drain(..).filter(|(_, rows)| *rows > 0) {
                    // Given `None`, `extend_constant` adds no rows.
                    match &value {
                        Some(value) => texts.extend_constant(rows, Some(text(value))),
                        None => texts.extend_null(rows),
                    }
                }
                column::<StringType>(name, texts.freeze())
            }
            Self::Lists { lengths, items } => {
                let items = items.drain_into_column(name)?.take_materialized_series();
                let items = items.into_chunks().remove(0);
                let offsets = Offsets::try_from_lengths(lengths.iter().map(|n| n.unwrap_or(0)))?;
                let validity = lengths.drain(..).map(|length| length.is_some()).collect();
                let dtype = ListArray::<i64>::default_datatype(items.dtype().clone());
                let lists = ListArray::<i64>::new(dtype, offsets.into(), items, Some(validity));
                Series::from_arrow(name.into(), lists.boxed())?.into_column()
            }
        })
    }
}

fn column<T: PolarsPhysicalType>(name: &str, array: T::Array) -> Column {
    ChunkedArray::<T>::with_chunk(name.into(), array).into_column()
}

fn text(value: &Value) -> Cow<'_, str> {
    value.as_text().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}

/// Empties `columns` into a frame.
pub(super) fn drain(columns: &mut [(String, ColumnBuilder)]) -> PolarsResult<DataFrame> {
    let columns = columns.iter_mut().map(|(name, values)| values.drain_into_column(name));
    DataFrame::new_infer_height(columns.collect::<PolarsResult<_>>()?)
}

pub(crate) fn texts(column: &Column) -> PolarsResult<impl Iterator<Item = Option<&str>>> {
    Ok(column.str()?.downcast_iter().flat_map(|array| array.iter()))
}

pub(crate) fn bools(column: &Column) -> PolarsResult<impl Iterator<Item = Option<bool>>> {
    Ok(column.bool()?.downcast_iter().flat_map(|array| array.iter()))
}

pub(crate) fn numbers(column: &Column) -> PolarsResult<impl Iterator<Item = Option<f64>>> {
    Ok(column.f64()?.downcast_iter().flat_map(|array| array.iter()).map(|number| number.copied()))
}

pub(crate) fn integers(column: &Column) -> PolarsResult<impl Iterator<Item = Option<i64>>> {
    Ok(column.i64()?.downcast_iter().flat_map(|array| array.iter()).map(|whole| whole.copied()))
}

/// `name`, behind as many copies of `prefix` as it takes to make it free.
pub(crate) fn free_name(name: &str, prefix: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = name.to_owned();
    while is_taken(&name) {
        name.insert_str(0, prefix);
    }
    name
}
