//! Divides a table's rows among cells, by arm and by `knob_columns`.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use sweepgate_core::{Column, Value, Values};
use sweepgate_spec::{DataCell, limits};

use super::keys::{self, KeyColumns};
use crate::spelling::{fold_label, quote};
use crate::table::{RawColumn, RawTable};

/// A cell and its ascending rows.
pub(super) type CellRows = (DataCell, Vec<usize>);

/// Arms keep the file's order, and each is divided as a grid of the knob columns would be. `knobs`
/// ends with those columns.
pub(super) fn split(
    table: &RawTable,
    keys: &KeyColumns,
    knobs: &[Column],
) -> Result<Vec<CellRows>, String> {
    let named_by = keys.cell.or(keys.arm);
    let groups = match named_by {
        Some(at) => keys::group(table, &table.fields[at], limits::CELLS)?,
        None => IndexMap::from([("default".to_owned(), (0..table.rows).collect())]),
    };
    let grid = &knobs[knobs.len() - keys.knobs.len()..];
    let ranks = keys
        .knobs
        .iter()
        .zip(grid)
        .map(|((at, _), knob)| ranks(table, &table.fields[*at], &knob.values));
    let ranks = ranks.collect::<Result<Vec<_>, _>>()?;
    let mut cells = Vec::new();
    for (group, rows) in groups {
        let mut points = BTreeMap::<Vec<usize>, Vec<usize>>::new();
        for row in rows {
            points.entry(ranks.iter().map(|ranks| ranks[row]).collect()).or_default().push(row);
            if cells.len() + points.len() > limits::CELLS {
                return Err(format!(
                    "`knob_columns` make more than {} cells, which is the limit",
                    limits::CELLS
                ));
            }
        }
        let is_named = keys.cell.is_some() && points.len() == 1;
        for rows in points.into_values() {
            let value = |knob: &Column| Some((knob.name.clone(), knob.values.get(rows[0])?));
            let pairs =
                grid.iter().filter_map(value).map(|(name, value)| format!("{name}={value}"));
            let point = pairs.collect::<Vec<_>>().join(",");
            let name = match named_by {
                _ if is_named || point.is_empty() => group.clone(),
                Some(_) => format!("{group}[{point}]"),
                None => point,
            };
            let arm = keys.arm.map(|at| table.fields[at].text(rows[0]).into_owned());
            let (arm, knobs) = (arm.filter(|arm| !arm.is_empty()), knobs.iter().filter_map(value));
            cells.push((DataCell { name, arm, knobs: knobs.collect() }, rows));
        }
    }
    Ok(cells)
}

/// Each row's place in the order of a knob's values: numbers ascend, and the others follow as they
/// first appear.
fn ranks(table: &RawTable, field: &RawColumn, values: &Values) -> Result<Vec<usize>, String> {
    let (mut firsts, mut known, mut of_rows) = (IndexMap::new(), HashMap::new(), Vec::new());
    for row in 0..table.rows {
        let text = field.text(row);
        if let Some(&at) = known.get(&text) {
            of_rows.push(at);
            continue;
        }
        let value = values.get(row);
        let name = value.as_ref().map(Value::to_string).unwrap_or_default();
        let entry = firsts.entry(fold_label(&name));
        let (at, first) = (entry.index(), *entry.or_insert(row));
        // `80` and `80.0` are one setting, but `1.1` and `1.10` may be two versions.
        let is_version = |text: &str| {
            text.split_once('.').is_some_and(|(_, minor)| !minor.trim_matches('0').is_empty())
                && text.parse::<f64>().is_ok()
        };
        if first != row && (values.get(first) != value || is_version(&text)) {
            let [first, second] = [first, row]
                .map(|row| format!("{} on {}", quote(&field.text(row)), table.place(row)));
            return Err(format!(
                "column {} has both {first} and {second}; spell them alike if they are one \
                 setting, or else name the column in `arm_column`",
                quote(&field.name)
            ));
        }
        known.insert(text, at);
        of_rows.push(at);
    }
    let number = |at: usize| match values.get(firsts[at]) {
        Some(Value::Number(number)) => number,
        _ => f64::NAN,
    };
    let mut order: Vec<usize> = (0..firsts.len()).collect();
    order.sort_by(|&a, &b| number(a).total_cmp(&number(b)));
    let mut rank = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &at)| rank[at] = place);
    Ok(of_rows.into_iter().map(|at| rank[at]).collect())
}
