//! The columns that are not keys: metrics, and the knobs of a table that we exported.

use std::collections::HashMap;

use sweepgate_core::{Column, Value, Values};
use sweepgate_spec::{DataSpec, MetricSpec};

use super::keys::Keys;
use super::sheet::{Cells, Field, Sheet};
use super::typing::{self, Typist};
use crate::export::notes::ColumnNote;

const REMEDY: &str = "say which with `decimal: point` or `decimal: comma` under `data`";

#[derive(Default)]
pub(super) struct Columns {
    pub metrics: Vec<Column>,
    pub knobs: Vec<Column>,
    /// What an exported table says of its metrics.
    pub declared: Vec<MetricSpec>,
}

impl Columns {
    pub fn read(
        sheet: &Sheet,
        keys: &Keys,
        spec: &DataSpec,
        notices: &mut Vec<String>,
    ) -> Result<Self, String> {
        let mut columns = Self::default();
        let mut is_read: Vec<bool> = (0..sheet.fields.len()).map(|at| keys.contains(at)).collect();
        // Another tool may have dropped or added columns and kept our notes.
        let mut noted = |note: &ColumnNote| {
            let at = sheet.fields.iter().position(|field| field.name == note.column)?;
            is_read[at] = true;
            Some(Column { name: note.name.clone(), values: exported(&sheet.fields[at], note) })
        };
        if let Some(notes) = &sheet.notes {
            columns.knobs.extend(notes.knobs.iter().filter_map(&mut noted));
            for note in &notes.metrics {
                if let Some(column) = noted(note) {
                    columns.metrics.push(column);
                    columns.declared.push(note.to_metric()?);
                }
            }
        }
        let names = names_in_spec(sheet, spec);
        let mut typist = Typist::new(sheet, spec.decimal, REMEDY);
        for (at, field) in sheet.fields.iter().enumerate().filter(|(at, _)| !is_read[*at]) {
            let name = names.get(&at).map_or(&field.name, |name| name);
            let compared = spec.uses.get(name);
            // A spec that names no metric shows them all.
            let is_used = compared.is_some() || names.is_empty();
            let said = typist.notices.len();
            let values = match (typist.values(field, compared), &field.cells) {
                (Err(_), Cells::Text(texts)) if !is_used => typing::labels(texts, &[]),
                (values, _) => values?,
            };
            if !is_used {
                typist.notices.truncate(said);
            }
            columns.metrics.push(Column { name: name.clone(), values });
        }
        notices.append(&mut typist.notices);
        if columns.metrics.is_empty() {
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
                }
            }
        }
    }
}

/// The spec's own spelling of each column that it uses. An exact match comes first.
fn names_in_spec<'a>(sheet: &Sheet, spec: &'a DataSpec) -> HashMap<usize, &'a String> {
    let mut names = HashMap::new();
    for name in spec.uses.keys() {
        let found = sheet.find(name).or_else(|| sheet.find(&format!("metric.{name}")));
        if let Some(at) =
            found.filter(|at| sheet.fields[*at].name == *name || !names.contains_key(at))
        {
            names.insert(at, name);
        }
    }
    names
}

/// Text that we wrote is a label, even if it looks like a number.
fn exported(field: &Field, note: &ColumnNote) -> Values {
    let value = |text: &str| -> Option<Value> {
        let typed = text.parse::<f64>().map(Value::from).or(text.parse::<bool>().map(Value::from));
        (!text.is_empty()).then(|| typed.ok().filter(|_| note.mixed).unwrap_or_else(|| text.into()))
    };
    match &field.cells {
        Cells::Typed(values) => values.clone(),
        Cells::Text(texts) => typing::shared(texts, value),
    }
}
