//! How knobs and a game's description are spelt in the store's JSON.
//!
//! These types mirror those of `core`, so that a change there cannot change the format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sweepgate_core::{
    Cap, GameInfo, KnobInfo, KnobKind, KnobValues, MetricInfo, MetricKind, Value,
};

/// The one spelling of a setting: a JSON object with sorted keys, and numbers without an exponent.
pub fn knobs_key(knobs: &KnobValues) -> String {
    fn spelt(value: &Value) -> String {
        match value {
            Value::Text(text) => serde_json::Value::from(&**text).to_string(),
            Value::List(items) => {
                format!("[{}]", items.iter().map(spelt).collect::<Vec<_>>().join(","))
            }
            _ => value.to_string(),
        }
    }
    let member = |(name, value): (&String, &Value)| {
        format!("{}:{}", spelt(&name.as_str().into()), spelt(value))
    };
    format!("{{{}}}", knobs.iter().map(member).collect::<Vec<_>>().join(","))
}

/// A type with a stored form. A field of it is marked `#[serde(with = "stored_form")]`.
pub(crate) trait HasStoredForm {
    type Stored: Serialize + for<'de> Deserialize<'de>;

    fn to_stored(&self) -> Self::Stored;
    fn from_stored(stored: Self::Stored) -> Self;
}

pub(crate) mod stored_form {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::HasStoredForm;

    pub fn serialize<T: HasStoredForm, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
        value.to_stored().serialize(to)
    }

    pub fn deserialize<'de, T: HasStoredForm, D: Deserializer<'de>>(
        from: D,
    ) -> Result<T, D::Error> {
        T::Stored::deserialize(from).map(T::from_stored)
    }
}

impl<T: HasStoredForm> HasStoredForm for Option<T> {
    type Stored = Option<T::Stored>;

    fn to_stored(&self) -> Self::Stored {
        self.as_ref().map(T::to_stored)
    }

    fn from_stored(stored: Self::Stored) -> Self {
        stored.map(T::from_stored)
    }
}

impl<T: HasStoredForm> HasStoredForm for Vec<T> {
    type Stored = Vec<T::Stored>;

    fn to_stored(&self) -> Self::Stored {
        self.iter().map(T::to_stored).collect()
    }

    fn from_stored(stored: Self::Stored) -> Self {
        stored.into_iter().map(T::from_stored).collect()
    }
}

impl HasStoredForm for KnobValues {
    type Stored = BTreeMap<String, StoredValue>;

    fn to_stored(&self) -> Self::Stored {
        self.iter().map(|(name, value)| (name.clone(), value.to_stored())).collect()
    }

