//! CSV and TSV: the rows of a table, without what people put around them.

use sweepgate_core::text::count;
use sweepgate_spec::is_percent_name;

use super::header::{HeaderLayout, is_all_names};
use super::raw::{RawColumn, RawTable, RawValues, check_size, repeated, skipped};
use super::summaries::{self, SummaryRow};
use crate::json::after_json_comment;
use crate::records::{CsvRecord, CsvRecords};
use crate::scalar::Scalar;
use crate::spelling::{quote, trim};
use crate::texts::Texts;

/// `separator` is `None` unless the text is known to have one.
pub(crate) fn read(text: &str, separator: Option<u8>) -> Result<RawTable, String> {
    let first = text.split('\n').next().unwrap_or_default();
    let text = after_json_comment(first).map_or(text, |rest| &text[first.len() - rest.len()..]);
    let (text, line, declared) = match declared_separator(text) {
        Some((separator, rest)) => (rest, 2, Some(separator)),
        None => (text, 1, separator),
    };
    let header = HeaderLayout::find(text, line, declared)?;
    let mut records = CsvRecords::new(text, line, header.separator);
    let above: Vec<CsvRecord> = records.by_ref().take(header.position).collect::<Result<_, _>>()?;
    let names = records.next().ok_or("the file is empty")??;
    let mut body = TableBody::below(names, header)?;
    above.iter().for_each(|row| body.skip(row.line, "above the header"));
    records.try_for_each(|record| body.add(&record?))?;
    Ok(body.into_table())
}

/// Excel's `sep=;`, and the text below that line.
fn declared_separator(text: &str) -> Option<(u8, &str)> {
    let (first, rest) = text.split_once('\n')?;
    match first.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] if separator.is_ascii() => {
            Some((*separator, rest))
        }
        _ => None,
    }
}

struct TableBody {
    names: CsvRecord,
    header: HeaderLayout,
    columns: Vec<Texts>,
    lines: Vec<usize>,
    summaries: Vec<SummaryRow>,
    /// Why a line of prose is no row. It is only a footnote if no row follows.
    prose: Option<String>,
    /// The columns that a row of units gives `%`.
    percent_columns: Vec<usize>,
    /// Each reason for skipping, with the lines that it applied to.
    skipped: Vec<(&'static str, Vec<usize>)>,
}

impl TableBody {
    fn below(names: CsvRecord, header: HeaderLayout) -> Result<Self, String> {
        check_size(0, names.fields.len())?;
        if let Some((name, first, second)) = repeated(names.filled().map(|(at, n)| (at, bare(n)))) {
            return Err(format!(
                "columns {} and {} on line {} are both called {}; rename one",
                first + 1,
                second + 1,
                names.line,
                quote(name)
            ));
        }
        let columns = names.fields.iter().map(|_| Texts::default()).collect();
        let (lines, summaries, prose, percent_columns, skipped) = Default::default();
        Ok(Self { names, header, columns, lines, summaries, prose, percent_columns, skipped })
    }

    fn add(&mut self, row: &CsvRecord) -> Result<(), String> {
        if let Some(reason) = self.reason_to_skip(row) {
            let percents = row.filled().filter(|(_, unit)| unit.len() < 8 && is_percent_name(unit));
            self.percent_columns
                .extend(percents.map(|(at, _)| at).filter(|_| self.lines.is_empty()));
            self.skip(row.line, reason);
            return Ok(());
        }
        if self.is_prose(row) {
            self.prose = self.prose.take().or_else(|| Some(self.wrong_width(row)));
            self.skip(row.line, "below the table");
            return Ok(());
        }
        if let Some(why) = self.prose.take() {
            return Err(why);
        }
        if self.is_shuffled_header(row) {
            return Err(format!(
                "line {} has the columns of line {} in another order; put them in one order",
                row.line, self.names.line
            ));
        }
        if self.header.is_measure.iter().all(|&is| is) && is_all_names(row) {
            return Err(format!(
                "line {} looks like the header of a second table; keep one table in a file",
                row.line
            ));
        }
        match SummaryRow::in_record(row, self.lines.len()) {
            Some(summary) => self.summaries.push(summary),
            None if self.fits(row) => {}
            None => return Err(self.wrong_width(row)),
        }
        self.lines.push(row.line);
        self.columns.iter_mut().enumerate().for_each(|(at, column)| column.push(row.get(at)));
        check_size(self.lines.len(), self.columns.len())
    }

    fn is_measure(&self, column: usize) -> bool {
        self.header.is_measure.get(column) == Some(&true)
    }

