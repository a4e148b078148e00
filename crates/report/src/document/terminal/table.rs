//! Fits a table to a terminal: it wraps entries, drops asides, and at last splits by columns.

use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Padding, Style};

use super::lines::{INDENT, hanging, width_of};
use crate::document::Text;
use crate::document::table::{Table, TableRow};

const GAP: usize = 2;
const BAR_WIDTH: usize = 12;
/// Entries up to this wide, such as an estimate with its interval, are never wrapped.
const UNBROKEN: usize = 32;
/// Headers wrap between words, and within a word only if it is longer than this.
const UNBROKEN_HEADER: usize = 24;

/// Columns that do not fit go to a further table, which repeats the first column.
pub(super) fn lines(table: &Table, width: usize) -> Vec<String> {
    let has_sentences = table.rows.iter().any(|row| !matches!(row, TableRow::Entries(_)));
    let indent = if has_sentences { INDENT } else { "" };
    let room = width - indent.len();
    let table = flattened(table, last_with_aside(table, room));
    let parts = split(table.keys, &least_widths(&table), room);
    let parts: Vec<_> = parts.iter().map(|columns| draw(&table, columns, indent, width)).collect();
    parts.join(&String::new())
}

/// Asides are dropped from the right, where that saves a split.
fn last_with_aside(table: &Table, room: usize) -> usize {
    let columns = table.header.len();
    let (with, without) =
        (least_widths(&flattened(table, columns)), least_widths(&flattened(table, 0)));
    let has_aside = |&column: &usize| table.column(column).any(|entry| !entry.aside.is_empty());
    let mut choices: Vec<usize> = (1..columns).filter(has_aside).collect();
    let parts = |last: usize| {
        split(table.keys, &[&with[..=last], &without[last + 1..]].concat(), room).len()
    };
    // A further aside never saves a split.
    let Some(fewest) = choices.first().map(|&first| parts(first)) else { return 0 };
    choices.truncate(choices.partition_point(|&last| parts(last) == fewest));
    choices.last().copied().unwrap_or(0)
}

/// The table with its bars, and its asides up to a column, written into the entries' words.
fn flattened(table: &Table, last_with_aside: usize) -> Table {
    let mut table = table.clone();
    for row in &mut table.rows {
        let TableRow::Entries(entries) = row else { continue };
        for (column, entry) in entries.iter_mut().enumerate() {
            if column <= last_with_aside {
                entry.words = entry.words_and_aside();
            }
            if let Some(share) = entry.bar {
                let filled =
                    "█".repeat((share.clamp(0.0, 1.0) * BAR_WIDTH as f64).round() as usize);
                entry.words = format!("{filled:·<BAR_WIDTH$} {}", entry.words);
            }
        }
    }
    table
}

fn least_widths(table: &Table) -> Vec<usize> {
    (0..table.header.len()).map(|column| least_width(table, column)).collect()
}

/// The columns of each part, for a table whose first `keys` columns are in all of them.
fn split(keys: usize, least: &[usize], room: usize) -> Vec<Vec<usize>> {
    let mut parts = vec![Vec::from_iter(0..keys)];
    for column in keys..least.len() {
        let part = parts.last_mut().expect("there is a first part");
        if part.iter().map(|&column| least[column] + GAP).sum::<usize>() + least[column] <= room {
            part.push(column);
        } else {
            parts.push((0..keys).chain([column]).collect());
        }
    }
    parts
}

fn entries_of(row: &TableRow) -> Option<&Vec<Text>> {
    if let TableRow::Entries(entries) = row { Some(entries) } else { None }
}

fn body_width(table: &Table, column: usize) -> usize {
    table.column(column).map(|entry| width_of(&entry.words)).max().unwrap_or(0)
}

fn least_width(table: &Table, column: usize) -> usize {
    let longest_word = table.header[column].words.split(' ').map(width_of).max().unwrap_or(0);
    body_width(table, column).min(UNBROKEN).max(longest_word.min(UNBROKEN_HEADER))
}

/// Spare room goes first to wrapped entries, then to wrapped headers.
fn widths(table: &Table, columns: &[usize], room: usize) -> Vec<usize> {
    let mut widths: Vec<_> = columns.iter().map(|&column| least_width(table, column)).collect();
    let mut spare = (room + GAP).saturating_sub(widths.iter().map(|width| width + GAP).sum());
    let bodies: Vec<_> = columns.iter().map(|&column| body_width(table, column)).collect();
    let headers = columns.iter().map(|&column| width_of(&table.header[column].words)).collect();
    for wanted in [bodies, headers] {
        while spare > 0 {
            let short = (0..widths.len()).filter(|&at| widths[at] < wanted[at]);
            let Some(nearest) = short.min_by_key(|&at| wanted[at] - widths[at]) else { break };
            widths[nearest] += 1;
            spare -= 1;
        }
    }
    widths
}

fn draw(table: &Table, columns: &[usize], indent: &str, width: usize) -> Vec<String> {
    let widths = widths(table, columns, width - indent.len());
    // It stands for the header's lines, whose entries are `table.header`.
    let header = TableRow::Entries(Vec::new());
    let rows = || [&header].into_iter().chain(&table.rows);
    let (mut builder, mut heights) = (Builder::new(), Vec::new());
    for entries in [&table.header].into_iter().chain(table.rows.iter().filter_map(entries_of)) {
        let wrap = |(&column, &width): (&usize, &usize)| hanging("", &entries[column], width);
        let entries: Vec<_> = columns.iter().zip(&widths).map(wrap).collect();
        heights.push(entries.iter().map(Vec::len).max().unwrap_or(1));
        builder.push_record(entries.iter().map(|lines| lines.join("\n")));
    }
    let mut grid = builder.build();
    grid.with(Style::empty()).with(Padding::new(0, GAP, 0, 0));
    for at in (0..columns.len()).filter(|&at| table.right[columns[at]]) {
        grid.modify(Columns::one(at), Alignment::right());
    }
    let grid = grid.to_string();
    let (mut drawn, mut heights) = (grid.lines(), heights.into_iter());
    let lines = rows().flat_map(|row| match row {
        TableRow::Entries(_) => {
            let lines = drawn.by_ref().take(heights.next().unwrap_or(0));
            lines.map(|line| format!("{indent}{line}")).collect()
        }
        TableRow::Caption(caption) => hanging("", &caption.unquoted(), width),
        TableRow::Remark(remark) => hanging("  └ ", remark, width),
    });
    lines.collect()
}
