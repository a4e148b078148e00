//! JSON Lines, and the other ways in which JSON holds rows: an array of objects, bare or under a key.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value as Json};

use super::sheet::{Cells, Field, Sheet, Texts, check_size, quote, trim};

/// Whether the first line that is no comment opens an object, or an array of them.
pub(super) fn is_json(text: &str) -> bool {
    let mut rest = text.trim_start();
    while rest.starts_with(['#', '/', '`']) {
        rest = rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
    }
    let inside = rest.strip_prefix('[').map_or(rest, str::trim_start);
    inside.starts_with('{') || (inside.len() < rest.len() && inside.starts_with([']', '[', '/']))
}

pub(super) fn read(text: &str) -> Result<Sheet, String> {
    let text = strict(text);
    let documents: Vec<&RawValue> = (Deserializer::from_str(&text).into_iter())
        .collect::<Result<_, _>>()
        .map_err(|error| syntax_error(&error, 1))?;
    let rows = match documents[..] {
        [only] => rows_within(only).unwrap_or(documents),
        _ => documents,
    };
    let mut columns = Columns::default();
    let (mut lines, mut line, mut counted) = (Vec::new(), 1, 0);
    for raw in rows {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let row: Json = serde_json::from_str(raw.get()).map_err(|e| syntax_error(&e, line))?;
        if !row.is_object() {
            return Err(format!("line {line} holds {}, not an object", quote(raw.get())));
        }
        columns.add("", &row, lines.len(), 0).map_err(|why| format!("on line {line}, {why}"))?;
        lines.push(line);
        check_size(lines.len(), columns.0.len())?;
    }
    let field = |(name, mut texts): (String, Texts)| {
        texts.pad(lines.len());
        Field { name, cells: Cells::Text(texts) }
    };
    let fields = columns.0.into_iter().map(field).collect();
    Ok(Sheet { fields, rows: lines.len(), lines, ..Sheet::default() })
}

/// The items of an array, or of an object's only array of objects.
fn rows_within(document: &RawValue) -> Option<Vec<&RawValue>> {
    let items = |raw| serde_json::from_str::<Vec<&RawValue>>(RawValue::get(raw)).ok();
    items(document).or_else(|| {
        let entries: IndexMap<String, &RawValue> = serde_json::from_str(document.get()).ok()?;
        let mut arrays = (entries.into_values().filter_map(items))
            .filter(|items| items.first().is_some_and(|item| item.get().starts_with('{')));
        arrays.next().filter(|_| arrays.next().is_none())
    })
}

fn syntax_error(error: &serde_json::Error, first_line: usize) -> String {
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    format!("line {} is not valid JSON: {cause}", first_line + error.line().saturating_sub(1))
}

#[derive(Default)]
struct Columns(IndexMap<String, Texts>);

impl Columns {
    /// Nested keys become `a.b`, and the items of an array `a.0`.
    fn add(&mut self, name: &str, value: &Json, row: usize, depth: usize) -> Result<(), String> {
        if depth > sweepgate_spec::limits::NESTING {
            return Err("values nest more than 64 deep, which is the limit".into());
        }
        let mut inner = |key: &str, value| match depth {
            0 => self.add(trim(key), value, row, 1),
            _ => self.add(&format!("{name}.{}", trim(key)), value, row, depth + 1),
        };
        let text: Cow<str> = match value {
            Json::Object(entries) => return entries.iter().try_for_each(|(k, v)| inner(k, v)),
            Json::Array(items) => {
                return (0_usize..).zip(items).try_for_each(|(at, v)| inner(&at.to_string(), v));
            }
            Json::Null => "".into(),
            Json::String(text) => trim(text).into(),
            // With a fourth decimal, 1.234 cannot be taken for a thousand and more.
            Json::Number(number) if number.is_f64() => match number.to_string() {
                text if text
                    .split_once('.')
                    .is_some_and(|(_, rest)| rest.len() == 3 && !rest.contains('e')) =>
                {
                    format!("{text}0").into()
                }
                text => text.into(),
            },
            other => other.to_string().into(),
        };
        if !self.0.contains_key(name) {
            self.0.insert(name.to_owned(), Texts::default());
            check_size(row, self.0.len())?;
        }
        let column = &mut self.0[name];
        if column.len() > row {
            return Err(format!("two keys both make the column {}; rename one", quote(name)));
        }
        column.pad(row);
        column.push(&text);
        Ok(())
    }
}

/// Removes comments and spare commas, and quotes the `NaN` and `Infinity` that Python writes. Every
/// line keeps its number.
fn strict(text: &str) -> String {
    let mut strict = String::with_capacity(text.len());
    let (mut rest, mut depth) = (text, 0_usize);
    while let Some(first) = rest.chars().next() {
        let word =
            |rest: &str| rest.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c));
        let len = match first {
            '"' => string_len(rest),
            '#' | '/' | '`' => rest.find('\n').unwrap_or(rest.len()),
            _ => word(rest).unwrap_or(rest.len()).max(first.len_utf8()),
        };
        let (token, after) = rest.split_at(len);
        depth = match first {
            '{' | '[' => depth + 1,
            '}' | ']' => depth.saturating_sub(1),
            _ => depth,
        };
        let is_odd_number = || token.parse::<f64>().is_ok_and(|number| !number.is_finite());
        match first {
            '#' | '`' => {}
            '/' if token.starts_with("//") => {}
            ',' if depth == 0 || after.trim_start().starts_with(['}', ']']) => {}
            _ if is_odd_number() => strict.extend(["\"", token, "\""]),
            _ => strict.push_str(token),
        }
        rest = after;
    }
    strict
}

/// The length of the string that opens `text`, or of the line if that ends first.
fn string_len(text: &str) -> usize {
    let mut is_escaped = false;
    let end = text.bytes().skip(1).position(|byte| {
        let ends = byte == b'\n' || (byte == b'"' && !is_escaped);
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |end| end + 2)
}
