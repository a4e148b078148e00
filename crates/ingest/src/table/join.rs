//! The tables of several files, end to end.

use indexmap::IndexMap;
use sweepgate_core::{MetricKind, Values};

use super::raw::{MOST_COLUMNS, RareValue, RawColumn, RawTable, RawValues, check_size};
use crate::spelling::fold_label;

/// Files of one kind repeat their notices.
const MOST_NOTICES: usize = 10;

/// Joins named tables. Columns are matched by name, and one that a file lacks is empty in its rows.
pub(super) fn join(
    tables: impl Iterator<Item = Result<(String, RawTable), String>>,
) -> Result<RawTable, String> {
    let (mut all, mut columns) = (RawTable::default(), IndexMap::<String, RawColumn>::new());
    for named in tables {
        let (name, table) = named?;
        check_size(all.rows + table.rows, table.fields.len())?;
        for column in &table.fields {
            // `Gold` in one file is `gold` in the next, unless a file has both.
            let key = fold_label(&column.name);
            let is_taken = columns.get(&key).is_some_and(|known| {
                known.name != column.name && table.fields.iter().any(|f| f.name == known.name)
            });
            let key = if is_taken { format!("\0{}", column.name) } else { key };
            let cells = RawValues::Typed(Values::missing(MetricKind::Number, 0));
            let joined =
                columns.entry(key).or_insert(RawColumn { name: column.name.clone(), cells });
            append(joined, all.rows, column, table.rows);
        }
        all.rare
            .extend(table.rare.into_iter().map(|it| RareValue { row: all.rows + it.row, ..it }));
        all.lines.resize(all.rows, 0);
        all.lines.extend(table.lines);
        all.notices.extend(table.notices.iter().map(|notice| format!("in {name}, {notice}")));
        all.files.push((all.rows, name));
        all.rows += table.rows;
        all.has_semicolons |= table.has_semicolons;
        all.notes = all.notes.or(table.notes);
        check_size(all.rows, columns.len()).map_err(|why| match columns.len() > MOST_COLUMNS {
            true => {
                format!("{why}; if the files' keys are ids, join them into one JSON Lines file")
            }
            false => why,
        })?;
    }
    if all.notices.len() > MOST_NOTICES {
        let more = all.notices.drain(MOST_NOTICES..).count();
        all.notices.push(format!("and {more} more notes on these files"));
    }
    columns.values_mut().for_each(|column| pad(column, all.rows));
    Ok(RawTable { fields: columns.into_values().collect(), ..all })
}

/// Adds the `rows` of `more` from row `at` on. Typed values that meet text become text.
fn append(joined: &mut RawColumn, at: usize, more: &RawColumn, rows: usize) {
    pad(joined, at);
    if let (RawValues::Typed(_), RawValues::Text(_)) = (&joined.cells, &more.cells) {
        joined.cells = RawValues::Text((0..at).map(|row| joined.text(row)).collect());
    }
    match (&mut joined.cells, &more.cells) {
        (RawValues::Typed(values), RawValues::Typed(more)) => {
            (0..rows).for_each(|row| values.push(more.get(row)));
        }
        (RawValues::Text(texts), _) => (0..rows).for_each(|row| texts.push(&more.text(row))),
        (RawValues::Typed(_), RawValues::Text(_)) => unreachable!("it was made text above"),
    }
}

fn pad(column: &mut RawColumn, rows: usize) {
    match &mut column.cells {
        RawValues::Text(texts) => texts.pad(rows),
        RawValues::Typed(values) => (values.len()..rows).for_each(|_| values.push(None)),
    }
}
