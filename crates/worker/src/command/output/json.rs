//! JSON among log lines, on one line or many.
//!
//! Engines print what strict parsers refuse (`inf`, `NaN`, `1e99999`, `True`), and a document must
//! be told from log lines as it arrives, so this parser takes a line at a time.

use sweepgate_spec::limits::NESTING;

use super::{Field, Parser, value};

const LARGEST_DOCUMENT: usize = 64 << 20;

pub(super) struct Documents<'a> {
    /// The path of the array of runs.
    rows: Option<&'a str>,
    /// The containers that the last line left open, outermost first.
    open: Vec<Open>,
    expected: Expected,
    size: usize,
    /// A document broke off. Its indented remains must not be taken for results.
    is_in_wreck: bool,
    near_miss: Option<String>,
}

enum Json {
    Scalar { text: String, quoted: bool },
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

enum Open {
    Array(Vec<Json>),
    Object { members: Vec<(String, Json)>, key: String },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    Value,
    Key,
    Colon,
    Comma,
}

impl Parser for Documents<'_> {
    fn line(&mut self, line: &str, found: &mut dyn FnMut(Vec<Field>)) {
        if !self.open.is_empty() {
            if self.read(line, found) {
                return;
            }
            self.is_in_wreck = true;
        }
        let text = line.trim_start();
        self.is_in_wreck &= text.len() < line.len();
        if text.starts_with(['{', '[']) && !self.is_in_wreck {
            (self.expected, self.size) = (Expected::Value, 0);
            self.read(text, found);
        } else if self.near_miss.is_none()
            && let Some(brace) = text.as_bytes().contains(&b'{').then(|| text.find("{\"")).flatten()
            && (1..40).contains(&brace)
        {
            self.near_miss = Some(
                "the JSON follows other text; name it in `output.prefix`, or use `format: regex` \
                 if it changes, as a time does"
                    .into(),
            );
        }
    }

    fn other_line(&mut self, line: &str, found: &mut dyn FnMut(Vec<Field>)) {
        if !self.open.is_empty() {
            self.read(line, found);
        }
    }

    fn near_miss(&self) -> Option<String> {
        let is_cut = matches!(self.open.first(), Some(Open::Object { .. })) || self.open.len() > 1;
        is_cut.then(|| "the JSON ends before it is complete".to_owned()).or(self.near_miss.clone())
    }
}

impl<'a> Documents<'a> {
    pub fn new(rows: Option<&'a str>) -> Self {
        let (open, expected) = (Vec::new(), Expected::Value);
        Self { rows, open, expected, size: 0, is_in_wreck: false, near_miss: None }
    }

    /// Returns whether the line fitted the document.
    fn read(&mut self, line: &str, found: &mut dyn FnMut(Vec<Field>)) -> bool {
        match self.parse(line) {
            Ok(Some(document)) => self.take_rows(&document, found),
            Ok(None) => {}
            Err(why) => {
                // `[INFO] ready` is no attempt at JSON.
                if self.open.iter().any(|open| matches!(open, Open::Object { .. })) {
                    self.near_miss = Some(why);
                }
                self.open.clear();
                return false;
            }
        }
        true
    }

    /// Returns the document if this line completes it.
    fn parse(&mut self, line: &str) -> Result<Option<Json>, String> {
        self.size += line.len();
        if self.size > LARGEST_DOCUMENT {
            return Err("the JSON document is larger than the limit of 64 MB".to_owned());
        }
        let mut rest = line.trim_start();
        while !rest.is_empty() {
            let invalid = move || {
                format!("the JSON is not valid at `{}`", rest.chars().take(24).collect::<String>())
            };
            if self.open.len() > NESTING {
                return Err(format!("the JSON nests more than {NESTING} levels deep"));
            }
            let (finished, after) = self.step(rest).ok_or_else(invalid)?;
            rest = after.trim_start();
            let Some(json) = finished else { continue };
            self.expected = Expected::Comma;
            match self.open.last_mut() {
                Some(Open::Array(items)) => items.push(json),
                Some(Open::Object { members, key }) => members.push((std::mem::take(key), json)),
                None if rest.is_empty() => return Ok(Some(json)),
                None => {
                    if matches!(json, Json::Object(_)) {
                        self.near_miss = Some("other text follows the JSON on its line".to_owned());
                    }
                    return Err(invalid());
                }
            }
        }
        Ok(None)
    }

