//! A JSON array without objects, as one value.

use sweepgate_core::Value;

use crate::json::{Json, JsonParser};
use crate::scalar::{NamedUnit, Scalar};
use crate::spelling::trim;

/// The list that `text` starts with, and what follows it.
pub(crate) fn at_start(text: &str) -> Option<(Json, &str)> {
    text.starts_with('[').then_some(())?;
    JsonParser::new(false).feed(text, 0).ok()?.filter(|(json, _)| json.is_list())
}

/// The list that a field of text holds.
pub(crate) fn parse(text: &str) -> Option<Json> {
    text.ends_with(']').then_some(())?;
    at_start(text).and_then(|(json, rest)| rest.is_empty().then_some(json))
}

/// A list whose items are read by `item`, from their text and whether it was quoted.
pub(crate) fn map(json: &Json, item: &impl Fn(&str, bool) -> Option<Value>) -> Value {
    match json {
        Json::Array(items) => items.iter().map(|json| map(json, item)).collect(),
        Json::Scalar { text, quoted } => item(text, *quoted).unwrap_or(f64::NAN.into()),
        Json::Object { .. } => f64::NAN.into(),
    }
}

/// An item, under the unit in its list's name. A comma in a list is no decimal mark, and a lone
/// letter is a label.
pub(crate) fn item(text: &str, quoted: bool, named: NamedUnit) -> Option<Value> {
    let text = trim(text);
    let scalar = Scalar::of(text).under(named);
    match scalar {
        Scalar::Number(number) if number.stands_alone() && !text.contains(',') => {
            Some(number.with_point.map_or_else(|| text.into(), Value::from))
        }
        Scalar::Bool(flag) if text.len() > 1 => Some(flag.into()),
        _ if scalar.is_missing(text, quoted) => None,
        _ => Some(text.into()),
    }
}

/// JSON that [`parse`] reads back.
pub(crate) fn to_text(json: &Json) -> String {
    match json {
        Json::Array(items) => {
            format!("[{}]", items.iter().map(to_text).collect::<Vec<_>>().join(","))
        }
        Json::Scalar { text, quoted: false } if Scalar::of(text).is_missing(text, false) => {
            "null".to_owned()
        }
        Json::Scalar { text, .. } if text.parse::<f64>().is_ok() => text.clone(),
        Json::Scalar { text, .. } => serde_json::Value::from(text.as_str()).to_string(),
        Json::Object { .. } => "null".to_owned(),
    }
}
