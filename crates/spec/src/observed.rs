//! The metrics that runs turn out to have.

use std::collections::BTreeMap;

use sweepgate_core::text::natural_order;
use sweepgate_core::{MetricKind, RunTable};

use crate::{MetricSpec, limits};

/// A metric as some runs have it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observed {
    pub name: String,
    /// `None` if no run has a value for it.
    pub kind: Option<MetricKind>,
    /// Every value is 0 or 1, so it can serve as a condition.
    pub binary: bool,
    /// It is one of very many that few rows have, as keys that are ids make. A plan leaves it out
    /// unless the spec names it, so that it costs nothing in the rows without it.
    pub is_rare: bool,
}

impl Observed {
    /// The metrics of some tables, by name, so that the order in which runs arrived leaves no trace.
    pub fn in_tables<'a>(tables: impl IntoIterator<Item = &'a RunTable>) -> Vec<Self> {
        let (mut found, mut rows) = (BTreeMap::new(), 0);
        for table in tables {
            rows += table.len() - table.failures().len();
            for column in table.columns() {
                let (seen, values) = found.entry(&column.name).or_insert_with(|| {
                    let name = column.name.clone();
                    (Self { name, kind: None, binary: true, is_rare: false }, 0)
                });
                seen.kind = seen.kind.into_iter().chain(column.values.kind()).min();
                for (_, value) in column.values.present() {
                    seen.binary &= value.as_number().is_none_or(|n| n == 0.0 || n == 1.0);
                    *values += 1;
                }
            }
        }
        let is_rare = rare_among(&Vec::from_iter(found.values().map(|(_, values)| *values)), rows);
        let marked = |(seen, values)| Self { is_rare: is_rare(values), ..seen };
        let mut found: Vec<Self> = found.into_values().map(marked).collect();
        found.sort_by(|a, b| natural_order(&a.name, &b.name));
        found
    }
}

/// Tells a [rare](Observed::is_rare) metric by its number of values, given those of all metrics.
pub fn rare_among(values: &[usize], rows: usize) -> impl Fn(usize) -> bool + use<> {
    let is_few = move |values: usize| values * limits::RARE_ONE_IN < rows;
    let are_many = values.iter().filter(|&&values| is_few(values)).count() > limits::RARE_METRICS;
    move |values| are_many && is_few(values)
}

impl MetricSpec {
    /// Whether its values are the recorded ones, and all exact.
    pub fn is_as_recorded(&self) -> bool {
        let is_exact = self.cap.is_none() && self.censored_when.is_none();
        is_exact && self.expr.is_none() && self.absent.is_none() && self.missing.is_empty()
    }
}