    /// Takes one token. Returns the value that it completes, if any, and the text after it.
    fn step<'t>(&mut self, text: &'t str) -> Option<(Option<Json>, &'t str)> {
        use Expected::{Colon, Comma, Key, Value};
        match (text.as_bytes()[0], self.expected, self.open.last_mut()) {
            (b'{', Value, _) => {
                self.open.push(Open::Object { members: Vec::new(), key: String::new() });
                self.expected = Key;
            }
            (b'[', Value, _) => self.open.push(Open::Array(Vec::new())),
            (b'}', Key | Comma, Some(Open::Object { .. }))
            | (b']', Value | Comma, Some(Open::Array(_))) => {
                let closed = self.open.pop().map(|open| match open {
                    Open::Array(items) => Json::Array(items),
                    Open::Object { members, .. } => Json::Object(members),
                });
                return Some((closed, &text[1..]));
            }
            (b',', Comma, Some(Open::Object { .. })) => self.expected = Key,
            (b',', Comma, _) | (b':', Colon, _) => self.expected = Value,
            (b'"' | b'\'', Key, Some(Open::Object { key, .. })) => {
                let rest;
                (*key, rest) = string(text)?;
                self.expected = Colon;
                return Some((None, rest));
            }
            (b'"' | b'\'', Value, _) => {
                let (text, rest) = string(text)?;
                return Some((Some(Json::Scalar { text, quoted: true }), rest));
            }
            (_, Value, _) => {
                let end = text.find([',', ']', '}', ' ', '\t']).unwrap_or(text.len());
                let (word, rest) = text.split_at(end);
                let is_label =
                    matches!(value::read(word, false), Some(sweepgate_core::Value::Text(_)));
                let scalar = Json::Scalar { text: word.to_owned(), quoted: false };
                return (!is_label && !word.is_empty()).then_some((Some(scalar), rest));
            }
            _ => return None,
        }
        Some((None, &text[1..]))
    }

    fn take_rows(&mut self, document: &Json, found: &mut dyn FnMut(Vec<Field>)) {
        let runs = match self.rows.map(|path| (path, path.split('.').try_fold(document, child))) {
            None => document,
            Some((_, Some(runs @ Json::Array(_)))) => runs,
            Some((path, _)) => {
                self.near_miss = Some(format!("the JSON has no array `{path}`"));
                return;
            }
        };
        let runs = if let Json::Array(items) = runs { items } else { std::slice::from_ref(runs) };
        for run in runs.iter().filter(|run| matches!(run, Json::Object(_))) {
            let mut fields = Vec::new();
            flatten(run, "", &mut fields);
            found(fields);
        }
    }
}

fn child<'j>(json: &'j Json, name: &str) -> Option<&'j Json> {
    match json {
        Json::Object(members) => members.iter().rfind(|(key, _)| key == name).map(|(_, json)| json),
        Json::Array(items) => items.get(name.parse::<usize>().ok()?),
        Json::Scalar { .. } => None,
    }
}

fn flatten(json: &Json, path: &str, fields: &mut Vec<Field>) {
    let mut descend = |name: &str, child| match path {
        "" => flatten(child, name, fields),
        _ => flatten(child, &format!("{path}.{name}"), fields),
    };
    match json {
        Json::Object(members) => members.iter().for_each(|(key, child)| descend(key, child)),
        Json::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| descend(&index.to_string(), item));
        }
        Json::Scalar { text, quoted } => {
            fields.push(Field { name: path.to_owned(), text: text.clone(), quoted: *quoted });
        }
    }
}

/// The string that `text` starts with, in either kind of quote, and what follows it.
fn string(text: &str) -> Option<(String, &str)> {
    let (quote, mut escaped) = (text.as_bytes()[0], false);
    let length = text.bytes().skip(1).position(|byte| {
        let is_end = byte == quote && !escaped;
        escaped = byte == b'\\' && !escaped;
        is_end
    })?;
    let inside = &text[1..=length];
    // A string whose escapes are not JSON's, such as a Windows path, is kept as it was printed.
    let unescaped =
        inside.contains('\\').then(|| serde_json::from_str(&format!("\"{inside}\"")).ok());
    Some((unescaped.flatten().unwrap_or_else(|| inside.to_owned()), &text[length + 2..]))
}
