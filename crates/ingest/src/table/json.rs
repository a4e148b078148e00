//! JSON Lines, and the other ways in which JSON holds rows: an array of objects, bare or under a key.

use std::ops::Range;

use indexmap::IndexMap;
use sweepgate_spec::rare_among;

use super::header::SAMPLED_ROWS;
use super::raw::{RareValue, RawColumn, RawTable, RawValues, check_size, skipped};
use crate::json::{Json, JsonParser, after_log_prefix, is_comment};
use crate::list;
use crate::scalar::NamedUnit;
use crate::spelling::{fold_name, quote, trim};
use crate::texts::Texts;

/// Where a file's JSON stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum JsonLayout {
    StartsLines,
    /// After a logger's time and level.
    FollowsPrefixes,
}

impl JsonLayout {
    /// `None` for text that is not JSON.
    pub fn of(text: &str) -> Option<Self> {
        let lines = text.lines().filter(|line| !line.trim().is_empty() && !is_comment(line.trim()));
        let mut lines = lines.take(SAMPLED_ROWS);
        // In a field of CSV, quotes are doubled or the object follows a separator.
        let is_logged = |line: &str| {
            let Some(json) = logged_json(line) else { return false };
            let prefix = &line[..line.len() - json.len()];
            !prefix.contains(['\t', '"'])
                && !prefix.trim_end().ends_with([',', ';'])
                && !prefix.ends_with('|')
        };
        if lines.clone().next().is_some_and(opens_document)
            || lines.clone().any(|line| logged_json(line) == Some(line))
        {
            return Some(Self::StartsLines);
        }
        lines.any(is_logged).then_some(Self::FollowsPrefixes)
    }
}

fn opens_document(line: &str) -> bool {
    match line.trim().strip_prefix('[').map(str::trim_start) {
        Some(inside) => inside.is_empty() || inside.starts_with(['{', '[', ']', '/']),
        None => line.trim_start().starts_with('{'),
    }
}

/// The part of a line from an object with a quoted key on.
fn logged_json(line: &str) -> Option<&str> {
    after_log_prefix(line).filter(|json| {
        let key = json.trim_start_matches(['[', '{', ' ', '&']);
        key.starts_with(['"', '\'']) && !key.starts_with("\"\"")
    })
}

/// `is_one_of_many` says that the file was matched by a glob, and so may well hold just one run.
pub(super) fn read(
    text: &str,
    layout: JsonLayout,
    is_one_of_many: bool,
) -> Result<RawTable, String> {
    let (mut parser, mut rows) = (JsonParser::new(true), JsonRows::default());
    // The latest document waits, because a file's only document may hold the rows under a key.
    let (mut latest, mut other_lines) = (None, Vec::new());
    for (mut rest, line) in text.lines().zip(1..) {
        let is_blank = rest.trim().is_empty() || is_comment(rest.trim_start());
        if !parser.is_open() && !opens_document(rest) && !is_blank {
            match (layout, logged_json(rest)) {
                (JsonLayout::FollowsPrefixes, Some(json)) => rest = json,
                // Part of a damaged row, which the parser will refuse.
                (JsonLayout::StartsLines, _) if rest.contains("\":") || rest.trim() == "}" => {}
                _ => {
                    other_lines.push(line);
                    continue;
                }
            }
        }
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
        let within = rows_within(document, is_one_of_many).filter(|_| rows.lines.is_empty());
        rows.add(within.unwrap_or(document), last_line)?;
    }
    let notices = skipped(&other_lines, "holding no JSON").into_iter().collect();
    Ok(RawTable { notices, ..rows.into_table()? })
}

