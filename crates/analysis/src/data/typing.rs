//! Settles what a column of text holds: numbers, booleans or labels.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use sweepgate_core::{MetricKind, Value, Values};

use super::number::{CLOCK, Token};
use super::sheet::{Cells, Field, Sheet, Texts, quote};
use super::spelling::fold_label;

/// Units that scale a number, which we would get wrong by dropping them.
const MULTIPLIERS: [&str; 8] = ["k", "K", "M", "B", "bn", "thousand", "million", "billion"];

pub(crate) struct Typist<'a> {
    sheet: &'a Sheet,
    /// The decimal mark that the user gave.
    decimal: Option<char>,
    /// How the user can give one.
    remedy: &'a str,
    /// The mark that the file's other numbers agree on.
    evident: OnceCell<Option<char>>,
    pub notices: Vec<String>,
}

impl<'a> Typist<'a> {
    pub fn new(sheet: &'a Sheet, decimal: Option<char>, remedy: &'a str) -> Self {
        Self { sheet, decimal, remedy, evident: OnceCell::new(), notices: Vec::new() }
    }

    /// Reads a column. `compared` is present if the user names it, and holds the labels that they
    /// compare it with. An error means that its numbers could be read in two ways.
    pub fn values(
        &mut self,
        field: &Field,
        compared: Option<&BTreeSet<String>>,
    ) -> Result<Values, String> {
        let texts = match &field.cells {
            Cells::Typed(values) => return Ok(values.clone()),
            Cells::Text(texts) => texts,
        };
        let census = Census::of(texts);
        let spellings: Vec<&str> = compared.into_iter().flatten().map(String::as_str).collect();
        // A time that is mostly `never` is still a number to somebody who takes its median.
        let wants_numbers = compared.is_some() && spellings.is_empty() && census.numbers > 0;
        // `yes`, `no` and `maybe` are labels, and so are grades from `A` to `F`.
        let is_text = census.labels > census.numbers + census.bools / 8 && !wants_numbers;
        // `answer == "yes"` could never hold for a boolean.
        if is_text || spellings.iter().any(|label| Token::of(label).is_value()) {
            return Ok(labels(texts, &spellings));
        }
        let cell = |row: usize| format!("{} on {}", quote(texts.get(row)), self.sheet.place(row));
        let in_column = |why: String| format!("in column {}, {why}", quote(&field.name));
        census.check_units(&cell).map_err(in_column)?;
        let mark = self.mark(&census, texts, &cell).map_err(in_column)?;
        if let Some(row) = census.first_label {
            let others = match census.labels - 1 {
                0 => String::new(),
                more => format!(", like {more} more below it"),
            };
            let wanted = if census.numbers > 0 { "a number" } else { "true or false" };
            let why = format!("{} is not {wanted} and counts as missing{others}", cell(row));
            self.notices.push(in_column(why));
        }
        if let Some((_, row)) = census.units.iter().find(|(unit, _)| unit == CLOCK) {
            let why = format!("times such as {} are read as [hours:]{CLOCK}", cell(*row));
            self.notices.push(in_column(why));
        }
        if let ([(_, row)], Some(_)) = (&census.units[..], census.bare) {
            let why = format!("{} has a unit that others lack, and is not converted", cell(*row));
            self.notices.push(in_column(why));
        }
        let is_bool = census.bools > 0 && !census.has_non_binary;
        let kind = if is_bool { MetricKind::Bool } else { MetricKind::Number };
        let mut values = Values::missing(kind, 0);
        for text in texts.iter() {
            values.push(match Token::of(text) {
                Token::Missing | Token::Placeholder => None,
                Token::Bool(flag) => Some(flag.into()),
                Token::Number(number) if is_bool => Some((number.with(mark) == Some(1.0)).into()),
                Token::Number(number) => number.with(mark).map(Value::from),
                Token::Label => Some(text.into()),
            });
        }
        Ok(values)
    }

    fn mark(
        &self,
        census: &Census,
        texts: &Texts,
        cell: &dyn Fn(usize) -> String,
    ) -> Result<char, String> {
        let against =
            if self.decimal == Some('.') { census.needs_comma } else { census.needs_point };
        if let (Some(_), Some(row), Some(_)) = (self.decimal, against, census.in_doubt) {
            return Err(format!("{} has the other decimal mark than the one given", cell(row)));
        }
        let row = match (census.needs_point, census.needs_comma, census.in_doubt) {
            (Some(point), Some(comma), _) => {
                let (point, comma) = (cell(point), cell(comma));
                return Err(format!("{point} has a decimal point but {comma} a comma; use one"));
            }
            (None, Some(_), _) => return Ok(','),
            (Some(_), None, _) | (None, None, None) => return Ok('.'),
            (None, None, Some(row)) => row,
        };
        let usual = !self.sheet.has_semicolons && !texts.iter().any(|text| text.contains(','));
        let mark = self.decimal.or_else(|| *self.evident.get_or_init(|| evident_mark(self.sheet)));
        mark.or(usual.then_some('.')).ok_or_else(|| {
            format!(
                "{} may have a decimal mark or a thousands separator; {}",
                cell(row),
                self.remedy
            )
        })
    }
}

