//! Intervals and the estimates that carry them.

/// A closed interval. An infinite end is unbounded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// A value with its confidence interval. The value is NaN where it is undefined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub interval: Interval,
}

impl Interval {
    /// The interval that says nothing.
    pub const UNBOUNDED: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub fn ends(self) -> [f64; 2] {
        [self.low, self.high]
    }

    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    /// An undefined end, such as infinity minus infinity, becomes unbounded.
    pub(crate) fn between(low: f64, high: f64) -> Self {
        Self { low: low.max(f64::NEG_INFINITY), high: high.min(f64::INFINITY) }
    }

    pub(crate) fn around(centre: f64, half_width: f64) -> Self {
        Self::between(centre - half_width, centre + half_width)
    }

    pub(crate) fn including(self, value: f64) -> Self {
        Self { low: self.low.min(value), high: self.high.max(value) }
    }
}

/// The chance that each end of an interval at `level` may miss.
pub(crate) fn tail_of(level: f64) -> f64 {
    if level.is_nan() { 0.0 } else { (1.0 - level.clamp(0.0, 1.0)) / 2.0 }
}
