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

/// A type with a stored twin. A field of it is marked `#[serde(with = "twin")]`.
pub(crate) trait HasTwin {
    type Twin: Serialize + for<'de> Deserialize<'de>;

    fn to_twin(&self) -> Self::Twin;
    fn from_twin(twin: Self::Twin) -> Self;
}

pub(crate) mod twin {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::HasTwin;

    pub fn serialize<T: HasTwin, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
        value.to_twin().serialize(to)
    }

    pub fn deserialize<'de, T: HasTwin, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
        T::Twin::deserialize(from).map(T::from_twin)
    }
}

impl<T: HasTwin> HasTwin for Option<T> {
    type Twin = Option<T::Twin>;

    fn to_twin(&self) -> Self::Twin {
        self.as_ref().map(T::to_twin)
    }

    fn from_twin(twin: Self::Twin) -> Self {
        twin.map(T::from_twin)
    }
}

impl<T: HasTwin> HasTwin for Vec<T> {
    type Twin = Vec<T::Twin>;

    fn to_twin(&self) -> Self::Twin {
        self.iter().map(T::to_twin).collect()
    }

    fn from_twin(twin: Self::Twin) -> Self {
        twin.into_iter().map(T::from_twin).collect()
    }
}

impl HasTwin for KnobValues {
    type Twin = BTreeMap<String, StoredValue>;

    fn to_twin(&self) -> Self::Twin {
        self.iter().map(|(name, value)| (name.clone(), value.to_twin())).collect()
    }

    fn from_twin(twin: Self::Twin) -> Self {
        twin.into_iter().map(|(name, value)| (name, Value::from_twin(value))).collect()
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

impl HasTwin for Value {
    type Twin = StoredValue;

    fn to_twin(&self) -> StoredValue {
        match self {
            Self::Number(number) if number.is_finite() => StoredValue::Number(*number),
            Self::Number(number) => StoredValue::NotFinite { number: number.to_string() },
            Self::Bool(flag) => StoredValue::Bool(*flag),
            Self::Text(text) => StoredValue::Text(text.to_string()),
            Self::List(items) => StoredValue::List(items.iter().map(Self::to_twin).collect()),
        }
    }

    fn from_twin(twin: StoredValue) -> Self {
        match twin {
            StoredValue::Number(number) => number.into(),
            StoredValue::NotFinite { number } => number.parse().unwrap_or(f64::NAN).into(),
            StoredValue::Bool(flag) => flag.into(),
            StoredValue::Text(text) => text.as_str().into(),
            StoredValue::List(items) => {
                Self::List(items.into_iter().map(Self::from_twin).collect())
            }
        }
    }
}

/// A number, or the name of a knob.
impl HasTwin for Cap {
    type Twin = StoredValue;

    fn to_twin(&self) -> StoredValue {
        match self {
            Self::Fixed(cap) => Value::Number(*cap).to_twin(),
            Self::Knob(name) => StoredValue::Text(name.clone()),
        }
    }

    fn from_twin(twin: StoredValue) -> Self {
        match Value::from_twin(twin) {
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

impl HasTwin for GameInfo {
    type Twin = StoredGame;

    fn to_twin(&self) -> StoredGame {
        let Self { name, help, knobs, metrics } = self.clone();
        StoredGame { name, help, knobs: knobs.to_twin(), metrics: metrics.to_twin() }
    }

    fn from_twin(StoredGame { name, help, knobs, metrics }: StoredGame) -> Self {
        Self { name, help, knobs: Vec::from_twin(knobs), metrics: Vec::from_twin(metrics) }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredKnob {
    name: String,
    kind: StoredKnobKind,
    #[serde(with = "twin")]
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

impl HasTwin for KnobInfo {
    type Twin = StoredKnob;

    fn to_twin(&self) -> StoredKnob {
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

    fn from_twin(StoredKnob { name, kind, default, min, max, unit, help }: StoredKnob) -> Self {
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
    #[serde(with = "twin")]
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

impl HasTwin for MetricInfo {
    type Twin = StoredMetric;

    fn to_twin(&self) -> StoredMetric {
        let Self { name, kind, unit, help, cap, censored_when, driven_by } = self.clone();
        let kind = match kind {
            MetricKind::Number => StoredMetricKind::Number,
            MetricKind::Bool => StoredMetricKind::Boolean,
            MetricKind::Label => StoredMetricKind::Label,
            MetricKind::List => StoredMetricKind::List,
        };
        StoredMetric { name, kind, unit, help, cap, censored_when, driven_by }
    }

    fn from_twin(twin: StoredMetric) -> Self {
        let StoredMetric { name, kind, unit, help, cap, censored_when, driven_by } = twin;
        let kind = match kind {
            StoredMetricKind::Number => MetricKind::Number,
            StoredMetricKind::Boolean => MetricKind::Bool,
            StoredMetricKind::Label => MetricKind::Label,
            StoredMetricKind::List => MetricKind::List,
        };
        Self { name, kind, unit, help, cap, censored_when, driven_by }
    }
}
