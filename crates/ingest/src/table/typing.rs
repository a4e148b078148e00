//! Settles what a column of text holds: numbers, booleans or labels.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use sweepgate_core::{MetricKind, Value, Values};

use super::raw::{RawColumn, RawTable, RawValues};
use crate::list;
use crate::scalar::{NamedUnit, Scalar, shift};
use crate::spelling::{fold_label, quote};
use crate::texts::Texts;

/// Units that scale a number, which we would get wrong by dropping them.
const MULTIPLIERS: [&str; 8] = ["k", "K", "M", "B", "bn", "thousand", "million", "billion"];

pub struct ColumnParser<'a> {
    table: &'a RawTable,
    /// The decimal mark that the user gave.
    decimal: Option<char>,
    /// How the user can give one.
    remedy: &'a str,
    /// The mark that the file's other numbers agree on.
    evident: OnceCell<Option<char>>,
    /// Reads 45 under `Accuracy (%)` as 0.45, which is what `45%` means in a gate.
    pub reads_shares: bool,
    pub notices: Vec<String>,
}

impl<'a> ColumnParser<'a> {
    pub fn new(table: &'a RawTable, decimal: Option<char>, remedy: &'a str) -> Self {
        let (evident, notices) = Default::default();
        Self { table, decimal, remedy, evident, reads_shares: false, notices }
    }

    /// Reads a column. `compared` is present if the user names it, and holds the labels that they
    /// compare it with. An error means that its numbers could be read in two ways.
    pub fn values(
        &mut self,
        field: &RawColumn,
        compared: Option<&BTreeSet<String>>,
    ) -> Result<Values, String> {
        let named = match NamedUnit::of(&field.name) {
            NamedUnit::Percent if !self.reads_shares => NamedUnit::None,
            named => named,
        };
        let values = self.parse(field, compared, named)?;
        if named != NamedUnit::Percent || values.kind() != Some(MetricKind::Number) {
            return Ok(values);
        }
        let shares = values.numbers();
        let bare = (0..shares.len())
            .find(|&row| shares[row].abs() > 0.0 && !field.text(row).contains('%'));
        match bare.filter(|_| !shares.iter().any(|share| share.abs() > 0.01)) {
            Some(row) => Err(format!(
                "in column {}, {} on {} may be a share or a percentage, since no value is over 1; \
                 write `%` after each value if they are percentages, or else take it out of the name",
                quote(&field.name),
                quote(&field.text(row)),
                self.table.place(row)
            )),
            None => Ok(values),
        }
    }

    /// Reads a column of settings. One word among its numbers, as in `0, 2, unlimited` or `none`, is
    /// a setting too, so only an empty field has no value.
    pub(crate) fn knob_values(
        &mut self,
        field: &RawColumn,
        compared: Option<&BTreeSet<String>>,
    ) -> Result<Values, String> {
        let said = self.notices.len();
        let values = self.parse(field, compared, NamedUnit::None)?;
        self.notices.truncate(said);
        let as_written = |row| Some(field.text(row)).filter(|text| !text.is_empty());
        let value = |row| values.get(row).or_else(|| Some(Value::from(&*as_written(row)?)));
        Ok(Values::Mixed((0..values.len()).map(value).collect()))
    }

