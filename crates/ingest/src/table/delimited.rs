//! CSV and TSV: the rows of a table, without what people put around them.

use sweepgate_core::text::count;

use super::header::HeaderLayout;
use super::raw::{RawColumn, RawTable, RawValues, check_size, repeated};
use super::summaries::{self, SummaryRow};
use crate::records::{CsvRecord, CsvRecords};
use crate::scalar::Scalar;
use crate::spelling::{quote, trim};
use crate::texts::Texts;

pub(crate) fn read(text: &str) -> Result<RawTable, String> {
    let (text, line, declared) = match declared_separator(text) {
        Some((separator, rest)) => (rest, 2, Some(separator)),
        None => (text, 1, None),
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
        let (lines, summaries, prose, skipped) = Default::default();
        Ok(Self { names, header, columns, lines, summaries, prose, skipped })
    }

    fn add(&mut self, row: &CsvRecord) -> Result<(), String> {
        if let Some(reason) = self.reason_to_skip(row) {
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
        row.fields.len() == 1 && !self.fits(row) && row.get(0).contains(' ')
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
        let skipped = |(reason, lines): &(&str, Vec<usize>)| match lines[..] {
            [line] => format!("skipped line {line}, {reason}"),
            _ => format!(
                "skipped {} from line {} on, {reason}",
                count(lines.len(), "line"),
                lines[0]
            ),
        };
        let mut notices: Vec<String> = self.skipped.iter().map(skipped).chain(doubts).collect();
        let mut fields = Vec::new();
        for (at, texts) in self.columns.into_iter().enumerate() {
            match bare(self.names.get(at)) {
                "" if texts.iter().all(str::is_empty) => {}
                "" => notices.push(format!("skipped column {}, which has no name", at + 1)),
                name => {
                    fields.push(RawColumn { name: name.to_owned(), cells: RawValues::Text(texts) })
                }
            }
        }
        let has_semicolons = self.header.separator == b';';
        let (rows, lines) = (self.lines.len(), self.lines);
        RawTable { fields, rows, lines, has_semicolons, notices, notes: None }
    }
}

/// NumPy writes the header as a comment.
fn bare(name: &str) -> &str {
    trim(name.strip_prefix("# ").unwrap_or(name))
}
