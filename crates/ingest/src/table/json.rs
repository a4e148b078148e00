//! JSON Lines, and the other ways in which JSON holds rows: an array of objects, bare or under a key.

use indexmap::IndexMap;

use super::raw::{RawColumn, RawTable, RawValues, check_size};
use crate::json::{Json, JsonParser, is_comment};
use crate::spelling::quote;
use crate::texts::Texts;

/// Whether the first line that is no comment opens an object, or an array of them.
pub(super) fn is_json(text: &str) -> bool {
    let mut rest = text.trim_start();
    while is_comment(rest) {
        rest = rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
    }
    let inside = rest.strip_prefix('[').map_or(rest, str::trim_start);
    inside.starts_with('{') || (inside.len() < rest.len() && inside.starts_with([']', '[', '/']))
}

pub(super) fn read(text: &str) -> Result<RawTable, String> {
    let (mut parser, mut rows) = (JsonParser::default(), JsonRows::default());
    // The latest document waits, because a file's only document may hold the rows under a key.
    let mut latest = None;
    for (mut rest, line) in text.lines().zip(1..) {
        while let Some((document, after)) =
            parser.feed(rest, line).map_err(|why| format!("on line {line}, {why}"))?
        {
            latest.replace(document).iter().try_for_each(|earlier| rows.add(earlier, line))?;
            rest = after.trim_start_matches(',');
        }
        parser.take_items().iter().try_for_each(|item| rows.add(item, line))?;
    }
    let last_line = text.lines().count();
    if parser.is_open() {
        return Err(format!("the JSON ends on line {last_line} before it is complete"));
    }
    if let Some(document) = &latest {
        let within = rows_within(document).filter(|_| rows.lines.is_empty());
        rows.add(within.unwrap_or(document), last_line)?;
    }
    let JsonRows { columns, lines } = rows;
    let field = |(name, mut texts): (String, Texts)| {
        texts.pad(lines.len());
        RawColumn { name, cells: RawValues::Text(texts) }
    };
    let fields = columns.into_iter().map(field).collect();
    Ok(RawTable { fields, rows: lines.len(), lines, ..RawTable::default() })
}

/// An object's only array of objects.
fn rows_within(document: &Json) -> Option<&Json> {
    let Json::Object { members, .. } = document else { return None };
    let mut arrays = (members.iter().map(|(_, json)| json)).filter(
        |json| matches!(json, Json::Array(items) if matches!(items[..], [Json::Object { .. }, ..])),
    );
    arrays.next().filter(|_| arrays.next().is_none())
}

#[derive(Default)]
struct JsonRows {
    columns: IndexMap<String, Texts>,
    lines: Vec<usize>,
}

impl JsonRows {
    /// Adds an object, or each object of an array, that had ended by line `by`.
    fn add(&mut self, json: &Json, by: usize) -> Result<(), String> {
        let line = match json {
            Json::Object { line, .. } => *line,
            Json::Array(items) => return items.iter().try_for_each(|item| self.add(item, by)),
            Json::Scalar { text, .. } => {
                return Err(format!("{} on or before line {by} is not an object", quote(text)));
            }
        };
        let mut added = Ok(());
        json.flatten("", &mut |name, text, quoted| {
            if added.is_ok() {
                added = self.set(name, text, quoted);
            }
        });
        added.map_err(|why| format!("on line {line}, {why}"))?;
        self.lines.push(line);
        check_size(self.lines.len(), self.columns.len())
    }

    fn set(&mut self, name: &str, text: &str, quoted: bool) -> Result<(), String> {
        let row = self.lines.len();
        let column = match self.columns.get_mut(name) {
            Some(column) => column,
            None => {
                check_size(row, self.columns.len() + 1)?;
                self.columns.entry(name.to_owned()).or_default()
            }
        };
        if column.len() > row {
            return Err(format!("two keys both make the column {}; rename one", quote(name)));
        }
        column.pad(row);
        match text.as_bytes() {
            b"null" | b"None" if !quoted => column.push(""),
            // With a fourth decimal, 1.234 cannot be taken for a thousand and more.
            [.., b'.', _, b'0'..=b'9', b'0'..=b'9'] if !quoted && !text.contains(['e', 'E']) => {
                column.push(&format!("{text}0"));
            }
            _ => column.push(text),
        }
        Ok(())
    }
}