/// Every cell as a label. One that differs from one of `spellings` only by accident takes it.
pub(super) fn labels(texts: &Texts, spellings: &[&str]) -> Values {
    let label = |text: &str| {
        let alike = spellings.iter().copied().find(|label| fold_label(label) == fold_label(text));
        match alike {
            Some(label) if !spellings.contains(&text) => Some(label.into()),
            None if Token::of(text) == Token::Missing => None,
            _ => Some(text.into()),
        }
    };
    shared(texts, label)
}

/// `read` of each cell, asked once for each text so that equal labels share their memory.
pub(super) fn shared(texts: &Texts, read: impl Fn(&str) -> Option<Value>) -> Values {
    let mut known = HashMap::new();
    let value = |text| known.entry(text).or_insert_with(|| read(text)).clone();
    Values::Mixed(texts.iter().map(value).collect())
}

fn evident_mark(sheet: &Sheet) -> Option<char> {
    let (mut point, mut comma) = (false, false);
    for field in &sheet.fields {
        let Cells::Text(texts) = &field.cells else { continue };
        let census = Census::of(texts);
        point |= census.numbers > census.labels && census.needs_point.is_some();
        comma |= census.numbers > census.labels && census.needs_comma.is_some();
    }
    (point != comma).then_some(if point { '.' } else { ',' })
}

/// What a column's cells are. Each `Option` is the first row of its kind.
#[derive(Default)]
struct Census {
    numbers: usize,
    bools: usize,
    labels: usize,
    first_label: Option<usize>,
    has_non_binary: bool,
    needs_point: Option<usize>,
    needs_comma: Option<usize>,
    /// A number such as `1,234`, whose value depends on the decimal mark.
    in_doubt: Option<usize>,
    /// The first two units, each with its first row.
    units: Vec<(String, usize)>,
    /// A number other than 0 that has no unit.
    bare: Option<usize>,
}

impl Census {
    fn of(texts: &Texts) -> Self {
        let mut census = Self::default();
        for (row, text) in texts.iter().enumerate() {
            let note =
                |first: &mut Option<usize>, holds: bool| *first = first.or(holds.then_some(row));
            match Token::of(text) {
                Token::Missing | Token::Placeholder => {}
                Token::Bool(_) => census.bools += 1,
                Token::Label => {
                    census.labels += 1;
                    note(&mut census.first_label, true);
                }
                Token::Number(number) => {
                    let value = number.with_point.or(number.with_comma);
                    census.numbers += 1;
                    census.has_non_binary |= value != Some(0.0) && value != Some(1.0);
                    note(&mut census.needs_point, number.with_comma.is_none());
                    note(&mut census.needs_comma, number.with_point.is_none());
                    note(&mut census.in_doubt, number.with_point != number.with_comma);
                    note(&mut census.bare, number.unit.is_empty() && value != Some(0.0));
                    // `1 wave` and `2 waves`.
                    let singular = |unit: &str| {
                        unit.strip_suffix('s').filter(|u| u.len() > 1).unwrap_or(unit).to_owned()
                    };
                    let is_known = |(unit, _): &(String, usize)| {
                        *unit == number.unit || singular(unit) == singular(&number.unit)
                    };
                    if !number.unit.is_empty()
                        && census.units.len() < 2
                        && !census.units.iter().any(is_known)
                    {
                        census.units.push((number.unit, row));
                    }
                }
            }
        }
        census
    }

    fn check_units(&self, cell: &dyn Fn(usize) -> String) -> Result<(), String> {
        let differ =
            |a, b| Err(format!("{} and {} differ in unit; write them alike", cell(a), cell(b)));
        match (&self.units[..], self.bare) {
            ([(unit, row), ..], _) if MULTIPLIERS.contains(&unit.as_str()) => {
                Err(format!("{} is abbreviated; write the number in full", cell(*row)))
            }
            ([(_, first), (_, second)], _) => differ(*first, *second),
            // Beside `45%`, a bare 30 may be either 30% or 3000%.
            ([(unit, row)], Some(bare)) if unit == "%" || unit == CLOCK => differ(*row, bare),
            _ => Ok(()),
        }
    }
}
