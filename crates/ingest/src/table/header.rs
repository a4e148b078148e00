//! Finds the separator and the header of delimited text from its first rows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::raw::MOST_COLUMNS;
use crate::records::{CsvRecord, CsvRecords};
use crate::scalar::Scalar;
use crate::spelling::{fold_name, quote};

pub(super) const SAMPLED_ROWS: usize = 200;
/// Of two that split a file equally well the earlier wins, since commas also stand in numbers.
const SEPARATORS: [u8; 4] = *b"\t;|,";

pub(crate) struct HeaderLayout {
    pub separator: u8,
    /// How many rows stand above it.
    pub position: usize,
    /// For each column, whether it mostly holds numbers or booleans.
    pub is_measure: Vec<bool>,
    /// The commonest number of fields in a row.
    pub usual_width: usize,
}

impl HeaderLayout {
    /// `text` starts on `line`. `separator` is what the file itself declares.
    pub fn find(text: &str, line: usize, separator: Option<u8>) -> Result<Self, String> {
        let sample = |separator| -> Vec<CsvRecord> {
            CsvRecords::new(text, line, separator)
                .take(SAMPLED_ROWS)
                .map_while(Result::ok)
                .collect()
        };
        let evenness = |&separator: &u8| Some(usual_width(&sample(separator))).filter(|u| u.1 > 1);
        let separator = separator.unwrap_or_else(|| {
            let best = SEPARATORS.into_iter().rev().max_by_key(|s| evenness(s).map(|u| u.0));
            best.unwrap_or(b';')
        });
        let rows = sample(separator);
        refuse_runs_in_columns(&rows)?;
        if let Some(header) = Self::among(&rows, separator) {
            return Ok(header.below_settings(&rows).unwrap_or(header));
        }
        // One column of decimal commas looks like two columns without a header.
        let lone = rows.first().is_some_and(|row| row.fields.len() == 1) && separator == b',';
        let column = Some(sample(b';')).filter(|rows| {
            lone && rows.iter().skip(1).all(|row| !matches!(Scalar::of(row.get(0)), Scalar::Label))
        });
        column.and_then(|rows| Self::among(&rows, b';')).ok_or_else(|| {
            match CsvRecords::new(text, line, separator).next() {
                None => "the file is empty".to_owned(),
                Some(Err(why)) => why,
                Some(Ok(row)) => format!(
                    "no row from line {} on names the columns; add a header such as \
                     `arm,seed,score`",
                    row.line
                ),
            }
        })
    }

    /// The real header, where this one only heads a row or two of settings.
    fn below_settings(&self, rows: &[CsvRecord]) -> Option<Self> {
        let first = &rows[self.position];
        let position = (self.position + 2..rows.len().min(self.position + 4)).find(|&at| {
            is_all_names(&rows[at])
                && rows[at].filled().all(|(_, name)| !first.fields.iter().any(|old| old == name))
        })?;
        let (settings, names) = (&rows[self.position + 1..position], &rows[position]);
        let header = Self::among(&rows[position..], self.separator)?;
        // Otherwise the words may be a run, such as `Bob,DNF,quit`.
        let is_label = |text: &str| Scalar::of(text) == Scalar::Label;
        let is_other_table = names.fields.len() != first.fields.len()
            || names.line > rows[position - 1].line + 1
            || settings[0].filled().all(|(_, text)| !is_label(text))
            || settings[0]
                .filled()
                .any(|(at, text)| is_label(text) && header.is_measure.get(at) == Some(&true));
        let is_the_table = header.position == 0
            && header.is_measure.contains(&true)
            && rows.len() - position > settings.len();
        (is_other_table && is_the_table).then_some(Self { position, ..header })
    }

