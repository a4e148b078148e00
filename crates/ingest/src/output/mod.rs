//! A program's output to rows of fields, as it arrives and in bounded memory.

mod csv;
mod json;
mod key_value;
mod lines;
mod row;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use regex::Regex;
use sweepgate_spec::command::{Format, Output};

use lines::LineSplitter;
pub use lines::clean;
pub use row::Row;
use row::{LineFormat, RawField};

use crate::spelling::composed;

/// The most output that is kept in case no clear row comes.
const MOST_HELD_BYTES: usize = 64 << 20;

/// How to read one program's output.
#[derive(Clone, Debug)]
pub struct Syntax {
    format: Format,
    pattern: Option<Regex>,
    prefix: Option<String>,
    seed_field: String,
    stops_after_result: bool,
    /// Some process has printed a clear row. One that then prints only a log line with an object
    /// in it has given no result.
    prints_clear_rows: Arc<AtomicBool>,
}

impl Syntax {
    pub fn new(output: &Output) -> Result<Self, String> {
        let pattern = match &output.format {
            Format::Regex { pattern } => Some(Regex::new(pattern).map_err(|e| e.to_string())?),
            _ => None,
        };
        Ok(Self {
            format: output.format.clone(),
            prefix: output.prefix.as_deref().map(|prefix| composed(prefix).into()),
            seed_field: output.seed_field.clone().unwrap_or_else(|| "seed".to_owned()),
            stops_after_result: output.stop_after_result,
            prints_clear_rows: Arc::default(),
            pattern,
        })
    }

    /// The rows of a whole output.
    pub fn rows(&self, output: &[u8]) -> Result<Vec<Row>, String> {
        let (mut reader, mut rows) = (self.reader(), Vec::new());
        reader.feed(output, &mut |row| rows.push(row))?;
        reader.finish(&mut |row| rows.push(row));
        Ok(rows)
    }

    pub fn reader(&self) -> RowReader<'_> {
        // A process must not be ended for a log line that merely holds an object.
        let has_fallback = self.prefix.is_some()
            || (matches!(self.format, Format::Json { .. }) && !self.stops_after_result);
        let rows = LineReader {
            syntax: self,
            parser: self.line_format(false),
            fallback: has_fallback.then(|| self.line_format(true)),
            held: Vec::new(),
            held_bytes: 0,
            kept: 0,
        };
        RowReader { lines: LineSplitter::default(), rows }
    }

    fn line_format(&self, is_lenient: bool) -> Box<dyn LineFormat + '_> {
        match (&self.format, &self.pattern) {
            (_, Some(pattern)) => Box::new(pattern),
            (Format::Json { rows }, _) => {
                Box::new(json::JsonLines::new(rows.as_deref(), is_lenient))
            }
            (Format::Csv, _) => Box::new(csv::CsvLines::default()),
            _ => Box::new(key_value::PairLines),
        }
    }

    fn row(&self, fields: Vec<RawField>) -> Option<Row> {
        Some(Row::new(fields, &self.seed_field)).filter(|row| !row.fields.is_empty())
    }
}

/// Reads one process's output.
pub struct RowReader<'a> {
    lines: LineSplitter,
    rows: LineReader<'a>,
}

struct LineReader<'a> {
    syntax: &'a Syntax,
    parser: Box<dyn LineFormat + 'a>,
    /// Reads the rows that could also be chatter: a printed dictionary, or a result that follows a
    /// logger's timestamp. They count only if the output has no clear row, which ends this reader.
    fallback: Option<Box<dyn LineFormat + 'a>>,
    held: Vec<Row>,
    held_bytes: usize,
    /// How many lines had the prefix.
    kept: u64,
}

impl RowReader<'_> {
    /// Fails on a line that is too long.
    pub fn feed(&mut self, bytes: &[u8], found: &mut dyn FnMut(Row)) -> Result<(), String> {
        self.lines.feed(bytes, &mut |line| self.rows.line(line, found))
    }

    /// Reads a last line that has no line end. Not for a program that died, which may have cut it.
    pub fn finish(&mut self, found: &mut dyn FnMut(Row)) {
        self.lines.finish(&mut |line| self.rows.line(line, found));
        if !self.rows.syntax.prints_clear_rows.load(Ordering::Relaxed) {
            self.rows.held.drain(..).for_each(found);
        }
    }

    /// What was looked for and not found.
    pub fn why_no_rows(&self) -> String {
        let LineReader { syntax, parser, kept, .. } = &self.rows;
        match (&syntax.prefix, parser.near_miss(), &syntax.format) {
            (Some(prefix), ..) if *kept == 0 => format!("no line starts with `{prefix}`"),
            (_, Some(why), _) => why,
            (_, _, Format::Json { .. }) => "no JSON object".to_owned(),
            (_, _, Format::KeyValue) => "no `key=value` pairs".to_owned(),
            (_, _, Format::Csv) => "no CSV header with a row under it".to_owned(),
            (_, _, Format::Regex { .. }) => "no line matches `output.pattern`".to_owned(),
        }
    }
}

impl LineReader<'_> {
    fn line(&mut self, line: &str, found: &mut dyn FnMut(Row)) {
        let (syntax, line) = (self.syntax, &*composed(line));
        let prefix = syntax.prefix.as_deref().unwrap_or_default();
        let mut is_clear = false;
        let mut take = |fields| {
            if let Some(row) = syntax.row(fields) {
                is_clear = true;
                found(row);
            }
        };
        match line.strip_prefix(prefix).or_else(|| line.trim_start().strip_prefix(prefix)) {
            Some(rest) => {
                self.kept += 1;
                self.parser.line(rest, &mut take);
            }
            None => self.parser.other_line(line, &mut take),
        }
        if is_clear {
            syntax.prints_clear_rows.store(true, Ordering::Relaxed);
        }
        if is_clear || self.held_bytes > MOST_HELD_BYTES {
            (self.fallback, self.held) = (None, Vec::new());
        }
        let Some(fallback) = &mut self.fallback else { return };
        let mut hold = |fields| {
            self.held_bytes += line.len();
            self.held.extend(syntax.row(fields));
        };
        match line.split_once(prefix) {
            Some((_, rest)) => fallback.line(rest, &mut hold),
            None => fallback.other_line(line, &mut hold),
        }
        // The prefix vouches for the row, and the process may never end by itself.
        if syntax.stops_after_result {
            self.held.drain(..).for_each(found);
        }
    }
}

impl LineFormat for &Regex {
    fn line(&mut self, line: &str, found: &mut dyn FnMut(Vec<RawField>)) {
        let Some(groups) = self.captures(line) else { return };
        let field = |name| Some(RawField::new(name, groups.name(name)?.as_str(), false).or_list());
        found(self.capture_names().flatten().filter_map(field).collect());
    }
}
