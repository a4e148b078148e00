//! CSV and TSV: the rows of a table, without what people put around them.

use sweepgate_core::text::count;

use super::header::Header;
use super::number::Token;
use super::records::{Record, Records};
use super::sheet::{Cells, Field, Sheet, Texts, check_size, quote, repeated, trim};

/// These start a row of totals wherever it stands.
const TOTALS: [&str; 9] =
    ["total", "totals", "subtotal", "sum", "summe", "gesamt", "totale", "totaal", "合計"];
/// These do so only below the last run, since `average` may also be an arm.
const SUMMARIES: [&str; 11] = [
    "average",
    "avg",
    "mean",
    "median",
    "min",
    "max",
    "count",
    "stdev",
    "overall",
    "mittelwert",
    "moyenne",
];

pub(super) fn read(text: &str) -> Result<Sheet, String> {
    let (text, line, declared) = match declared_separator(text) {
        Some((separator, rest)) => (rest, 2, Some(separator)),
        None => (text, 1, None),
    };
    let header = Header::find(text, line, declared)?;
    let mut records = Records::new(text, line, header.separator);
    let above: Vec<Record> = records.by_ref().take(header.position).collect::<Result<_, _>>()?;
    let names = records.next().ok_or("the file is empty")??;
    let mut body = Body::below(names, header)?;
    above.iter().for_each(|row| body.skip(row.line, "above the header"));
    records.try_for_each(|record| body.add(&record?))?;
    Ok(body.into_sheet())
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

struct Body<'a> {
    names: Record<'a>,
    header: Header,
    columns: Vec<Texts>,
    lines: Vec<usize>,
    /// Rows that look like totals, with the column that says so.
    summaries: Vec<(usize, usize)>,
    /// Why a line of prose is no row. It is only a footnote if no row follows.
    prose: Option<String>,
    /// Each reason for skipping, with the lines that it applied to.
    skipped: Vec<(&'static str, Vec<usize>)>,
}

impl<'a> Body<'a> {
    fn below(names: Record<'a>, header: Header) -> Result<Self, String> {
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

    fn add(&mut self, row: &Record) -> Result<(), String> {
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
        match self.summary_column(row) {
            Some(column) => self.summaries.push((self.lines.len(), column)),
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

    fn reason_to_skip(&self, row: &Record) -> Option<&'static str> {
        let first = row.get(0);
        // `#7` may be a tester, and `#N/A` is a value.
        let is_comment = first.starts_with("# ")
            || (first.starts_with(['#', '`']) && row.fields.len() < self.header.usual_width);
        let is_unit =
            |(at, text): (usize, &str)| self.is_measure(at) && !Token::of(text).is_value();
        let has_labels = self.names.filled().any(|(at, _)| !self.is_measure(at));
        if row.filled().eq(self.names.filled()) {
            Some("repeating the header")
        } else if is_comment {
            Some("holding a comment")
        } else if self.lines.is_empty()
            && row.filled().all(is_unit)
            && (has_labels || row.filled().any(|(_, text)| Token::of(text) != Token::Missing))
        {
            Some("holding units")
        } else {
            None
        }
    }

    fn is_prose(&self, row: &Record) -> bool {
        row.fields.len() == 1 && !self.fits(row) && row.get(0).contains(' ')
    }

    /// A short row may lack only columns of text, such as remarks. A long one is fine if the rest
    /// are as long; alone, it is the mark of a separator inside a value.
    fn fits(&self, row: &Record) -> bool {
        let (width, wanted) = (row.fields.len(), self.names.fields.len());
        if width <= wanted {
            return !(width..wanted).any(|at| self.is_measure(at));
        }
        width == self.header.usual_width && row.filled().all(|(at, _)| at < wanted)
    }

    fn wrong_width(&self, row: &Record) -> String {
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

    /// The column of the row's only word, if that is one such as `Total`.
    fn summary_column(&self, row: &Record) -> Option<usize> {
        let is_word = |&(_, text): &(usize, &str)| Token::of(text) == Token::Label;
        let (column, word) = row.filled().next().filter(is_word)?;
        let is_summary = is_total(word) || SUMMARIES.iter().any(|s| is_called(word, s));
        (is_summary && row.filled().filter(is_word).count() == 1).then_some(column)
    }

    fn skip(&mut self, line: usize, reason: &'static str) {
        match self.skipped.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, lines)) => lines.push(line),
            None => self.skipped.push((reason, vec![line])),
        }
    }

    /// A word that several rows share is an arm's name, whatever it is.
    fn drop_summaries(&mut self) {
        let mut uses = std::collections::HashMap::<&str, usize>::new();
        let word =
            |&(row, column): &(usize, usize)| self.columns.get(column).map_or("", |c| c.get(row));
        self.summaries.iter().for_each(|summary| *uses.entry(word(summary)).or_default() += 1);
        let mut dropped = Vec::new();
        for (later, summary) in self.summaries.iter().rev().enumerate() {
            let is_last = summary.0 + later + 1 == self.lines.len();
            let is_shared = uses[word(summary)] > 1 && !is_called(word(summary), "subtotal");
            if !is_shared && (is_last || is_total(word(summary))) {
                dropped.push(summary.0);
            }
        }
        dropped.reverse();
        if dropped.is_empty() {
            return;
        }
        dropped.iter().for_each(|&row| self.skip(self.lines[row], "holding totals"));
        let kept = || (0..self.lines.len()).filter(|row| dropped.binary_search(row).is_err());
        for column in &mut self.columns {
            *column = kept().map(|row| column.get(row)).collect();
        }
        self.lines = kept().map(|row| self.lines[row]).collect();
    }

    fn into_sheet(mut self) -> Sheet {
        self.drop_summaries();
        let skipped = |(reason, lines): &(&str, Vec<usize>)| match lines[..] {
            [line] => format!("skipped line {line}, {reason}"),
            _ => format!(
                "skipped {} from line {} on, {reason}",
                count(lines.len(), "line"),
                lines[0]
            ),
        };
        let mut notices: Vec<String> = self.skipped.iter().map(skipped).collect();
        let mut fields = Vec::new();
        for (at, texts) in self.columns.into_iter().enumerate() {
            match bare(self.names.get(at)) {
                "" if texts.iter().all(str::is_empty) => {}
                "" => notices.push(format!("skipped column {}, which has no name", at + 1)),
                name => fields.push(Field { name: name.to_owned(), cells: Cells::Text(texts) }),
            }
        }
        let has_semicolons = self.header.separator == b';';
        let (rows, lines) = (self.lines.len(), self.lines);
        Sheet { fields, rows, lines, has_semicolons, notices, notes: None }
    }
}

/// NumPy writes the header as a comment.
fn bare(name: &str) -> &str {
    trim(name.strip_prefix("# ").unwrap_or(name))
}

/// `Total`, `Grand total` or `hard Total`.
fn is_total(text: &str) -> bool {
    let last = text.rsplit(' ').next().unwrap_or(text);
    TOTALS.iter().any(|total| is_called(last, total))
}

fn is_called(text: &str, word: &str) -> bool {
    text.trim_end_matches(':').eq_ignore_ascii_case(word)
}
