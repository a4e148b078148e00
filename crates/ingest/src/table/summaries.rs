//! Rows of totals and averages, which people leave among their runs.

use std::collections::{HashMap, HashSet};

use crate::records::CsvRecord;
use crate::scalar::Scalar;
use crate::texts::Texts;

/// These mark a row of totals wherever it stands.
const TOTALS: &str = "total totals subtotal sum summe gesamt totale totaal 合計";
/// These do so only below the last run, since `average` may also be an arm.
const STATS: &str = "average avg mean median min minimum max maximum count overall variance sd std \
                     stdev stddev standarddeviation mittelwert moyenne";

/// A row that has such a word.
pub(crate) struct SummaryRow {
    pub row: usize,
    column: usize,
    /// The column of a label before the word, as in `hard,Total,420`.
    group: Option<usize>,
}

impl SummaryRow {
    pub fn in_record(record: &CsvRecord, row: usize) -> Option<Self> {
        let is_word = |&(_, text): &(usize, &str)| Scalar::of(text) == Scalar::Label;
        let mut cells = record.filled();
        let first = cells.next().filter(is_word)?;
        let (column, group) = match cells.next() {
            _ if is_total(first.1) || is_among(STATS, first.1) => (first.0, None),
            Some((column, word)) if is_among(TOTALS, word) => (column, Some(first.0)),
            _ => return None,
        };
        let is_last_word = !record.filled().any(|cell| cell.0 > column && is_word(&cell));
        is_last_word.then_some(Self { row, column, group })
    }

    pub fn word<'a>(&self, columns: &'a [Texts]) -> &'a str {
        columns.get(self.column).map_or("", |texts| texts.get(self.row))
    }

    /// The word, with the label before it.
    fn key<'a>(&self, columns: &'a [Texts]) -> (Option<&'a str>, &'a str) {
        (self.group.and_then(|group| Some(columns.get(group)?.get(self.row))), self.word(columns))
    }

    /// `Max` is also a name. A row of maxima has nothing that is not in the rows above it.
    fn may_be_a_person(&self, columns: &[Texts]) -> bool {
        let number = |text: &str| match Scalar::of(text) {
            Scalar::Number(number) => number.with_point.or(number.with_comma),
            Scalar::Bool(flag) => Some(flag.into()),
            _ => None,
        };
        let is_new = |texts: &Texts| {
            let own = number(texts.get(self.row));
            own.is_some() && texts.iter().take(self.row).all(|above| number(above) != own)
        };
        is_among("max min", self.word(columns)) && columns.iter().any(is_new)
    }
}

/// The rows to drop, ascending, and those that are kept in some doubt.
pub(crate) fn sort<'s>(
    all: &'s [SummaryRow],
    columns: &[Texts],
) -> (Vec<usize>, Vec<&'s SummaryRow>) {
    let mut uses = HashMap::<_, usize>::new();
    all.iter().for_each(|summary| *uses.entry(summary.key(columns)).or_default() += 1);
    // A word that several rows share is a label, whatever it is.
    let shared = uses.iter().filter(|&(&(_, word), &rows)| rows > 1 && !is_among("subtotal", word));
    let labels: HashSet<&str> = shared.map(|(&(_, word), _)| word).collect();
    let rows = columns.first().map_or(0, |texts| texts.iter().count());
    let (mut dropped, mut doubted) = (Vec::new(), Vec::new());
    for summary in all.iter().rev().filter(|summary| !labels.contains(summary.word(columns))) {
        let is_last = summary.row + dropped.len() + 1 == rows;
        let is_alone = || all.iter().all(|other| other.row.abs_diff(summary.row) != 1);
        let is_a_person = summary.may_be_a_person(columns) && is_alone();
        if !is_a_person && (is_last || is_total(summary.word(columns))) {
            dropped.insert(0, summary.row);
        } else {
            doubted.insert(0, summary);
        }
    }
    (dropped, doubted)
}

/// `Total`, `Grand total` or `hard Total`.
fn is_total(text: &str) -> bool {
    without_remark(text).rsplit(' ').next().is_some_and(|last| is_among(TOTALS, last))
}

/// Finds `Std. Dev.` and `Average:` too.
fn is_among(words: &str, text: &str) -> bool {
    let letters = without_remark(text).bytes().filter(|byte| !b" .:".contains(byte));
    let letters = letters.map(|byte| byte.to_ascii_lowercase());
    words.split(' ').any(|word| letters.clone().eq(word.bytes()))
}

/// `Total (4 testers)` as `Total`.
fn without_remark(text: &str) -> &str {
    text.split_once(" (").map_or(text, |(before, _)| before)
}
