//! Values as the keys of groups.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use sweepgate_core::Value;
use sweepgate_core::text::natural_order;

/// The group of the runs that have no value.
pub const NONE: &str = "none";

/// A value that can key a map.
#[derive(Clone, Debug, PartialEq)]
pub struct Hashed<V = Value>(pub V);

impl<V: PartialEq> Eq for Hashed<V> {}

impl<V: Borrow<Value>> Hash for Hashed<V> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0.borrow() {
            // Adding zero turns -0 into 0.
            Value::Number(number) => (number + 0.0).to_bits().hash(state),
            Value::Bool(flag) => flag.hash(state),
            Value::Text(text) => text.hash(state),
            Value::List(items) => items.len().hash(state),
        }
    }
}

/// A value for each of the names that a stat is grouped by.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GroupKey(pub(crate) Vec<Hashed>);

impl GroupKey {
    pub fn values(&self) -> impl Iterator<Item = &Value> + Clone {
        self.0.iter().map(|value| &value.0)
    }
}

/// Numbers, then labels in natural order, then [`NONE`].
pub fn key_order(a: &Value, b: &Value) -> Ordering {
    let rank = |value: &Value| (value.as_text() == Some(NONE), value.as_number().is_none());
    rank(a).cmp(&rank(b)).then_with(|| match (a.as_number(), b.as_number()) {
        (Some(a), Some(b)) => a.total_cmp(&b),
        _ => natural_order(&a.to_string(), &b.to_string()),
    })
}

impl Ord for GroupKey {
    fn cmp(&self, other: &Self) -> Ordering {
        let mut orders = self.values().zip(other.values()).map(|(a, b)| key_order(a, b));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for GroupKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
