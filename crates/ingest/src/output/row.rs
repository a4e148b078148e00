//! The fields that a format finds on a line, and their values.

use sweepgate_core::Value;
use sweepgate_core::text::boolean;

use crate::json::Json;
use crate::list;
use crate::scalar::{NamedUnit, Number, Scalar, unwrapped};
use crate::spelling::trim;

/// One result, before it is matched with a seed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// The seed field as it was printed, since a number would round a large one.
    pub seed: Option<String>,
    /// The other fields, in their order. `None` is a missing value.
    pub fields: Vec<(String, Option<Value>)>,
}

pub(super) struct RawField {
    pub name: String,
    pub text: String,
    pub scalar: Scalar,
    /// Quoted text is never a missing value.
    quoted: bool,
    /// Set for a JSON array, which has no `text`.
    list: Option<Value>,
    /// The character between this field and the next, in CSV.
    pub separator: Option<u8>,
}

/// The lines of one format.
pub(super) trait LineFormat {
    fn line(&mut self, line: &str, found: &mut dyn FnMut(Vec<RawField>));

    /// A line without the prefix. It can continue a result, but not start one.
    fn other_line(&mut self, _line: &str, _found: &mut dyn FnMut(Vec<RawField>)) {}

    /// Why output that came close gave no row.
    fn near_miss(&self) -> Option<String> {
        None
    }
}

impl Row {
    /// A table's column settles what `1,234` means. Here only the rest of the row can.
    pub(super) fn new(fields: Vec<RawField>, seed_field: &str) -> Self {
        let separator = fields.first().and_then(|field| field.separator);
        let allows_comma = matches!(separator, Some(b';' | b'\t'));
        let numbers = || fields.iter().filter_map(RawField::number);
        let has_point = numbers().any(|number| number.with_comma.is_none());
        let has_comma = allows_comma && numbers().any(|number| number.with_point.is_none());
        let read = |number: &Number, text: &str| match (number.with_point, number.with_comma) {
            (point, comma) if point == comma || comma.is_none() || has_point => point,
            (point, _) if !text.contains(',') && !has_comma => point,
            (_, comma) => comma.filter(|_| has_comma || separator == Some(b';')),
        };
        let mut row = Self::default();
        for mut field in fields {
            field.scalar = field.scalar.under(NamedUnit::of(&field.name));
            let text = field.text.as_str();
            if field.name.eq_ignore_ascii_case(seed_field) {
                row.seed = Some(unwrapped(text).unwrap_or(text).to_owned());
                continue;
            }
            let value = match (field.number(), &field.scalar) {
                _ if field.list.is_some() => field.list,
                (Some(number), _) => {
                    Some(read(number, text).map_or_else(|| text.into(), Value::from))
                }
                // A lone `F` may be a grade.
                (_, Scalar::Bool(flag)) if text.len() > 1 || boolean(text).is_some() => {
                    Some((*flag).into())
                }
                _ if field.scalar.is_missing(text, field.quoted) => None,
                _ => Some(text.into()),
            };
            row.fields.push((field.name, value));
        }
        row
    }
}

impl RawField {
    pub fn new(name: &str, text: &str, quoted: bool) -> Self {
        let (name, text) = (name.to_owned(), text.trim());
        let scalar = Scalar::of(text);
        Self { name, text: text.to_owned(), scalar, quoted, list: None, separator: None }
    }

    /// A scalar or a list.
    pub fn of_json(name: &str, json: &Json) -> Self {
        if let Json::Scalar { text, quoted } = json {
            return Self::new(name, trim(text), *quoted);
        }
        let named = NamedUnit::of(name);
        let list = list::map(json, &|text, quoted| list::item(text, quoted, named));
        Self { list: Some(list), ..Self::new(name, "", false) }
    }

    /// This field, or the list that its text holds.
    pub fn or_list(self) -> Self {
        match list::parse(&self.text) {
            Some(json) => Self { separator: self.separator, ..Self::of_json(&self.name, &json) },
            None => self,
        }
    }

    pub fn number(&self) -> Option<&Number> {
        match &self.scalar {
            Scalar::Number(number) if number.stands_alone() => Some(number),
            _ => None,
        }
    }
}