    fn from_stored(stored: Self::Stored) -> Self {
        stored.into_iter().map(|(name, value)| (name, Value::from_stored(value))).collect()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum StoredValue {
    Number(f64),
    Bool(bool),
    Text(String),
    List(Vec<StoredValue>),
    /// JSON has no infinity.
    NotFinite {
        number: String,
    },
}

impl HasStoredForm for Value {
    type Stored = StoredValue;

    fn to_stored(&self) -> StoredValue {
        match self {
            Self::Number(number) if number.is_finite() => StoredValue::Number(*number),
            Self::Number(number) => StoredValue::NotFinite { number: number.to_string() },
            Self::Bool(flag) => StoredValue::Bool(*flag),
            Self::Text(text) => StoredValue::Text(text.to_string()),
            Self::List(items) => StoredValue::List(items.iter().map(Self::to_stored).collect()),
        }
    }

    fn from_stored(stored: StoredValue) -> Self {
        match stored {
            StoredValue::Number(number) => number.into(),
            StoredValue::NotFinite { number } => number.parse().unwrap_or(f64::NAN).into(),
            StoredValue::Bool(flag) => flag.into(),
            StoredValue::Text(text) => text.as_str().into(),
            StoredValue::List(items) => {
                Self::List(items.into_iter().map(Self::from_stored).collect())
            }
        }
    }
}

/// A number, or the name of a knob.
impl HasStoredForm for Cap {
    type Stored = StoredValue;

    fn to_stored(&self) -> StoredValue {
        match self {
            Self::Fixed(cap) => Value::Number(*cap).to_stored(),
            Self::Knob(name) => StoredValue::Text(name.clone()),
        }
    }

    fn from_stored(stored: StoredValue) -> Self {
        match Value::from_stored(stored) {
            Value::Number(cap) => Self::Fixed(cap),
            name => Self::Knob(name.to_string()),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredGame {
    name: String,
    help: String,
    knobs: Vec<StoredKnob>,
    metrics: Vec<StoredMetric>,
}

impl HasStoredForm for GameInfo {
    type Stored = StoredGame;

    fn to_stored(&self) -> StoredGame {
        let Self { name, help, knobs, metrics } = self.clone();
        StoredGame { name, help, knobs: knobs.to_stored(), metrics: metrics.to_stored() }
    }

    fn from_stored(StoredGame { name, help, knobs, metrics }: StoredGame) -> Self {
        Self { name, help, knobs: Vec::from_stored(knobs), metrics: Vec::from_stored(metrics) }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredKnob {
    name: String,
    kind: StoredKnobKind,
    #[serde(with = "stored_form")]
    default: Option<Value>,
    min: Option<f64>,
    max: Option<f64>,
    unit: String,
    help: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredKnobKind {
    Number,
    Integer,
    Boolean,
    Choice(Vec<String>),
    Text,
    Any,
}

impl HasStoredForm for KnobInfo {
    type Stored = StoredKnob;

    fn to_stored(&self) -> StoredKnob {
        let Self { name, kind, default, min, max, unit, help } = self.clone();
        let kind = match kind {
            KnobKind::Number => StoredKnobKind::Number,
            KnobKind::Integer => StoredKnobKind::Integer,
            KnobKind::Bool => StoredKnobKind::Boolean,
            KnobKind::Choice(choices) => StoredKnobKind::Choice(choices),
            KnobKind::Text => StoredKnobKind::Text,
            KnobKind::Any => StoredKnobKind::Any,
        };
        StoredKnob { name, kind, default, min, max, unit, help }
    }

    fn from_stored(StoredKnob { name, kind, default, min, max, unit, help }: StoredKnob) -> Self {
        let kind = match kind {
            StoredKnobKind::Number => KnobKind::Number,
            StoredKnobKind::Integer => KnobKind::Integer,
            StoredKnobKind::Boolean => KnobKind::Bool,
            StoredKnobKind::Choice(choices) => KnobKind::Choice(choices),
            StoredKnobKind::Text => KnobKind::Text,
            StoredKnobKind::Any => KnobKind::Any,
        };
        Self { name, kind, default, min, max, unit, help }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredMetric {
    name: String,
    kind: StoredMetricKind,
    unit: String,
    help: String,
    #[serde(with = "stored_form")]
    cap: Option<Cap>,
    censored_when: Option<String>,
    driven_by: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredMetricKind {
    Number,
    Boolean,
    Label,
    List,
}

impl HasStoredForm for MetricInfo {
    type Stored = StoredMetric;

    fn to_stored(&self) -> StoredMetric {
        let Self { name, kind, unit, help, cap, censored_when, driven_by } = self.clone();
        let kind = match kind {
            MetricKind::Number => StoredMetricKind::Number,
            MetricKind::Bool => StoredMetricKind::Boolean,
            MetricKind::Label => StoredMetricKind::Label,
            MetricKind::List => StoredMetricKind::List,
        };
        StoredMetric { name, kind, unit, help, cap, censored_when, driven_by }
    }

    fn from_stored(stored: StoredMetric) -> Self {
        let StoredMetric { name, kind, unit, help, cap, censored_when, driven_by } = stored;
        let kind = match kind {
            StoredMetricKind::Number => MetricKind::Number,
            StoredMetricKind::Boolean => MetricKind::Bool,
            StoredMetricKind::Label => MetricKind::Label,
            StoredMetricKind::List => MetricKind::List,
        };
        Self { name, kind, unit, help, cap, censored_when, driven_by }
    }
}