    fn reason_to_skip(&self, row: &CsvRecord) -> Option<&'static str> {
        let first = row.get(0);
        // `#7` may be a tester, and `#N/A` is a value.
        let is_comment = first.starts_with("# ")
            || (first.starts_with(['#', '`']) && row.fields.len() < self.header.usual_width);
        let is_unit =
            |(at, text): (usize, &str)| self.is_measure(at) && !Scalar::of(text).is_value();
        let has_labels = self.names.filled().any(|(at, _)| !self.is_measure(at));
        if row.filled().eq(self.names.filled()) {
            Some("repeating the header")
        } else if is_comment {
            Some("holding a comment")
        } else if self.lines.is_empty()
            && row.filled().all(is_unit)
            && (has_labels || row.filled().any(|(_, text)| Scalar::of(text) != Scalar::Missing))
        {
            Some("holding units")
        } else {
            None
        }
    }

    /// As where two tables were joined end to end.
    fn is_shuffled_header(&self, row: &CsvRecord) -> bool {
        let is_name = |(_, text): (usize, &str)| self.names.filled().any(|(_, name)| name == text);
        row.filled().all(is_name) && row.filled().count() == self.names.filled().count()
    }

    fn is_prose(&self, row: &CsvRecord) -> bool {
        // A spreadsheet pads a footnote to the table's width, so there it takes a sentence.
        match row.fields.len() {
            1 => !self.fits(row) && row.get(0).contains(' '),
            _ => row.get(0).matches(' ').count() > 2 && row.filled().count() == 1,
        }
    }

    /// A short row may lack only columns of text, such as remarks. A long one is fine if the rest
    /// are as long; alone, it is the mark of a separator inside a value.
    fn fits(&self, row: &CsvRecord) -> bool {
        let (width, wanted) = (row.fields.len(), self.names.fields.len());
        if width <= wanted {
            return !(width..wanted).any(|at| self.is_measure(at));
        }
        width == self.header.usual_width && row.filled().all(|(at, _)| at < wanted)
    }

    fn wrong_width(&self, row: &CsvRecord) -> String {
        let (width, wanted) = (row.fields.len(), self.names.fields.len());
        let help = match width > wanted {
            true => "put quotes around a value that holds the separator",
            false => "leave an empty field for each missing value",
        };
        let (line, header) = (row.line, self.names.line);
        format!(
            "line {line} has {}, but the header on line {header} has {wanted}; {help}",
            count(width, "field")
        )
    }

    fn skip(&mut self, line: usize, reason: &'static str) {
        match self.skipped.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, lines)) => lines.push(line),
            None => self.skipped.push((reason, vec![line])),
        }
    }

    fn drop_summaries(&mut self) -> Vec<String> {
        let (dropped, doubted) = summaries::sort(&self.summaries, &self.columns);
        let doubt = |summary: &SummaryRow| {
            let (line, word) = (self.lines[summary.row], quote(summary.word(&self.columns)));
            format!("line {line} says {word}, but is read as a run; delete it if it is not one")
        };
        let notices = doubted.into_iter().map(doubt).collect();
        if dropped.is_empty() {
            return notices;
        }
        dropped.iter().for_each(|&row| self.skip(self.lines[row], "holding totals"));
        let kept = || (0..self.lines.len()).filter(|row| dropped.binary_search(row).is_err());
        for column in &mut self.columns {
            *column = kept().map(|row| column.get(row)).collect();
        }
        self.lines = kept().map(|row| self.lines[row]).collect();
        notices
    }

    fn into_table(mut self) -> RawTable {
        let doubts = self.drop_summaries();
        let skips = self.skipped.iter().filter_map(|(reason, lines)| skipped(lines, reason));
        let mut notices: Vec<String> = skips.chain(doubts).collect();
        let mut fields = Vec::new();
        for (at, texts) in self.columns.into_iter().enumerate() {
            match bare(self.names.get(at)) {
                "" if texts.iter().all(str::is_empty) => {}
                "" => notices.push(format!("skipped column {}, which has no name", at + 1)),
                name if self.percent_columns.contains(&at) && !is_percent_name(name) => {
                    let name = format!("{name} (%)");
                    fields.push(RawColumn { name, cells: RawValues::Text(texts) });
                }
                name => {
                    fields.push(RawColumn { name: name.to_owned(), cells: RawValues::Text(texts) })
                }
            }
        }
        let has_semicolons = self.header.separator == b';';
        let (rows, lines) = (self.lines.len(), self.lines);
        RawTable { fields, rows, lines, has_semicolons, notices, ..RawTable::default() }
    }
}

/// NumPy writes the header as a comment.
fn bare(name: &str) -> &str {
    trim(name.strip_prefix("# ").unwrap_or(name))
}
