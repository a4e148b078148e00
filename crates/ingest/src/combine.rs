//! Several rows of one seed to one value a field.

use sweepgate_core::Value;
use sweepgate_spec::command::PerSeed;

/// One field's values so far.
#[derive(Default)]
pub struct Combined {
    last: Option<Value>,
    sum: f64,
    numbers: u64,
}

impl Combined {
    pub fn add(&mut self, value: Option<Value>) {
        if let Some(number) = value.as_ref().and_then(Value::as_number) {
            (self.sum, self.numbers) = (self.sum + number, self.numbers + 1);
        }
        self.last = value;
    }

    /// A label has no mean or sum, so it keeps its last value.
    pub fn value(&self, per_seed: Option<PerSeed>) -> Option<Value> {
        match per_seed {
            Some(PerSeed::Mean) if self.numbers > 0 => {
                Some((self.sum / self.numbers as f64).into())
            }
            Some(PerSeed::Sum) if self.numbers > 0 => Some(self.sum.into()),
            _ => self.last.clone(),
        }
    }
}
