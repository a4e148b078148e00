//! A metric that few rows have, such as a key that is an id.

use crate::{MetricKind, Value, Values};

/// Means the same as the [`dense`](Self::dense) values, in memory that grows only with those present.
#[derive(Clone, Debug)]
pub struct SparseValues {
    pub(crate) len: usize,
    /// By ascending row. None is a missing value.
    pub(crate) entries: Vec<(usize, Value)>,
    /// That of the dense form.
    pub(crate) storage: MetricKind,
}

impl SparseValues {
    /// `None` unless the rows ascend below `len`, and each value is present and fits `storage`.
    pub fn new(len: usize, entries: Vec<(usize, Value)>, storage: MetricKind) -> Option<Self> {
        let fits = |(row, value): &(usize, Value)| {
            *row < len && !value.is_missing() && holds(storage, value)
        };
        let is_whole = entries.iter().all(fits) && entries.is_sorted_by(|a, b| a.0 < b.0);
        is_whole.then_some(Self { len, entries, storage })
    }

    /// The rows that have a value, ascending.
    pub fn entries(&self) -> &[(usize, Value)] {
        &self.entries
    }

    pub fn dense(&self) -> Values {
        let mut values = Values::missing(self.storage, 0);
        for (row, value) in &self.entries {
            values.pad(*row);
            values.push(Some(value.clone()));
        }
        values.pad(self.len);
        values
    }

    pub(crate) fn of(values: &Values) -> Self {
        Self { len: values.len(), entries: values.present().collect(), storage: values.storage() }
    }

    pub(crate) fn get(&self, row: usize) -> Option<&Value> {
        let at = self.entries.binary_search_by_key(&row, |(row, _)| *row).ok()?;
        Some(&self.entries[at].1)
    }

    pub(crate) fn push(&mut self, value: Option<Value>) {
        if let Some(value) = value {
            if !holds(self.storage, &value) {
                self.storage = MetricKind::Label;
            }
            self.entries.push((self.len, value));
        }
        self.len += 1;
    }

    /// Some rows. `places` comes from [`places_of`].
    pub(crate) fn select(&self, places: &[(usize, usize)]) -> Self {
        let mut entries = Vec::new();
        for (row, value) in &self.entries {
            let from = &places[places.partition_point(|(other, _)| other < row)..];
            let own = from.iter().take_while(|(other, _)| other == row);
            entries.extend(own.map(|(_, place)| (*place, value.clone())));
        }
        entries.sort_unstable_by_key(|(place, _)| *place);
        Self { len: places.len(), entries, storage: self.storage }
    }
}

/// Each of `rows` with its position among them, sorted.
pub(crate) fn places_of(rows: &[usize]) -> Vec<(usize, usize)> {
    let mut places: Vec<_> = rows.iter().copied().zip(0..).collect();
    places.sort_unstable();
    places
}

fn holds(storage: MetricKind, value: &Value) -> bool {
    storage == MetricKind::Label || storage == MetricKind::of(value)
}
