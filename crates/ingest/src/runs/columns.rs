//! The columns that are not keys: metrics and knobs.

use std::collections::{BTreeSet, HashMap};

use sweepgate_core::{Column, Value, Values};
use sweepgate_spec::{DataSpec, MetricSpec, is_percent_name};

use super::keys::KeyColumns;
use crate::list;
use crate::table::{ColumnParser, ExportedColumn, RawColumn, RawTable, RawValues, typing};

const REMEDY: &str = "say which with `decimal: point` or `decimal: comma` under `data`";

#[derive(Default)]
pub(crate) struct ValueColumns {
    pub metrics: Vec<Column>,
    pub knobs: Vec<Column>,
    /// What an exported table says of its metrics.
    pub declared: Vec<MetricSpec>,
    /// The metrics whose column has `%` in its name.
    pub percentages: Vec<String>,
}

impl ValueColumns {
    pub fn read(
        table: &RawTable,
        keys: &KeyColumns,
        spec: &DataSpec,
        notices: &mut Vec<String>,
    ) -> Result<Self, String> {
        let mut columns = Self::default();
        let mut is_read: Vec<bool> = (0..table.fields.len()).map(|at| keys.contains(at)).collect();
        // Another tool may have dropped or added columns and kept our notes.
        let positions: HashMap<&String, usize> =
            table.fields.iter().map(|field| &field.name).zip(0..).collect();
        for note in table.notes.iter().flat_map(|notes| &notes.columns) {
            let Some(at) = positions.get(&note.header).copied() else {
                continue;
            };
            if keys.knobs.iter().any(|knob| knob.0 == at) {
                continue;
            }
            is_read[at] = true;
            let column =
                Column { name: note.name.clone(), values: exported(&table.fields[at], note) };
            if note.metric.is_some() { &mut columns.metrics } else { &mut columns.knobs }
                .push(column);
            columns.declared.extend(note.metric.clone());
        }
        let names = names_in_spec(table, spec);
        let patterns: Vec<_> =
            spec.uses.keys().filter_map(|name| Some(name.split_once(".*")?.0)).collect();
        let mut parser = ColumnParser::new(table, spec.decimal, REMEDY);
        parser.reads_shares = true;
        for (at, name) in &keys.knobs {
            let values = parser.knob_values(&table.fields[*at], spec.uses.get(name))?;
            columns.knobs.push(Column { name: name.clone(), values });
        }
        for (at, field) in table.fields.iter().enumerate().filter(|(at, _)| !is_read[*at]) {
            let (name, compared) = match names.get(&at) {
                Some(&(name, labels)) => (name, Some(labels)),
                None => (field.name.as_str(), None),
            };
            // A spec that names no metric shows them all.
            let is_used = compared.is_some()
                || names.is_empty()
                || patterns.iter().any(|start| name.starts_with(start));
            let said = parser.notices.len();
            let values = match (parser.values(field, compared), &field.cells) {
                (Err(_), RawValues::Text(texts)) if !is_used => typing::labels(texts, &[]),
                (Err(_), RawValues::Typed(values)) if !is_used => values.clone(),
                (values, _) => values?,
            };
            columns.percentages.extend(is_percent_name(&field.name).then(|| name.to_owned()));
            if !is_used {
                parser.notices.truncate(said);
            }
            columns.metrics.push(Column { name: name.to_owned(), values });
        }
        notices.append(&mut parser.notices);
        if columns.metrics.is_empty() && table.rare.is_empty() {
            return Err("the table has no column to measure, besides its arms and seeds".into());
        }
        Ok(columns)
    }

    /// A failed run has no metrics, whatever its row holds.
    pub fn clear_rows(&mut self, rows: impl Iterator<Item = usize>) {
        for row in rows {
            for column in &mut self.metrics {
                match &mut column.values {
                    Values::Numbers(values) => values[row] = f64::NAN,
                    Values::Bools(values) => values[row] = None,
                    Values::Mixed(values) => values[row] = None,
                    Values::Sparse(_) => unreachable!("a file's columns are dense"),
                }
            }
        }
    }
}

/// The spec's own spelling of each column that it uses, and the labels that it compares it with. An
/// exact match comes first.
fn names_in_spec<'a>(
    table: &RawTable,
    spec: &'a DataSpec,
) -> HashMap<usize, (&'a str, &'a BTreeSet<String>)> {
    let mut names = HashMap::new();
    for (used, labels) in &spec.uses {
        // `picked.0` and `picked.*` name the items of a list.
        let lists = std::iter::successors(Some(used.as_str()), |name| {
            let (list, item) = name.rsplit_once('.')?;
            item.bytes().all(|byte| byte.is_ascii_digit() || byte == b'*').then_some(list)
        });
        let find = |name: &'a str| {
            Some((table.find(name).or_else(|| table.find(&format!("metric.{name}")))?, name))
        };
        if let Some((at, name)) = lists.filter(|name| !name.contains(".*")).find_map(find)
            && (table.fields[at].name == *used || !names.contains_key(&at))
        {
            names.insert(at, (name, labels));
        }
    }
    names
}

/// Text that we wrote is a label, even if it looks like a number.
fn exported(field: &RawColumn, note: &ExportedColumn) -> Values {
    let typed = |text: &str| {
        text.parse::<f64>().map(Value::from).or(text.parse::<bool>().map(Value::from)).ok()
    };
    let item = |text: &str, quoted| if quoted { Some(text.into()) } else { typed(text) };
    let value = |text: &str| -> Option<Value> {
        let other = || typed(text).or_else(|| Some(list::map(&list::parse(text)?, &item)));
        (!text.is_empty()).then(|| note.mixed.then(other).flatten().unwrap_or_else(|| text.into()))
    };
    match &field.cells {
        RawValues::Typed(values) => values.clone(),
        RawValues::Text(texts) => typing::shared(texts, value),
    }
}
