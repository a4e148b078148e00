//! A program's output to rows of fields, as it arrives and in bounded memory.

mod csv;
mod json;
mod key_value;
mod lines;
#[cfg(test)]
mod tests;
mod value;

use regex::Regex;
use sweepgate_core::Value;
use sweepgate_spec::command::{Format, Output};

use lines::Lines;
pub use lines::clean;

/// One result, before it is matched with a seed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// The seed field as it was printed, since a number would round a large one.
    pub seed: Option<String>,
    /// The other fields, in their order. `None` is a missing value.
    pub fields: Vec<(String, Option<Value>)>,
}

/// A field as a format finds it.
struct Field {
    name: String,
    text: String,
    /// Quoted text is never a missing value.
    quoted: bool,
}

/// The lines of one format.
trait Parser {
    fn line(&mut self, line: &str, found: &mut dyn FnMut(Vec<Field>));

    /// A line without the prefix. It can continue a result, but not start one.
    fn other_line(&mut self, _line: &str, _found: &mut dyn FnMut(Vec<Field>)) {}

    /// Why output that came close gave no row.
    fn near_miss(&self) -> Option<String> {
        None
    }
}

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

    pub(super) fn reader(&self) -> RowReader<'_> {
        let parser: Box<dyn Parser> = match (&self.format, &self.pattern) {
            (_, Some(pattern)) => Box::new(pattern),
            (Format::Json { rows }, _) => Box::new(json::Documents::new(rows.as_deref())),
            (Format::Csv, _) => Box::new(csv::Tables::default()),
            _ => Box::new(key_value::Pairs),
        };
        RowReader { lines: Lines::default(), rows: LineReader { syntax: self, parser, kept: 0 } }
    }

    fn row(&self, fields: Vec<Field>) -> Row {
        let mut row = Row::default();
        for Field { name, text, quoted } in fields {
            if name.eq_ignore_ascii_case(&self.seed_field) {
                row.seed = Some(text.trim().to_owned());
            } else {
                row.fields.push((name, value::read(&text, quoted)));
            }
        }
        row
    }
}

/// Reads one process's output.
pub(super) struct RowReader<'a> {
    lines: Lines,
    rows: LineReader<'a>,
}

struct LineReader<'a> {
    syntax: &'a Syntax,
    parser: Box<dyn Parser + 'a>,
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
        let mut found = |fields: Vec<Field>| {
            let row = syntax.row(fields);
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

impl Parser for &Regex {
    fn line(&mut self, line: &str, found: &mut dyn FnMut(Vec<Field>)) {
        let Some(groups) = self.captures(line) else { return };
        let field = |name: &str| {
            let text = groups.name(name)?.as_str().to_owned();
            Some(Field { name: name.to_owned(), text, quoted: false })
        };
        found(self.capture_names().flatten().filter_map(field).collect());
    }
}
