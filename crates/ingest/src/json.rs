//! JSON, a line at a time.
//!
//! Engines print what strict parsers refuse (`inf`, `NaN`, `1e99999`, `True`, a last comma), and a
//! document must be told from log lines as it arrives, so no library fits.

use sweepgate_spec::limits::NESTING;

use crate::scalar::Scalar;
use crate::spelling::trim;

pub(crate) enum Json {
    Scalar { text: String, quoted: bool },
    Array(Vec<Json>),
    Object { members: Vec<(String, Json)>, line: usize },
}

#[derive(Default)]
pub(crate) struct JsonParser {
    /// The containers that the last line left open, outermost first, each with its latest key.
    open: Vec<(Json, String)>,
    expected: Expected,
    /// Also takes a dictionary as Godot or Python prints it, with bare keys and words, and tuples.
    takes_printed: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Expected {
    #[default]
    Value,
    Key,
    Colon,
    Comma,
}

impl JsonParser {
    pub fn new(takes_printed: bool) -> Self {
        Self { takes_printed, ..Self::default() }
    }

    pub fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// Whether what is open is surely meant as JSON, which `[INFO` is not.
    pub fn is_in_object(&self) -> bool {
        self.open.iter().any(|(json, _)| matches!(json, Json::Object { .. }))
    }

    /// The finished items of a top-level array that is still open.
    pub fn take_items(&mut self) -> Vec<Json> {
        match self.open.first_mut() {
            Some((Json::Array(items), _)) => std::mem::take(items),
            _ => Vec::new(),
        }
    }

    /// Takes line number `line`. If that completes the document, returns it and the rest of the line.
    pub fn feed<'t>(
        &mut self,
        text: &'t str,
        line: usize,
    ) -> Result<Option<(Json, &'t str)>, String> {
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            // A printed value may be a colour, such as `#fff`.
            let is_value = self.expected == Expected::Value && self.is_in_object();
            if is_comment(rest) && !(is_value && rest.starts_with('#')) {
                break;
            }
            if self.open.len() > NESTING {
                return Err(format!("the JSON nests more than {NESTING} levels deep"));
            }
            let (finished, after) = self.step(rest, line).ok_or_else(|| {
                format!("the JSON is not valid at `{}`", rest.chars().take(24).collect::<String>())
            })?;
            rest = after.trim_start();
            let Some(json) = finished else { continue };
            self.expected = Expected::Comma;
            match self.open.last_mut() {
                Some((Json::Array(items), _)) => items.push(json),
                Some((Json::Object { members, .. }, key)) => {
                    members.push((std::mem::take(key), json))
                }
                _ => {
                    self.expected = Expected::Value;
                    return Ok(Some((json, rest)));
                }
            }
        }
        Ok(None)
    }

    /// Takes one token. Returns the value that it completes, if any, and the text after it.
    fn step<'t>(&mut self, text: &'t str, line: usize) -> Option<(Option<Json>, &'t str)> {
        use Expected::{Colon, Comma, Key, Value};
        let takes_words = self.takes_printed && self.is_in_object();
        match (text.as_bytes()[0], self.expected, self.open.last_mut()) {
            (b'{', Value, _) => {
                self.open.push((Json::Object { members: Vec::new(), line }, String::new()));
                self.expected = Key;
            }
            (b'[', Value, _) => self.open.push((Json::Array(Vec::new()), String::new())),
            (b'}', Key | Comma, Some((Json::Object { .. }, _)))
            | (b']' | b')', Value | Comma, Some((Json::Array(_), _))) => {
                return Some((self.open.pop().map(|(json, _)| json), &text[1..]));
            }
            (b',', Comma, Some((Json::Object { .. }, _))) => self.expected = Key,
            (b',', Comma, _) | (b':', Colon, _) => self.expected = Value,
            (b'"' | b'\'', Key, Some((_, key))) => {
                let rest;
                (*key, rest) = string(text)?;
                self.expected = Colon;
                return Some((None, rest));
            }
            (b'"' | b'\'', Value, _) => {
                let (text, rest) = string(text)?;
                return Some((Some(Json::Scalar { text, quoted: true }), rest));
            }
            // Godot marks its kinds of string: `&"name"`, `^"path"`.
            (b'&' | b'^', Key | Value, _) if takes_words && text[1..].starts_with('"') => {}
            (b'(', Value, _) if takes_words => self.open.push((Json::Array(vec![]), String::new())),
            (_, Key, Some((_, key))) if takes_words => {
                let (name, rest) = text.split_at(text.find([':', ',', '"', '{', '}'])?);
                (*key, self.expected) = (name.to_owned(), Colon);
                return (!name.is_empty()).then_some((None, rest));
            }
            (_, Value, _) if takes_words => {
                let (words, rest) = text.split_at(printed_value_len(text));
                return Some((Some(Json::Scalar { text: words.to_owned(), quoted: false }), rest));
            }
            (_, Value, _) => {
                let end = text.find([',', ']', '}', ' ', '\t']).unwrap_or(text.len());
                let (word, rest) = text.split_at(end);
                let is_valid = !word.is_empty() && Scalar::of(word) != Scalar::Label;
                let scalar = Json::Scalar { text: word.to_owned(), quoted: false };
                return is_valid.then_some((Some(scalar), rest));
            }
            _ => return None,
        }
        Some((None, &text[1..]))
    }
}

