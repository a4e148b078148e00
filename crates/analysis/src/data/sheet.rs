//! A file's named columns, before their text has a meaning.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use sweepgate_core::Values;
use sweepgate_core::text::{did_you_mean, list};

use super::spelling::fold_name;
use super::{delimited, encoding, json_lines, parquet};
use crate::export::notes::Notes;

pub(super) const MOST_COLUMNS: usize = 2_000;
/// Rows times columns. Rows that each bring new keys could otherwise fill memory from a small file.
const MOST_VALUES: usize = 400_000_000;
const MOST_TEXT_BYTES: u64 = 2 << 30;

#[derive(Default)]
pub(crate) struct Sheet {
    /// Their names differ.
    pub fields: Vec<Field>,
    pub rows: usize,
    /// The line on which each row starts. Empty for a format without lines.
    pub(super) lines: Vec<usize>,
    /// Semicolons between fields go with decimal commas, so `1.234` may be a thousand and more.
    pub(super) has_semicolons: bool,
    /// Present for a table that we exported.
    pub(super) notes: Option<Notes>,
    pub notices: Vec<String>,
}

pub(crate) struct Field {
    pub name: String,
    pub(super) cells: Cells,
}

pub(super) enum Cells {
    Text(Texts),
    Typed(Values),
}

/// A column of trimmed text in one allocation.
#[derive(Default)]
pub(super) struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Sheet {
    /// Tells the format from the content, since extensions are often wrong.
    pub fn open(path: &Path) -> Result<Self, String> {
        let unreadable = |error: std::io::Error| format!("cannot read the file: {error}");
        let about = fs::metadata(path).map_err(unreadable)?;
        if !about.is_file() {
            return Err("this is not a file; name a table, such as a folder's runs.parquet".into());
        }
        let mut start = Vec::new();
        File::open(path).and_then(|f| f.take(4).read_to_end(&mut start)).map_err(unreadable)?;
        let sheet = match &start[..] {
            b"PAR1" => parquet::read(path)?,
            _ if about.len() > MOST_TEXT_BYTES => {
                return Err("a text table may be 2 GB; save this one as Parquet".into());
            }
            _ => Self::of_bytes(fs::read(path).map_err(unreadable)?)?,
        };
        if sheet.rows == 0 {
            return Err("the table has no rows".into());
        }
        Ok(sheet)
    }

    pub(super) fn of_bytes(bytes: Vec<u8>) -> Result<Self, String> {
        let (text, notice) = encoding::decode(bytes)?;
        let read = if json_lines::is_json(&text) { json_lines::read } else { delimited::read };
        let mut sheet = read(&text)?;
        sheet.notices.extend(notice);
        Ok(sheet)
    }

    /// `line 7`, or `row 6` of a Parquet file.
    pub fn place(&self, row: usize) -> String {
        self.lines.get(row).map_or_else(|| format!("row {}", row + 1), |n| format!("line {n}"))
    }

    /// The column called `name`, or else the only one that differs from it just in letter case,
    /// spaces and punctuation, or by a unit in brackets.
    pub fn find(&self, name: &str) -> Option<usize> {
        let only = |matches: &dyn Fn(&str) -> bool| {
            let mut found = (0..self.fields.len()).filter(|&at| matches(&self.fields[at].name));
            found.next().filter(|_| found.next().is_none())
        };
        let folded = fold_name(name);
        let is_alike = |header: &str| !folded.is_empty() && fold_name(header) == folded;
        only(&|header| header == name)
            .or_else(|| only(&is_alike))
            .or_else(|| only(&|header| header.split(['(', '[', '（']).next().is_some_and(is_alike)))
    }

    /// [`find`](Self::find), for a column that must exist.
    pub fn require(&self, name: &str) -> Result<usize, String> {
        self.find(name).ok_or_else(|| {
            let names = self.fields.iter().map(|field| &field.name);
            let help = did_you_mean(name, names.clone())
                .unwrap_or_else(|| format!("the columns are {}", list(names)));
            format!("there is no column `{name}`; {help}")
        })
    }
}

impl Field {
    /// Empty where there is no value.
    pub(super) fn text(&self, row: usize) -> Cow<'_, str> {
        match &self.cells {
            Cells::Text(texts) => texts.get(row).into(),
            Cells::Typed(values) => values.get(row).map_or("".into(), |v| v.to_string().into()),
        }
    }
}

impl Texts {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    pub fn get(&self, row: usize) -> &str {
        &self.joined[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    pub fn pad(&mut self, rows: usize) {
        self.ends.resize(rows, self.joined.len());
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut all = Self::default();
        texts.into_iter().for_each(|text| all.push(text.as_ref()));
        all
    }
}

pub(super) fn check_size(rows: usize, columns: usize) -> Result<(), String> {
    if rows as u64 > sweepgate_spec::limits::RUNS {
        Err("the table has more than 20 million rows, which is the limit".into())
    } else if columns > MOST_COLUMNS {
        Err("the table has more than 2,000 columns, which is the limit".into())
    } else if rows * columns > MOST_VALUES {
        Err("the table has more than 400 million values, which is the limit".into())
    } else {
        Ok(())
    }
}

/// The first name that is used twice, with the positions of both uses.
pub(super) fn repeated<'a>(
    names: impl Iterator<Item = (usize, &'a str)>,
) -> Option<(&'a str, usize, usize)> {
    let mut seen = HashMap::new();
    names.into_iter().find_map(|(at, name)| Some((name, seen.insert(name, at)?, at)))
}

/// Without the spaces at its ends, visible or not.
pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))
}

/// A user's text for a message: in backticks, on one line, and short.
pub(super) fn quote(text: &str) -> String {
    let shown: String =
        text.chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(60).is_some() { "…" } else { "" })
}
