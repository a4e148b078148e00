//! Several rows of one seed to one value a field.

use sweepgate_core::Value;
use sweepgate_spec::command::PerSeed;

/// One field's values so far.
#[derive(Default)]
pub struct Combined {
    last: Option<Value>,
    sum: f64,
    numbers: u64,
    /// For lists, the values at each position.
    items: Vec<Self>,
}

impl Combined {
    pub fn add(&mut self, value: Option<Value>) {
        let value = value.filter(|value| !value.is_missing());
        if let Some(number) = value.as_ref().and_then(Value::as_number) {
            (self.sum, self.numbers) = (self.sum + number, self.numbers + 1);
        }
        if let Some(items) = value.as_ref().and_then(Value::as_list) {
            self.items.resize_with(self.items.len().max(items.len()), Self::default);
            self.items.iter_mut().zip(items).for_each(|(own, item)| own.add(Some(item.clone())));
        }
        self.last = value;
    }

    /// Lists are combined item by item. Labels have no mean or sum, so a label or a list of them
    /// keeps its last value.
    pub fn value(&self, per_seed: Option<PerSeed>) -> Option<Value> {
        match per_seed {
            Some(PerSeed::Mean | PerSeed::Sum) if self.items.iter().any(Self::has_numbers) => {
                let item = |item: &Self| item.value(per_seed).unwrap_or(f64::NAN.into());
                Some(self.items.iter().map(item).collect())
            }
            Some(PerSeed::Mean) if self.numbers > 0 => {
                Some((self.sum / self.numbers as f64).into())
            }
            Some(PerSeed::Sum) if self.numbers > 0 => Some(self.sum.into()),
            _ => self.last.clone(),
        }
    }

    fn has_numbers(&self) -> bool {
        self.numbers > 0 || self.items.iter().any(Self::has_numbers)
    }
}
