//! The stretch of a knob that is searched, and the values in it that are worth playing.

/// A scan plays this many even steps.
const SCAN_STEPS: u32 = 8;
/// Values are told apart to at least this share of the range, or of their own size if that is less.
const RESOLUTION: f64 = 1.0 / 200.0;
/// Near zero, a value's own size stops counting at this share of the range.
const NEAR_ZERO: f64 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    pub low: f64,
    pub high: f64,
    pub is_whole: bool,
}

impl Range {
    pub fn width(self) -> f64 {
        self.high - self.low
    }

    /// The power of ten that values near `value` are multiples of, so that people can type them.
    pub fn unit(self, value: f64) -> f64 {
        libm::pow(10.0, self.exponent(value).into())
    }

    /// The nearest playable value.
    pub fn round(self, value: f64) -> f64 {
        if value <= self.low || value >= self.high {
            return value.clamp(self.low, self.high);
        }
        let units = (value / self.unit(value)).round();
        let rounded: f64 = format!("{units}e{}", self.exponent(value)).parse().unwrap_or(value);
        rounded.clamp(self.low, self.high) + 0.0
    }

    /// A playable value strictly between two others, about `share` of the way along.
    pub fn inside(self, low: f64, high: f64, share: f64) -> Option<f64> {
        let wanted = low + share * (high - low);
        let nearby =
            [wanted, wanted + (0.5 - share).signum() * self.unit(wanted), low.midpoint(high)];
        nearby.into_iter().map(|value| self.round(value)).find(|&value| low < value && value < high)
    }

    /// Evenly spaced values from end to end.
    pub fn scan(self) -> Vec<f64> {
        let at = |step| self.low + self.width() * f64::from(step) / f64::from(SCAN_STEPS);
        let mut values: Vec<f64> = (0..SCAN_STEPS).map(|step| self.round(at(step))).collect();
        values.push(self.high);
        values.dedup();
        values
    }

    fn exponent(self, value: f64) -> i32 {
        let size = value.abs().clamp(NEAR_ZERO * self.width(), self.width());
        if self.is_whole { 0 } else { libm::floor(libm::log10(RESOLUTION * size)) as i32 }
    }
}