    fn parse(
        &mut self,
        field: &RawColumn,
        compared: Option<&BTreeSet<String>>,
        named: NamedUnit,
    ) -> Result<Values, String> {
        let texts = match &field.cells {
            RawValues::Typed(Values::Numbers(numbers)) if named == NamedUnit::Percent => {
                return Ok(Values::Numbers(numbers.iter().map(|&n| shift(n, -2)).collect()));
            }
            RawValues::Typed(Values::Mixed(values)) if named == NamedUnit::Percent => {
                return Ok(Values::Mixed(values.iter().map(|v| v.as_ref().map(share)).collect()));
            }
            RawValues::Typed(values) => return Ok(values.clone()),
            RawValues::Text(texts) => texts,
        };
        let spellings: Vec<&str> = compared.into_iter().flatten().map(String::as_str).collect();
        if let Some(lists) = self.lists(field, texts, &spellings, named) {
            return Ok(lists);
        }
        let profile = ColumnProfile::of(texts, named);
        // A time that is mostly `never` is still a number to somebody who takes its median.
        let wants_numbers = compared.is_some() && spellings.is_empty() && profile.numbers > 0;
        // `yes`, `no` and `maybe` are labels, and so are grades from `A` to `F`.
        let is_text = profile.labels > profile.numbers + profile.bools / 8 && !wants_numbers;
        // `answer == "yes"` could never hold for a boolean.
        if is_text || spellings.iter().any(|label| Scalar::of(label).is_value()) {
            return Ok(labels(texts, &spellings));
        }
        let cell = |row: usize| format!("{} on {}", quote(texts.get(row)), self.table.place(row));
        let in_column = |why: String| format!("in column {}, {why}", quote(&field.name));
        profile.check_units(&cell).map_err(in_column)?;
        let mark = self.mark(&profile, texts, &cell).map_err(in_column)?;
        if let Some(row) = profile.first_label {
            let others = match profile.labels - 1 {
                0 => String::new(),
                more => format!(", like {more} more below it"),
            };
            let wanted = if profile.numbers > 0 { "a number" } else { "true or false" };
            let why = format!("{} is not {wanted} and counts as missing{others}", cell(row));
            self.notices.push(in_column(why));
        }
        if let Some(row) = profile.converted.filter(|_| profile.units[0].0 == "s") {
            let clock = if texts.get(row).contains(':') { "[hours:]minutes:" } else { "" };
            let why = format!("times such as {} are read as {clock}seconds", cell(row));
            self.notices.push(in_column(why));
        }
        if let ([(_, row)], Some(_)) = (&profile.units[..], profile.bare) {
            let why = format!("{} has a unit that others lack, and is not converted", cell(*row));
            self.notices.push(in_column(why));
        }
        let is_bool = profile.bools > 0 && !profile.has_non_binary;
        let kind = if is_bool { MetricKind::Bool } else { MetricKind::Number };
        let mut values = Values::missing(kind, 0);
        for text in texts.iter() {
            values.push(match Scalar::of(text).under(named) {
                Scalar::Missing | Scalar::Placeholder => None,
                Scalar::Bool(flag) => Some(flag.into()),
                Scalar::Number(number) if is_bool => Some((number.with(mark) == Some(1.0)).into()),
                Scalar::Number(number) => number.with(mark).map(Value::from),
                Scalar::Label => Some(text.into()),
            });
        }
        Ok(values)
    }

    /// `None` unless JSON arrays are as many as the other labels, and the spec does not compare the
    /// column with the text of one.
    fn lists(
        &mut self,
        field: &RawColumn,
        texts: &Texts,
        spellings: &[&str],
        named: NamedUnit,
    ) -> Option<Values> {
        let is_bracketed = |text: &str| text.starts_with('[');
        if !texts.iter().any(is_bracketed) || spellings.iter().copied().any(is_bracketed) {
            return None;
        }
        let item = |text: &str, quoted| match list::item(text, quoted, named)? {
            Value::Text(label) => Some(respelt(&label, spellings).unwrap_or(&label).into()),
            value => Some(value),
        };
        let (mut lists, mut labels) = (0, Vec::new());
        let value = |(row, text): (usize, &str)| match (list::parse(text), Scalar::of(text)) {
            (Some(json), _) => {
                lists += 1;
                Some(list::map(&json, &item))
            }
            (None, Scalar::Missing | Scalar::Placeholder) => None,
            (None, scalar) => {
                labels.extend((scalar == Scalar::Label).then_some(row));
                item(text, false)
            }
        };
        let values = Values::Mixed(texts.iter().enumerate().map(value).collect());
        if lists < labels.len().max(1) {
            return None;
        }
        self.notices.extend(labels.first().map(|&row| {
            let (name, text) = (quote(&field.name), quote(texts.get(row)));
            format!("in column {name}, {text} on {} is not a JSON array", self.table.place(row))
        }));
        Some(values)
    }

    fn mark(
        &self,
        profile: &ColumnProfile,
        texts: &Texts,
        cell: &dyn Fn(usize) -> String,
    ) -> Result<char, String> {
        let against =
            if self.decimal == Some('.') { profile.needs_comma } else { profile.needs_point };
        if let (Some(_), Some(row), Some(_)) = (self.decimal, against, profile.in_doubt) {
            return Err(format!("{} has the other decimal mark than the one given", cell(row)));
        }
        let row = match (profile.needs_point, profile.needs_comma, profile.in_doubt) {
            (Some(point), Some(comma), _) => {
                let (point, comma) = (cell(point), cell(comma));
                return Err(format!("{point} has a decimal point but {comma} a comma; use one"));
            }
            (None, Some(_), _) => return Ok(','),
            (Some(_), None, _) | (None, None, None) => return Ok('.'),
            (None, None, Some(row)) => row,
        };
        let usual = !self.table.has_semicolons && !texts.iter().any(|text| text.contains(','));
        let mark = self.decimal.or_else(|| *self.evident.get_or_init(|| evident_mark(self.table)));
        mark.or(usual.then_some('.')).ok_or_else(|| {
            format!(
                "{} may have a decimal mark or a thousands separator; {}",
                cell(row),
                self.remedy
            )
        })
    }
}

