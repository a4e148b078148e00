//! Cuts delimited text into rows of fields.
//!
//! The `csv` crate takes a quote after a space as text, and lets one that is never closed swallow
//! the rest of the file; both happen in tables that were typed by hand.

use std::borrow::Cow;

use super::sheet::trim;

pub(super) struct Record<'a> {
    /// The line on which it starts.
    pub line: usize,
    /// Trimmed and unquoted; at least one is not empty.
    pub fields: Vec<Cow<'a, str>>,
}

impl Record<'_> {
    pub fn get(&self, column: usize) -> &str {
        self.fields.get(column).map_or("", |field| field)
    }

    /// The fields that are not empty, with their columns.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.fields.iter().map(|field| &**field).enumerate().filter(|(_, text)| !text.is_empty())
    }
}

/// Yields the rows that are not empty, and ends after an error.
pub(super) struct Records<'a> {
    rest: &'a str,
    line: usize,
    separator: u8,
}

impl<'a> Records<'a> {
    /// `text` starts on `line`, and `separator` is ASCII.
    pub fn new(text: &'a str, line: usize, separator: u8) -> Self {
        Self { rest: text, line, separator }
    }

    fn record(&mut self) -> Result<Record<'a>, String> {
        let mut record = Record { line: self.line, fields: Vec::new() };
        loop {
            record.fields.push(self.field()?);
            let end = self.rest.bytes().next();
            self.rest = self.rest.get(1..).unwrap_or_default();
            if end != Some(self.separator) {
                self.line += 1;
                return Ok(record);
            }
        }
    }

    fn field(&mut self) -> Result<Cow<'a, str>, String> {
        let unindented = self.rest.trim_start_matches(|c| c == ' ' && self.separator != b' ');
        let Some(inside) = unindented.strip_prefix('"') else {
            return Ok(self.up_to_separator().into());
        };
        let opened = self.line;
        let unclosed = || {
            format!(
                "the quote that opens on line {opened} is not closed at the end of its field; \
                 double any quote inside a field"
            )
        };
        let mut end = inside.find('"').ok_or_else(unclosed)?;
        while inside[end + 1..].starts_with('"') {
            end += 2 + inside[end + 2..].find('"').ok_or_else(unclosed)?;
        }
        let (whole, quoted) = (self.rest, &inside[..end]);
        self.rest = &inside[end + 1..];
        if !self.up_to_separator().is_empty() {
            // `"Fun" but hard` only starts with a quotation.
            if quoted.contains(['\n', char::from(self.separator)]) {
                return Err(unclosed());
            }
            return Ok(trim(&whole[..whole.len() - self.rest.len()]).into());
        }
        self.line += quoted.matches('\n').count();
        let quoted = trim(quoted);
        Ok(if quoted.contains('"') { quoted.replace("\"\"", "\"").into() } else { quoted.into() })
    }

    fn up_to_separator(&mut self) -> &'a str {
        let end = self.rest.bytes().position(|byte| byte == self.separator || byte == b'\n');
        let (field, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        trim(field)
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<Record<'a>, String>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest.is_empty() {
            match self.record() {
                Ok(record) if record.filled().next().is_none() => {}
                Ok(record) => return Some(Ok(record)),
                Err(why) => {
                    self.rest = "";
                    return Some(Err(why));
                }
            }
        }
        None
    }
}
