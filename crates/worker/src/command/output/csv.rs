//! CSV among log lines: a header, then lines with as many fields, one of them a number or boolean.

use std::collections::BTreeMap;

use sweepgate_core::Value;

use super::{Field, Parser, value};

const DELIMITERS: [char; 3] = ['\t', ';', ','];
/// Bounds what a log full of commas can make us remember.
const MOST_HEADERS: usize = 64;

#[derive(Default)]
pub(super) struct Tables {
    /// The lines that may be headers, by their delimiter and number of fields.
    headers: BTreeMap<(char, usize), Header>,
}

struct Header {
    names: Vec<String>,
    looks: Looks,
    has_rows: bool,
}

/// How unlike a sentence with commas a line is. The greater is the likelier header.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Looks {
    no_space_after_commas: bool,
    no_space_in_names: bool,
}

impl Parser for Tables {
    fn line(&mut self, line: &str, found: &mut dyn FnMut(Vec<Field>)) {
        for delimiter in DELIMITERS.into_iter().filter(|&delimiter| line.contains(delimiter)) {
            let Some(mut cells) = split(line, delimiter) else { continue };
            if delimiter != ',' {
                read_decimal_commas(&mut cells, delimiter);
            }
            let shape = (delimiter, cells.len());
            if !cells.iter().any(is_measurement) {
                self.note_header(line, shape, cells);
            } else if let Some(fields) = self.row(line, shape, cells) {
                return found(fields);
            }
        }
    }
}

impl Tables {
    fn note_header(&mut self, line: &str, shape: (char, usize), cells: Vec<Field>) {
        let names: Vec<String> = cells.into_iter().map(|cell| cell.text).collect();
        let named = || names.iter().filter(|name| !name.is_empty());
        // A rule of dashes or a row of units is not a header.
        let is_name = |name: &String| {
            name.len() <= 200 && !name.contains(": ") && name.contains(char::is_alphabetic)
        };
        if named().count() < 2 || !named().all(is_name) {
            return;
        }
        let looks = Looks {
            no_space_after_commas: !line.contains(", "),
            no_space_in_names: named().all(|name| !name.contains(' ')),
        };
        if self.headers.get(&shape).is_some_and(|old| old.has_rows || old.looks > looks) {
            return;
        }
        if self.headers.len() == MOST_HEADERS {
            self.headers.retain(|_, header| header.has_rows || header.looks > looks);
        }
        if self.headers.len() < MOST_HEADERS {
            self.headers.insert(shape, Header { names, looks, has_rows: false });
        }
    }

    fn row(
        &mut self,
        line: &str,
        shape: (char, usize),
        mut cells: Vec<Field>,
    ) -> Option<Vec<Field>> {
        let best = self.headers.values().filter(|other| other.has_rows).map(|h| h.looks).max();
        let header = self.headers.get_mut(&shape).filter(|header| Some(header.looks) >= best)?;
        // `Player spawned at 10, 20, 0` is as wide as a row, but is not written like the header.
        let is_sentence = cells[0]
            .text
            .rsplit_once(' ')
            .is_some_and(|(words, last)| words.contains(' ') && value::number(last).is_some())
            && !cells[0].quoted
            && line.matches(", ").count() + 1 == cells.len();
        if is_sentence && header.looks.no_space_after_commas {
            return None;
        }
        header.has_rows = true;
        cells.iter_mut().zip(&header.names).for_each(|(cell, name)| cell.name.clone_from(name));
        cells.retain(|cell| !cell.name.is_empty());
        Some(cells)
    }
}

fn is_measurement(cell: &Field) -> bool {
    matches!(value::read(&cell.text, cell.quoted), Some(Value::Number(_) | Value::Bool(_)))
}

/// Where commas do not separate fields, `12,5` is twelve and a half, unless the row has decimal
/// points. What could be either stays a label: `1.200` beside `12,5`, or a lone `1,200` between tabs.
fn read_decimal_commas(cells: &mut [Field], delimiter: char) {
    let with_point = |text: &str| {
        let mut groups = text.split(',').next()?.split('.');
        let is_small = groups.next()?.trim_start_matches(['-', '0']).is_empty();
        let is_grouped = groups.all(|group| group.len() == 3 && !is_small);
        let text = text.replace('.', "").replacen(',', ".", 1);
        (is_grouped && value::number(&text).is_some()).then_some(text)
    };
    let has_comma = |cell: &Field| {
        let is_decimal = |(_, digits): (&str, &str)| delimiter == ';' || digits.len() != 3;
        cell.text.split_once(',').is_some_and(is_decimal) && with_point(&cell.text).is_some()
    };
    let is_dotted = |cell: &Field| cell.text.contains('.') && value::number(&cell.text).is_some();
    let has_point = |cell: &Field| is_dotted(cell) && with_point(&cell.text).is_none();
    if cells.iter().any(has_comma) && !cells.iter().any(has_point) {
        for cell in cells {
            let Some(text) = with_point(&cell.text) else { continue };
            cell.text = if is_dotted(cell) { format!("{} or {text}", cell.text) } else { text };
        }
    }
}

/// A line's cells, not yet named. `None` if a quote is not closed.
///
/// A CSV library would carry an open quote in a log line on into the lines after it.
fn split(line: &str, delimiter: char) -> Option<Vec<Field>> {
    let (mut cells, mut rest) = (Vec::new(), Some(line));
    while let Some(mut remaining) = rest {
        let mut text = String::new();
        let quoted = remaining.trim_start_matches(' ').starts_with('"');
        if quoted {
            remaining = remaining.trim_start_matches(' ');
            while let Some(opened) = remaining.strip_prefix('"') {
                let inside;
                (inside, remaining) = opened.split_once('"')?;
                text.push_str(inside);
                text.extend(remaining.starts_with('"').then_some('"'));
            }
        }
        let (bare, after) = remaining.split_once(delimiter).unzip();
        text.push_str(bare.unwrap_or(remaining));
        cells.push(Field { name: String::new(), text: text.trim().to_owned(), quoted });
        rest = after;
    }
    Some(cells)
}
