//! Delimited text to rows of trimmed fields.

use std::io::{Cursor, SeekFrom};

use csv::{Position, Reader, ReaderBuilder, StringRecord};

use crate::spelling::trim;
use crate::texts::Texts;

pub(crate) struct CsvRecord {
    /// The line on which it starts.
    pub line: usize,
    /// Trimmed and unquoted; at least one is not empty.
    pub fields: Texts,
}

impl CsvRecord {
    pub fn get(&self, column: usize) -> &str {
        if column < self.fields.len() { self.fields.get(column) } else { "" }
    }

    /// The fields that are not empty, with their columns.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.fields.iter().enumerate().filter(|(_, text)| !text.is_empty())
    }
}

/// Yields the rows that are not empty.
pub(crate) struct CsvRecords<T> {
    reader: Reader<Cursor<T>>,
    buffer: StringRecord,
    first_line: usize,
    separator: char,
}

impl<T: AsRef<str> + AsRef<[u8]>> CsvRecords<T> {
    /// `text` starts on `first_line`, and `separator` is ASCII.
    pub fn new(text: T, first_line: usize, separator: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        let (reader, buffer) = (builder.from_reader(Cursor::new(text)), StringRecord::new());
        Self { reader, buffer, first_line, separator: separator.into() }
    }

    /// Splits another text, without the cost of building a reader.
    pub fn restart(&mut self, text: T) -> Option<CsvRecord> {
        *self.reader.get_mut() = Cursor::new(text);
        self.reader.seek_raw(SeekFrom::Start(0), Position::new()).ok()?;
        self.next()?.ok()
    }

    fn record(&self, start: &Position) -> Result<CsvRecord, String> {
        let text: &str = self.reader.get_ref().get_ref().as_ref();
        let span = &text[start.byte() as usize..self.reader.position().byte() as usize];
        let written = span.trim_start_matches('\n');
        let line = self.first_line + start.line() as usize - 1 + span.len() - written.len();
        let unclosed = || {
            format!(
                "the quote that opens on line {line} is not closed at the end of its field; \
                 double any quote inside a field"
            )
        };
        let mut fields = Texts::with_capacity(self.buffer.len(), written.len());
        let (mut pieces, has_quotes) = (self.buffer.iter(), written.contains('"'));
        while let Some(piece) = pieces.next() {
            let is_quoted = || written.contains(&format!("\"{}\"", piece.replace('"', "\"\"")));
            // The library lets a quote that is never closed swallow the rows below it.
            if has_quotes && piece.contains('\n') && !is_quoted() {
                return Err(unclosed());
            }
            // It also takes a quote after a space for text, as in `a, "1,200"`.
            if has_quotes && piece.starts_with(' ') && trim(piece).starts_with('"') && !is_quoted()
            {
                let mut whole = piece.to_owned();
                while whole.matches('"').count() % 2 == 1 {
                    whole.push(self.separator);
                    whole += pieces.next().ok_or_else(unclosed)?;
                }
                let inside = trim(&whole)[1..].strip_suffix('"').unwrap_or(&whole);
                fields.push(trim(&inside.replace("\"\"", "\"")));
            } else {
                fields.push(trim(piece));
            }
        }
        Ok(CsvRecord { line, fields })
    }
}

impl<T: AsRef<str> + AsRef<[u8]>> Iterator for CsvRecords<T> {
    type Item = Result<CsvRecord, String>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let start = self.reader.position().clone();
            match self.reader.read_record(&mut self.buffer) {
                Ok(false) => return None,
                Ok(true) if self.buffer.iter().all(|field| trim(field).is_empty()) => {}
                Ok(true) => return Some(self.record(&start)),
                Err(error) => return Some(Err(error.to_string())),
            }
        }
    }
}
