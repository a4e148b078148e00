//! A program's output to rows of fields, as it arrives and in bounded memory.

mod csv;
mod json;
mod key_value;
mod lines;
mod row;
#[cfg(test)]
mod tests;

use regex::Regex;
use sweepgate_spec::command::{Format, Output};

use lines::LineSplitter;
pub use lines::clean;
pub use row::Row;
use row::{LineFormat, RawField};

/// How to read one program's output.
#[derive(Clone, Debug)]
pub struct Syntax {
    format: Format,
    pattern: Option<Regex>,
    prefix: Option<String>,
    seed_field: String,
}

impl Syntax {
    pub fn new(output: &Output) -> Result<Self, String> {
        let pattern = match &output.format {
            Format::Regex { pattern } => Some(Regex::new(pattern).map_err(|e| e.to_string())?),
            _ => None,
        };
        Ok(Self {
            format: output.format.clone(),
            prefix: output.prefix.clone(),
            seed_field: output.seed_field.clone().unwrap_or_else(|| "seed".to_owned()),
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
        let parser: Box<dyn LineFormat> = match (&self.format, &self.pattern) {
            (_, Some(pattern)) => Box::new(pattern),
            (Format::Json { rows }, _) => Box::new(json::JsonLines::new(rows.as_deref())),
            (Format::Csv, _) => Box::new(csv::CsvLines::default()),
            _ => Box::new(key_value::PairLines),
        };
        RowReader {
            lines: LineSplitter::default(),
            rows: LineReader { syntax: self, parser, kept: 0 },
        }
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
    }

    /// What was looked for and not found.
    pub fn why_no_rows(&self) -> String {
        let LineReader { syntax, parser, kept } = &self.rows;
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
        let syntax = self.syntax;
        let mut found = |fields: Vec<RawField>| {
            let row = Row::new(fields, &syntax.seed_field);
            if !row.fields.is_empty() {
                found(row);
            }
        };
        let Some(prefix) = syntax.prefix.as_deref() else {
            return self.parser.line(line, &mut found);
        };
        match line.strip_prefix(prefix).or_else(|| line.trim_start().strip_prefix(prefix)) {
            Some(rest) => {
                self.kept += 1;
                self.parser.line(rest, &mut found);
            }
            None => self.parser.other_line(line, &mut found),
        }
    }
}

impl LineFormat for &Regex {
    fn line(&mut self, line: &str, found: &mut dyn FnMut(Vec<RawField>)) {
        let Some(groups) = self.captures(line) else { return };
        let field = |name| Some(RawField::new(name, groups.name(name)?.as_str(), false));
        found(self.capture_names().flatten().filter_map(field).collect());
    }
}
