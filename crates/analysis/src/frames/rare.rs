//! A row's [rare](sweepgate_spec::Observed::is_rare) metrics as one JSON object, and back.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json};
use sweepgate_core::{RunTable, Value};
use sweepgate_gates::Runs;
use sweepgate_spec::{Observed, Plan, RunSource};

/// JSON has no infinity. No reader of ours makes a label of these words.
const INFINITIES: [(&str, f64); 2] = [("Infinity", f64::INFINITY), ("-Infinity", -f64::INFINITY)];

/// The rare metrics that the plan leaves out.
pub(crate) fn names(plan: &Plan, runs: &Runs) -> BTreeSet<String> {
    let planned: BTreeSet<&String> = plan.metrics.iter().map(|metric| &metric.name).collect();
    let mut columns = runs.iter().flat_map(|table| table.columns());
    if matches!(plan.player, RunSource::Model(_)) || columns.all(|it| planned.contains(&it.name)) {
        return BTreeSet::new();
    }
    let observed = Observed::in_tables(runs.iter().map(|table| &**table)).into_iter();
    observed.filter(|it| it.is_rare && !planned.contains(&it.name)).map(|it| it.name).collect()
}

/// For each row of `table`; `None` for one that has no rare metric.
pub(super) fn packed(names: &BTreeSet<String>, table: &RunTable) -> Vec<Option<Value>> {
    let mut rows = vec![Map::new(); table.len()];
    for column in table.columns().iter().filter(|column| names.contains(&column.name)) {
        for (row, value) in column.values.present() {
            rows[row].insert(column.name.clone(), to_json(&value));
        }
    }
    let text = |row: Map<_, _>| Value::Text(Json::from(row).to_string().into());
    rows.into_iter().map(|row| Some(row).filter(|row| !row.is_empty()).map(text)).collect()
}

/// `None` if `text` is not an object.
pub(crate) fn unpacked(text: &str) -> Option<impl Iterator<Item = (String, Value)> + use<>> {
    let row: Map<String, Json> = serde_json::from_str(text).ok()?;
    Some(row.into_iter().map(|(name, json)| (name, from_json(&json))))
}

fn to_json(value: &Value) -> Json {
    let infinity = INFINITIES.iter().find(|(_, number)| value.as_number() == Some(*number));
    match (value, infinity) {
        (Value::List(items), _) => items.iter().map(to_json).collect(),
        (_, Some((word, _))) => (*word).into(),
        _ => serde_json::json!(value),
    }
}

fn from_json(json: &Json) -> Value {
    match json {
        Json::Array(items) => items.iter().map(from_json).collect(),
        Json::Bool(flag) => (*flag).into(),
        Json::String(text) => (INFINITIES.iter().find(|(word, _)| word == text))
            .map_or_else(|| text.as_str().into(), |(_, number)| (*number).into()),
        _ => json.as_f64().unwrap_or(f64::NAN).into(),
    }
}
