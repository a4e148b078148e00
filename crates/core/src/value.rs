//! The value of a knob or a metric.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

/// A number, a boolean, a label or a list of values. In a list, NaN is a missing item.
#[derive(Clone, Debug)]
pub enum Value {
    Number(f64),
    Bool(bool),
    Text(Arc<str>),
    List(Arc<[Value]>),
}

impl Value {
    /// The value in arithmetic: booleans count as 0 and 1, and text and lists have none.
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Bool(flag) => Some(f64::from(*flag)),
            Self::Text(_) | Self::List(_) => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        match self {
            Self::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Number(number) if number.is_nan())
    }
}

/// NaN equals NaN, so that two lists with the same item missing are equal.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a == b || (a.is_nan() && b.is_nan()),
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            _ => false,
        }
    }
}

/// Numbers print in the shortest form that reads back exactly: `120`, `0.3`. A list's items are
/// joined by commas, and only a list inside a list has brackets.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Adding zero turns -0 into 0.
            Self::Number(number) => (number + 0.0).fmt(f),
            Self::Bool(flag) => flag.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::List(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                let comma = if index == 0 { "" } else { "," };
                match item {
                    Self::List(_) => write!(f, "{comma}[{item}]"),
                    _ if item.is_missing() => write!(f, "{comma}null"),
                    _ => write!(f, "{comma}{item}"),
                }
            }),
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

/// Equal short labels that one thread makes share one allocation, since a sweep repeats a few
/// labels millions of times.
impl From<&str> for Value {
    fn from(text: &str) -> Self {
        const MOST_LABELS: usize = 4096;
        const MOST_BYTES: usize = 64;
        thread_local! {
            static RECENT: RefCell<HashSet<Arc<str>>> = RefCell::default();
        }
        if text.len() > MOST_BYTES {
            return Self::Text(text.into());
        }
        Self::Text(RECENT.with_borrow_mut(|recent| {
            recent.get(text).cloned().unwrap_or_else(|| {
                if recent.len() == MOST_LABELS {
                    recent.clear();
                }
                let label = Arc::from(text);
                recent.insert(Arc::clone(&label));
                label
            })
        }))
    }
}

impl FromIterator<Self> for Value {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(n) if n.fract() == 0.0 && n.abs() <= MAX_EXACT_INTEGER => {
                serializer.serialize_i64(*n as i64)
            }
            Self::Number(number) => serializer.serialize_f64(*number),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items.iter()),
        }
    }
}

/// 2^53: above it, an `f64` skips integers.
pub const MAX_EXACT_INTEGER: f64 = 9_007_199_254_740_992.0;
