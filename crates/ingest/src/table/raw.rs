//! A file's named columns, before their text has a meaning.

use std::borrow::Cow;
use std::collections::HashMap;

use sweepgate_core::text::{count, did_you_mean, list};
use sweepgate_core::{Value, Values};
use sweepgate_spec::MetricSpec;

use crate::spelling::fold_name;
use crate::texts::Texts;

pub(crate) const MOST_COLUMNS: usize = 2_000;
pub const MOST_TEXT_BYTES: u64 = 2 << 30;
/// Rows times columns. Rows that each bring new keys could otherwise fill memory from a small file.
const MOST_VALUES: usize = 400_000_000;

#[derive(Default)]
pub struct RawTable {
    /// Their names differ.
    pub fields: Vec<RawColumn>,
    /// The values of keys that look like ids, which get no column. By ascending row.
    pub rare: Vec<RareValue>,
    pub rows: usize,
    /// The line on which each row starts. Absent or 0 for a format without lines.
    pub lines: Vec<usize>,
    /// Where several files were joined, the first row and the name of each.
    pub files: Vec<(usize, String)>,
    /// Semicolons between fields go with decimal commas, so `1.234` may be a thousand and more.
    pub has_semicolons: bool,
    /// Present for a table that we exported.
    pub notes: Option<ExportNotes>,
    pub notices: Vec<String>,
}

pub struct RawColumn {
    pub name: String,
    pub cells: RawValues,
}

pub struct RareValue {
    pub row: usize,
    pub name: String,
    pub value: Value,
}

pub enum RawValues {
    Text(Texts),
    Typed(Values),
}

/// What the `runs.parquet` of a sweep records beside its rows.
pub struct ExportNotes {
    /// Whether two cells that play one seed share its luck.
    pub seeded: bool,
    pub stopping: sweepgate_spec::Stopping,
    /// The sweep had `per_seed: all`.
    pub keeps_all_rows: bool,
    /// In the order of play.
    pub blocks: Vec<String>,
    pub columns: Vec<ExportedColumn>,
}

pub struct ExportedColumn {
    pub header: String,
    /// The knob's or the metric's own name.
    pub name: String,
    /// A text column in which some values were numbers, booleans or lists.
    pub mixed: bool,
    /// `None` for a knob.
    pub metric: Option<MetricSpec>,
}

impl RawTable {
    /// `line 7`, `row 6` of a Parquet file, or `line 7 of runs/2.csv`.
    pub fn place(&self, row: usize) -> String {
        let file = self.files.get(self.file_of(row));
        let within = match self.lines.get(row) {
            Some(line @ 1..) => format!("line {line}"),
            _ => format!("row {}", row + 1 - file.map_or(0, |(first, _)| *first)),
        };
        file.map_or_else(|| within.clone(), |(_, name)| format!("{within} of {name}"))
    }

    /// The position of a row's file among those that were joined.
    pub(crate) fn file_of(&self, row: usize) -> usize {
        self.files.partition_point(|(first, _)| *first <= row).saturating_sub(1)
    }

    /// The column called `name`, or else the only one that differs from it just in letter case,
    /// spaces and punctuation, or by a unit in brackets.
    pub fn find(&self, name: &str) -> Option<usize> {
        let only = |matches: &dyn Fn(&str) -> bool| {
            let mut found = (0..self.fields.len()).filter(|&at| matches(&self.fields[at].name));
            found.next().filter(|_| found.next().is_none())
        };
        if let Some(exact) = self.fields.iter().position(|field| field.name == name) {
            return Some(exact);
        }
        let folded = fold_name(name);
        let is_alike = |header: &str| !folded.is_empty() && fold_name(header) == folded;
        only(&is_alike)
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

impl RawColumn {
    /// Empty where there is no value.
    pub fn text(&self, row: usize) -> Cow<'_, str> {
        match &self.cells {
            RawValues::Text(texts) => texts.get(row).into(),
            RawValues::Typed(values) => match values.get(row) {
                Some(list @ Value::List(_)) => serde_json::json!(list).to_string().into(),
                value => value.map_or("".into(), |value| value.to_string().into()),
            },
        }
    }
}

pub fn check_size(rows: usize, columns: usize) -> Result<(), String> {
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
pub fn repeated<'a>(
    names: impl Iterator<Item = (usize, &'a str)>,
) -> Option<(&'a str, usize, usize)> {
    let mut seen = HashMap::new();
    names.into_iter().find_map(|(at, name)| Some((name, seen.insert(name, at)?, at)))
}

/// A notice of the lines that were skipped for one reason.
pub(super) fn skipped(lines: &[usize], reason: &str) -> Option<String> {
    Some(match lines {
        [line] => format!("skipped line {line}, {reason}"),
        _ => format!(
            "skipped {} from line {} on, {reason}",
            count(lines.len(), "line"),
            lines.first()?
        ),
    })
}
