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

/// What one end of an interval rests on, besides independent seeds.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Basis {
    /// Nothing more.
    Exact,
    /// No value has the other sign from those seen.
    Sign,
    /// No seed's difference lies further than this from the usual one.
    LargestChange(f64),
    /// No outcome that is too rare to have been seen is large.
    RunsSeen,
    /// The end is unbounded: the values are too few or too much alike, and have no known range.
    TooThin,
}

impl Basis {
    pub(crate) fn weaker(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

impl Interval {
    /// The range of a share.
    pub const UNIT: Self = Self { low: 0.0, high: 1.0 };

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

    pub fn times(self, factor: f64) -> Self {
        let [a, b] = self.ends().map(|end| if factor == 0.0 { 0.0 } else { factor * end });
        if factor < 0.0 { Self::between(b, a) } else { Self::between(a, b) }
    }

    /// The range of a value in this interval less one in `other`.
    pub fn minus(self, other: Self) -> Self {
        Self::between(self.low - other.high, self.high - other.low)
    }

    pub fn including(self, value: f64) -> Self {
        Self { low: self.low.min(value), high: self.high.max(value) }
    }
}

/// The chance that each end of an interval at `level` may miss.
pub(crate) fn tail_of(level: f64) -> f64 {
    if level.is_nan() { 0.0 } else { (1.0 - level.clamp(0.0, 1.0)) / 2.0 }
}