impl Json {
    pub fn child(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Object { members, .. } => members.iter().rfind(|m| m.0 == name).map(|m| &m.1),
            Self::Array(items) => items.get(name.parse::<usize>().ok()?),
            Self::Scalar { .. } => None,
        }
    }

    /// Whether this is an array with no object in it, at any depth.
    pub fn is_list(&self) -> bool {
        let is_item = |item: &Self| matches!(item, Self::Scalar { .. }) || item.is_list();
        matches!(self, Self::Array(items) if items.iter().all(is_item))
    }

    /// Hands over each scalar and each list with its name. Nested keys become `a.b`, and the items
    /// of an array that holds objects `a.0`.
    pub fn flatten(&self, path: &str, take: &mut dyn FnMut(&str, &Self)) {
        let mut descend = |name: &str, child: &Self| match path {
            "" => child.flatten(name, take),
            _ => child.flatten(&format!("{path}.{name}"), take),
        };
        match self {
            Self::Object { members, .. } => members.iter().for_each(|m| descend(trim(&m.0), &m.1)),
            Self::Array(items) if !self.is_list() => {
                items.iter().enumerate().for_each(|(at, item)| descend(&at.to_string(), item));
            }
            _ => take(path, self),
        }
    }
}

/// A value without quotes ends at the first comma, quote or closing bracket outside its own brackets.
fn printed_value_len(text: &str) -> usize {
    let (bytes, mut depth) = (text.as_bytes(), 0_usize);
    for (at, byte) in bytes.iter().enumerate() {
        match byte {
            b',' | b'"' | b')' | b']' | b'}' if depth == 0 => return at,
            b' ' if bytes[at..].starts_with(b" //") || bytes[at..].starts_with(b" # ") => {
                return at;
            }
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

/// A log line from its first object on, or from the array that the object starts.
pub(crate) fn after_log_prefix(line: &str) -> Option<&str> {
    let brace = line.find('{')?;
    Some(&line[line[..brace].trim_end().strip_suffix('[').map_or(brace, str::len)..])
}

/// What follows a comment of JSON at the start of `line`. Some loggers end it with no line end.
pub(crate) fn after_json_comment(line: &str) -> Option<&str> {
    let json = line.strip_prefix('#').filter(|json| json.trim_start().starts_with('{'))?;
    Some(JsonParser::new(true).feed(json, 0).ok()??.1)
}

/// A comment, or the fence of a Markdown code block.
pub(crate) fn is_comment(text: &str) -> bool {
    matches!(text.as_bytes(), [b'#' | b'`', ..] | [b'/', b'/', ..])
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