    /// The header is the row, above the first row of values, that has words over most of the
    /// columns of numbers. A title or a row of group names covers fewer of them.
    fn among(rows: &[CsvRecord], separator: u8) -> Option<Self> {
        let usual_width = usual_width(rows).1;
        let lower = &rows[rows.len() / 2..];
        let is_measure: Vec<bool> =
            (0..usual_width.min(MOST_COLUMNS)).map(|column| is_measure(lower, column)).collect();
        let measures = is_measure.iter().filter(|&&is| is).count();
        let mut filled: Vec<usize> = lower.iter().map(|row| row.filled().count()).collect();
        filled.sort_unstable();
        let usually_filled = *filled.get(filled.len() / 2)?;

        let over_measures = |row: &CsvRecord, counts: fn(&Scalar) -> bool| {
            let fields = row.filled().filter(|&(at, _)| is_measure.get(at) == Some(&true));
            fields.filter(|(_, text)| counts(&Scalar::of(text))).count()
        };
        let holds_values = |row: &CsvRecord| {
            2 * over_measures(row, Scalar::is_value) > measures
                && 2 * row.filled().count() > usually_filled
                && row.fields.len() >= usual_width
        };
        let merit = |row: &CsvRecord| {
            // `x`, `y` and `n` are names here, not booleans.
            let named = over_measures(row, |token| !matches!(token, Scalar::Number(_)));
            (named, row.filled().count().min(usually_filled))
        };
        let first_values = rows.iter().skip(1).position(holds_values).map(|at| at + 1);
        let above = &rows[..first_values.unwrap_or(rows.len())];
        let (position, row) =
            above.iter().enumerate().max_by_key(|&(at, row)| (merit(row), Reverse(at)))?;
        let (named, filled) = merit(row);
        let is_header = 2 * named >= measures && filled >= usually_filled.min(2);
        is_header.then_some(Self { separator, position, is_measure, usual_width })
    }
}

/// Whether a row is two or more different words, and nothing else.
pub(super) fn is_all_names(row: &CsvRecord) -> bool {
    let mut seen = HashSet::new();
    let is_name = |text: &str| match Scalar::of(text) {
        Scalar::Bool(_) => text.len() == 1,
        scalar => scalar == Scalar::Label,
    };
    row.filled().all(|(_, text)| is_name(text) && seen.insert(text)) && seen.len() > 1
}

fn refuse_runs_in_columns(rows: &[CsvRecord]) -> Result<(), String> {
    let numbers_runs = |row: &&CsvRecord| {
        ["seed", "run", "runnumber", "runid"].contains(&&*fold_name(row.get(0)))
            && row.filled().count() > 2
            && row.filled().skip(1).all(|(_, text)| text.parse::<u64>().is_ok())
            && rows.last().is_some_and(|last| last.fields.len() <= row.fields.len())
    };
    rows.iter().find(numbers_runs).map_or(Ok(()), |row| {
        Err(format!(
            "this layout has a column for each run, as {} on line {} shows, and a row for each is \
             needed; transpose it, or in NetLogo choose the table output, not the spreadsheet",
            quote(row.get(0)),
            row.line
        ))
    })
}

/// How many rows have the commonest number of fields, and that number.
fn usual_width(rows: &[CsvRecord]) -> (usize, usize) {
    let mut counts = BTreeMap::<usize, usize>::new();
    // A long preamble of one-field lines must not outvote a short table.
    let is_split = |row: &&CsvRecord| row.fields.len() > 1;
    let ends_split = rows.iter().rev().take(3).filter(is_split).count() > 1;
    for row in rows.iter().filter(|row| !ends_split || is_split(row)) {
        *counts.entry(row.fields.len()).or_default() += 1;
    }
    counts.into_iter().map(|(width, rows)| (rows, width)).max().unwrap_or_default()
}

fn is_measure(rows: &[CsvRecord], column: usize) -> bool {
    let vote = |row: &CsvRecord| match Scalar::of(row.get(column)) {
        Scalar::Number(_) | Scalar::Bool(_) => 1,
        Scalar::Label => -1,
        Scalar::Missing | Scalar::Placeholder => 0,
    };
    rows.iter().map(vote).sum::<i32>() > 0
}
