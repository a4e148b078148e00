//! CSV among log lines: a header, then lines with as many fields, one of them a number, a boolean
//! or a list.

use std::collections::BTreeMap;

use super::row::{LineFormat, RawField};
use crate::LONGEST_LINE;
use crate::json::after_json_comment;
use crate::list;
use crate::records::CsvRecords;
use crate::scalar::Scalar;

const DELIMITERS: [u8; 3] = *b"\t;,";
/// Bounds what a log full of commas can make us remember.
const MOST_HEADERS: usize = 64;
/// How many lines a quoted field may span.
const MOST_LINES: usize = 100;

#[derive(Default)]
pub(super) struct CsvLines {
    /// The lines that may be headers, by their delimiter and number of fields.
    headers: BTreeMap<(u8, usize), HeaderLine>,
    splitters: BTreeMap<u8, CsvRecords<String>>,
    /// The lines since a quote was left open, while none of them has been a row.
    unfinished: Vec<String>,
}

struct HeaderLine {
    names: Vec<String>,
    likeness: Likeness,
    has_rows: bool,
}

/// How unlike a sentence with commas a line is. The greater is the likelier header.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    no_space_after_commas: bool,
    no_space_in_names: bool,
}

impl LineFormat for CsvLines {
    fn line(&mut self, line: &str, found: &mut dyn FnMut(Vec<RawField>)) {
        let line = after_json_comment(line).unwrap_or(line);
        let has_odd_quotes = line.matches('"').count() % 2 == 1;
        if has_odd_quotes && !self.unfinished.is_empty() {
            let joined = std::mem::take(&mut self.unfinished).join("\n") + "\n" + line;
            if let Some(fields) = self.read(&joined) {
                return found(fields);
            }
        }
        let row = self.read(line);
        if row.is_some()
            || self.unfinished.len() == MOST_LINES
            || line.len() > LONGEST_LINE / MOST_LINES
        {
            self.unfinished.clear();
        } else if has_odd_quotes || !self.unfinished.is_empty() {
            self.unfinished.push(line.to_owned());
        }
        row.into_iter().for_each(found);
    }
}

impl CsvLines {
    /// The fields of a row. Any other line may be noted as a header.
    fn read(&mut self, line: &str) -> Option<Vec<RawField>> {
        for delimiter in DELIMITERS.into_iter().filter(|byte| line.as_bytes().contains(byte)) {
            let Some(cells) = self.split(line, delimiter) else { continue };
            let shape = (delimiter, cells.len());
            if !cells.iter().any(is_measurement) {
                self.note_header(line, shape, cells);
            } else if let Some(fields) = self.row(line, shape, cells) {
                return Some(fields);
            }
        }
        None
    }

    /// A line's cells, not yet named. Each line is split alone, so that an open quote in a log line
    /// does not run on.
    fn split(&mut self, line: &str, delimiter: u8) -> Option<Vec<RawField>> {
        let splitter = (self.splitters.entry(delimiter))
            .or_insert_with(|| CsvRecords::new(String::new(), 1, delimiter));
        let record = splitter.restart(format!("{line}\n"))?;
        let cell = |text: &str| {
            let quoted = line.contains('"') && line.contains(&format!("\"{text}\""));
            let mut cell = RawField::new("", text, quoted);
            cell.separator = Some(delimiter);
            cell
        };
        Some(record.fields.iter().map(cell).collect())
    }

    fn note_header(&mut self, line: &str, shape: (u8, usize), cells: Vec<RawField>) {
        let names: Vec<String> = cells.into_iter().map(|cell| cell.text).collect();
        let named = || names.iter().filter(|name| !name.is_empty());
        // A rule of dashes or a row of units is not a header.
        let is_name = |name: &String| {
            name.len() <= 200
                && !name.contains(": ")
                && !name.contains('\n')
                && name.contains(char::is_alphabetic)
        };
        if named().count() < 2 || !named().all(is_name) {
            return;
        }
        let likeness = Likeness {
            no_space_after_commas: !line.contains(", "),
            no_space_in_names: named().all(|name| !name.contains(' ')),
        };
        if self.headers.get(&shape).is_some_and(|old| old.has_rows || old.likeness > likeness) {
            return;
        }
        if self.headers.len() == MOST_HEADERS {
            self.headers.retain(|_, header| header.has_rows || header.likeness > likeness);
        }
        if self.headers.len() < MOST_HEADERS {
            self.headers.insert(shape, HeaderLine { names, likeness, has_rows: false });
        }
    }

    fn row(
        &mut self,
        line: &str,
        shape: (u8, usize),
        mut cells: Vec<RawField>,
    ) -> Option<Vec<RawField>> {
        let best = self.headers.values().filter(|other| other.has_rows).map(|h| h.likeness).max();
        let header = self.headers.get_mut(&shape).filter(|header| Some(header.likeness) >= best)?;
        // `Player spawned at 10, 20, 0` is as wide as a row, but is not written like the header.
        let is_sentence = cells[0]
            .text
            .rsplit_once(' ')
            .is_some_and(|(words, last)| words.contains(' ') && Scalar::of(last).is_value())
            && !line.starts_with('"')
            && line.matches(", ").count() + 1 == cells.len();
        if is_sentence && header.likeness.no_space_after_commas {
            return None;
        }
        header.has_rows = true;
        cells.iter_mut().zip(&header.names).for_each(|(cell, name)| cell.name.clone_from(name));
        cells.retain(|cell| !cell.name.is_empty());
        Some(cells.into_iter().map(RawField::or_list).collect())
    }
}

/// `y` and `n` are more often the names of columns than booleans.
fn is_measurement(cell: &RawField) -> bool {
    cell.number().is_some()
        || (matches!(cell.scalar, Scalar::Bool(_)) && cell.text.len() > 1)
        || list::parse(&cell.text).is_some()
}
