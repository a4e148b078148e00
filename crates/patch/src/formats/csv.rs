//! CSV and TSV. A value is named by its row's first field, and then by its column.

use std::cmp::Reverse;
use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::label::Quoting;
use crate::number::NumberStyle;
use crate::outline::{Literal, NameRole, Outline};

/// How many rows decide the separator and the header.
const SAMPLED_ROWS: usize = 50;

/// The spans of a row's fields, with their quotes and without the spaces around them.
type FieldSpans = Vec<Range<usize>>;

pub(super) fn read(text: &str) -> Outline {
    let sample = |separator| rows(text, separator, SAMPLED_ROWS);
    let fit = |&separator: &u8| {
        let rows = sample(separator);
        let (count, width) = usual_width(&rows);
        let is_cut = |span: &Range<usize>| text[span.clone()].matches('"').count() % 2 == 1;
        let fits = count > 0 && !rows.iter().flatten().any(is_cut);
        (fits, count, Reverse(rows.iter().position(|row| row.len() == width)))
    };
    // The last of the best wins, since decimal commas can make a comma fit as well as another.
    let separator = b",|;\t".iter().copied().max_by_key(fit).unwrap_or(b',');
    let width = usual_width(&sample(separator)).1;
    let rows = rows(text, separator, usize::MAX);
    let unquoted = |span: &Range<usize>| text[inside_quotes(text, span)].replace("\"\"", "\"");
    let is_header = |row: &FieldSpans| {
        let filled = row.iter().filter(|span| !unquoted(span).is_empty()).count();
        row.len() >= width && (filled > 1 || (filled == 1 && row[0].is_empty()))
    };
    let mut outline = Outline::default();
    let Some(header) = rows.iter().position(is_header) else { return outline };
    let columns: Vec<_> = rows[header].iter().map(unquoted).collect();
    // A list of names and numbers has no header.
    let is_list = matches!(&columns[..], [_, second] if Literal::number(second).is_some());
    let body = &rows[header + usize::from(!is_list)..];
    let has_decimal_comma = separator != b','
        && body.iter().flatten().any(|span| is_decimal_comma(&unquoted(span), separator));
    let value = |span: &Range<usize>| {
        let (inner, label) = (inside_quotes(text, span), unquoted(span));
        let quoting = Quoting::Csv { separator: separator.into(), is_quoted: inner != *span };
        let is_comma_number = has_decimal_comma && !label.contains('.');
        let number = if is_comma_number { label.replace(',', ".") } else { label.clone() };
        match Literal::unquoted(&number, quoting) {
            // Among decimal commas, `1.200` is more likely a thousand and two hundred.
            Literal::Number(..) if has_decimal_comma && !is_comma_number => {
                (span.clone(), Literal::Expression)
            }
            Literal::Number(number, mut style) => {
                style.has_decimal_comma = is_comma_number;
                (inner, Literal::Number(number, style))
            }
            Literal::Label(..) if label.starts_with('=') => (span.clone(), Literal::Expression),
            Literal::Label(..) => (span.clone(), Literal::Label(label, quoting)),
            other => (inner, other),
        }
    };
    let first_column = columns.iter().position(|name| !name.is_empty()).unwrap_or(0);
    let is_blank =
        |column: &usize| body.iter().flat_map(|row| row.get(*column)).all(Range::is_empty);
    let key_column = (0..first_column).find(|column| !is_blank(column)).unwrap_or(first_column);
    for row in body.iter().filter(|row| row.len() > key_column + 1) {
        let key = &row[key_column];
        let id = outline.add(None, unquoted(key), NameRole::Key, key.start);
        for (column, span) in columns.iter().zip(row).skip(key_column + 1) {
            let field =
                if is_list { id } else { outline.add(Some(id), column, NameRole::Key, span.start) };
            let (span, literal) = value(span);
            outline.set(field, span, literal);
        }
    }
    outline
}

/// Between tabs, `1,200` may as well be a thousand and two hundred.
fn is_decimal_comma(field: &str, separator: u8) -> bool {
    let Some((_, decimals)) = field.split_once(',') else { return false };
    NumberStyle::read(&field.replace(',', ".")).is_some()
        && (separator == b';' || decimals.len() != 3)
}

/// How many rows have the most common number of fields above one, and that number.
fn usual_width(rows: &[FieldSpans]) -> (usize, usize) {
    let with_count = |row: &FieldSpans| {
        (rows.iter().filter(|other| other.len() == row.len()).count(), row.len())
    };
    rows.iter().filter(|row| row.len() > 1).map(with_count).max().unwrap_or_default()
}

fn inside_quotes(text: &str, span: &Range<usize>) -> Range<usize> {
    match text[span.clone()].as_bytes() {
        [b'"', .., b'"'] => span.start + 1..span.end - 1,
        _ => span.clone(),
    }
}

fn rows(text: &str, separator: u8, most: usize) -> Vec<FieldSpans> {
    let mut reader = ReaderBuilder::new().delimiter(separator).build();
    let (mut rows, mut row) = (Vec::new(), Vec::new());
    let (mut start, mut end, mut discarded) = (0, 0, [0; 1024]);
    while rows.len() < most {
        let (result, length, _) = reader.read_field(&text.as_bytes()[end..], &mut discarded);
        end += length;
        match result {
            ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
            ReadFieldResult::End => break,
            ReadFieldResult::Field { record_end } => {
                let field = text[start..end - usize::from(!record_end)].trim_end();
                let trimmed = field.trim_start();
                row.push(start + field.len() - trimmed.len()..start + field.len());
                rows.extend(record_end.then(|| std::mem::take(&mut row)));
                start = end;
            }
        }
    }
    rows
}