fn share(percentage: &Value) -> Value {
    match percentage {
        Value::Number(number) => shift(*number, -2).into(),
        Value::List(items) => items.iter().map(share).collect(),
        other => other.clone(),
    }
}

/// Every cell as a label.
pub(crate) fn labels(texts: &Texts, spellings: &[&str]) -> Values {
    shared(texts, |text| match respelt(text, spellings) {
        None if Scalar::of(text) == Scalar::Missing => None,
        label => Some(label.unwrap_or(text).into()),
    })
}

/// The one of `spellings` that `text` is, or differs from only by accident.
fn respelt<'a>(text: &str, spellings: &[&'a str]) -> Option<&'a str> {
    let mut spellings = spellings.iter().copied();
    (spellings.clone().find(|label| *label == text))
        .or_else(|| spellings.find(|label| fold_label(label) == fold_label(text)))
}

/// `read` of each cell, asked once for each text so that equal labels share their memory.
pub(crate) fn shared(texts: &Texts, read: impl Fn(&str) -> Option<Value>) -> Values {
    let mut known = HashMap::new();
    let value = |text| known.entry(text).or_insert_with(|| read(text)).clone();
    Values::Mixed(texts.iter().map(value).collect())
}

fn evident_mark(table: &RawTable) -> Option<char> {
    let (mut point, mut comma) = (false, false);
    for field in &table.fields {
        let RawValues::Text(texts) = &field.cells else { continue };
        let profile = ColumnProfile::of(texts, NamedUnit::None);
        point |= profile.numbers > profile.labels && profile.needs_point.is_some();
        comma |= profile.numbers > profile.labels && profile.needs_comma.is_some();
    }
    (point != comma).then_some(if point { '.' } else { ',' })
}

/// What a column's cells are. Each `Option` is the first row of its kind.
#[derive(Default)]
struct ColumnProfile {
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
    /// A percentage, or a time that is not written in seconds.
    converted: Option<usize>,
}

impl ColumnProfile {
    fn of(texts: &Texts, named: NamedUnit) -> Self {
        let mut profile = Self::default();
        for (row, text) in texts.iter().enumerate() {
            let note =
                |first: &mut Option<usize>, holds: bool| *first = first.or(holds.then_some(row));
            match Scalar::of(text).under(named) {
                Scalar::Missing | Scalar::Placeholder => {}
                Scalar::Bool(_) => profile.bools += 1,
                Scalar::Label => {
                    profile.labels += 1;
                    note(&mut profile.first_label, true);
                }
                Scalar::Number(number) => {
                    let value = number.with_point.or(number.with_comma);
                    profile.numbers += 1;
                    profile.has_non_binary |= value != Some(0.0) && value != Some(1.0);
                    note(&mut profile.needs_point, number.with_comma.is_none());
                    note(&mut profile.needs_comma, number.with_point.is_none());
                    note(&mut profile.in_doubt, number.with_point != number.with_comma);
                    note(&mut profile.bare, number.unit.is_empty() && value != Some(0.0));
                    note(&mut profile.converted, number.is_converted);
                    // `1 wave` and `2 waves`.
                    let singular = |unit: &str| {
                        unit.strip_suffix('s').filter(|u| u.len() > 1).unwrap_or(unit).to_owned()
                    };
                    let is_known = |(unit, _): &(String, usize)| {
                        *unit == number.unit || singular(unit) == singular(&number.unit)
                    };
                    if !number.unit.is_empty()
                        && profile.units.len() < 2
                        && !profile.units.iter().any(is_known)
                    {
                        profile.units.push((number.unit, row));
                    }
                }
            }
        }
        profile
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
            (_, Some(bare)) => self.converted.map_or(Ok(()), |row| differ(row, bare)),
            _ => Ok(()),
        }
    }
}
