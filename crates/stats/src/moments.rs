//! Means and standard deviations that survive huge, tiny and constant values.

/// The size, mean and standard deviation of a sample.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    pub count: f64,
    /// NaN for an empty sample.
    pub mean: f64,
    /// With `count - 1` in the divisor: NaN below two values, and exactly 0 for a constant sample.
    pub deviation: f64,
}

impl Moments {
    pub fn of(values: impl ExactSizeIterator<Item = f64> + Clone) -> Self {
        let count = values.len() as f64;
        let (low, high) = extremes(values.clone());
        if values.len() < 2 || low == high {
            let deviation = if values.len() < 2 { f64::NAN } else { 0.0 };
            return Self { count, mean: values.clone().next().unwrap_or(f64::NAN), deviation };
        }
        let mut mean = values.clone().sum::<f64>() / count;
        if !mean.is_finite() {
            mean = values.clone().map(|value| value / count).sum();
        }
        let unit = (high - mean).max(mean - low);
        let squares: f64 = values.map(|value| square((value - mean) / unit)).sum();
        Self { count, mean, deviation: unit * (squares / (count - 1.0)).sqrt() }
    }

    pub fn standard_error(self) -> f64 {
        self.deviation / self.count.sqrt()
    }
}

/// The least and the greatest value; infinities the wrong way round if there is none.
pub(crate) fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
        (low.min(value), high.max(value))
    })
}

pub(crate) fn square(value: f64) -> f64 {
    value * value
}