/// An object's only array of objects, if they are the runs and not parts of one run, such as its waves.
fn rows_within(document: &Json, is_one_of_many: bool) -> Option<&Json> {
    const NAMES: [&str; 7] = ["runs", "results", "rows", "records", "data", "games", "matches"];
    let Json::Object { members, .. } = document else { return None };
    let mut arrays = members.iter().filter(|(_, json)| {
        matches!(json, Json::Array(items) if matches!(items[..], [Json::Object { .. }, ..]))
    });
    let (name, array) = arrays.next().filter(|_| arrays.next().is_none())?;
    let are_runs = NAMES.contains(&&*fold_name(name))
        || array.child("0")?.child("seed").is_some()
        || (!is_one_of_many && document.child("seed").is_none());
    are_runs.then_some(array)
}

#[derive(Default)]
struct JsonRows {
    columns: IndexMap<String, KeyTexts>,
    lines: Vec<usize>,
}

/// One key's values, in the rows that have it.
#[derive(Default)]
struct KeyTexts {
    texts: Texts,
    /// The rows that have one, as stretches.
    rows: Vec<Range<usize>>,
}

impl KeyTexts {
    fn by_row(&self) -> impl Iterator<Item = (usize, &str)> {
        self.rows.iter().cloned().flatten().zip(self.texts.iter())
    }

    /// With an empty text in each of the other rows.
    fn padded(self, rows: usize) -> Texts {
        if self.texts.len() == rows {
            return self.texts;
        }
        let mut texts = Texts::default();
        for (row, text) in self.by_row() {
            texts.pad(row);
            texts.push(text);
        }
        texts.pad(rows);
        texts
    }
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
        let (mut added, mut keys) = (Ok(()), 0);
        json.flatten("", &mut |name, json| {
            keys += 1;
            if added.is_ok() {
                added = match json {
                    Json::Scalar { text, quoted } => self.set(name, trim(text), *quoted),
                    _ => self.set(name, &list::to_text(json), true),
                };
            }
        });
        added.map_err(|why| format!("on line {line}, {why}"))?;
        self.lines.push(line);
        check_size(self.lines.len(), 1).and(check_size(1, keys))
    }

    fn into_table(self) -> Result<RawTable, String> {
        let (Self { columns, lines }, mut table) = (self, RawTable::default());
        let values: Vec<usize> = columns.values().map(|key| key.texts.len()).collect();
        let is_rare = rare_among(&values, lines.len());
        // A plain word, such as `status`, may say something about its row however few have it.
        let is_id = |(name, key): &(String, KeyTexts)| {
            is_rare(key.texts.len()) && name.contains(|c: char| c == '.' || c.is_ascii_digit())
        };
        let (ids, columns): (Vec<_>, Vec<_>) = columns.into_iter().partition(is_id);
        check_size(lines.len(), columns.len())?;
        for (name, key) in ids {
            let item = |text: &str, quoted| list::item(text, quoted, NamedUnit::of(&name));
            let value = |text| list::parse(text).map(|json| list::map(&json, &item));
            for (row, text) in key.by_row() {
                let value = value(text).or_else(|| item(text, false));
                table.rare.extend(value.map(|value| RareValue { row, name: name.clone(), value }));
            }
        }
        table.rare.sort_by_key(|value| value.row);
        let field = |(name, key): (String, KeyTexts)| RawColumn {
            name,
            cells: RawValues::Text(key.padded(lines.len())),
        };
        let fields = columns.into_iter().map(field).collect();
        Ok(RawTable { fields, rows: lines.len(), lines, ..table })
    }

    fn set(&mut self, name: &str, text: &str, quoted: bool) -> Result<(), String> {
        let row = self.lines.len();
        let KeyTexts { texts: column, rows } = match self.columns.get_mut(name) {
            Some(key) => key,
            None => self.columns.entry(name.to_owned()).or_default(),
        };
        match rows.last_mut() {
            Some(last) if last.end > row => {
                return Err(format!("two keys both make the column {}; rename one", quote(name)));
            }
            Some(last) if last.end == row => last.end += 1,
            _ => rows.push(row..row + 1),
        }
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
