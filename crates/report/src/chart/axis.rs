//! Axes: their range, round ticks, and labels that leave each other room.

use sweepgate_core::text::number;

use super::canvas::{Align, Chart, LEADING, MARGIN, WIDTH};
use super::font::{BODY, SMALL};
use super::style::Colour;
use crate::format;

/// An axis that covers whatever is plotted on it.
#[derive(Clone, Debug, Default)]
pub struct PlotAxis {
    /// With the unit.
    pub label: String,
    /// Values are shares, and ticks are percentages.
    pub percent: bool,
    /// Ignored unless every value is positive.
    pub logarithmic: bool,
    /// Ticks fall on whole numbers only.
    pub whole: bool,
    /// Names for the positions 0, 1, 2 and so on, in place of numbers.
    pub categories: Vec<String>,
    /// Further values to cover, such as 0.
    pub covers: Vec<f64>,
}

impl PlotAxis {
    pub fn new(name: &str, unit: &str) -> Self {
        Self { label: format::with_unit(name, unit), ..Self::default() }
    }

    /// A rate's axis is in percentages.
    pub fn stat(text: &str, unit: &str, is_rate: bool) -> Self {
        Self { percent: is_rate, ..Self::new(text, unit) }
    }

    pub fn covering(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.covers.extend(values);
        self
    }

    /// Fits the axis to `values`, and lays it from pixel `ends[0]` to `ends[1]`.
    pub(super) fn scale(&self, values: impl IntoIterator<Item = f64>, ends: [f64; 2]) -> AxisScale {
        if !self.categories.is_empty() {
            let ticks = (0..).map(f64::from).zip(self.categories.iter().cloned()).collect();
            let range = [-0.5, self.categories.len() as f64 - 0.5];
            return AxisScale { range, ends, logarithmic: false, ticks };
        }
        // Anything larger would overflow the arithmetic below.
        let values =
            values.into_iter().chain(self.covers.iter().copied()).filter(|v| v.abs() < 1e300);
        let range = values.map(|v| [v, v]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [mut low, mut high] = range.unwrap_or([0.0, 1.0]);
        if high - low <= (1e-12 * high.abs()).max(1e-300) {
            let room = if high.abs() < 1e-290 { 1.0 } else { high.abs() / 10.0 };
            (low, high) = (low - room, high + room);
        }
        let logarithmic = self.logarithmic && low > 0.0 && high / low >= 8.0;
        let [from, to] = [low, high].map(|end| if logarithmic { libm::log10(end) } else { end });
        let range = [from - (to - from) * 0.03, to + (to - from) * 0.03];
        let ticks = if logarithmic { decades(range) } else { self.round_ticks(range) };
        AxisScale { range, ends, logarithmic, ticks }
    }

    fn round_ticks(&self, [low, high]: [f64; 2]) -> Vec<(f64, String)> {
        let rough = ((high - low) / 8.0).max(self.whole.into());
        let exponent = libm::log10(rough).floor() as i32;
        let steps = [1.0, 2.0, 5.0].map(|digit| (digit * power_of_ten(exponent), exponent));
        let (step, exponent) = (steps.into_iter().find(|(step, _)| *step >= rough))
            .unwrap_or((power_of_ten(exponent + 1), exponent + 1));
        let (factor, shift, sign) = if self.percent { (100.0, 2, "%") } else { (1.0, 0, "") };
        let decimals = (-exponent - shift).max(0) as usize;
        let label = |at: f64| match exponent {
            -7..=9 => format!("{:.decimals$}{sign}", at * factor),
            _ => format!("{}{sign}", number(at * factor)),
        };
        let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
        multiples.map(|multiple| multiple as f64 * step).map(|at| (at, label(at))).collect()
    }
}

/// An axis mapped to pixels.
#[derive(Clone, Debug)]
pub(super) struct AxisScale {
    range: [f64; 2],
    pub ends: [f64; 2],
    logarithmic: bool,
    pub ticks: Vec<(f64, String)>,
}

impl AxisScale {
    /// The pixel of `value`, or of the nearer end if it lies outside.
    pub fn at(&self, value: f64) -> f64 {
        self.ends[0] + self.along(value).clamp(0.0, 1.0) * (self.ends[1] - self.ends[0])
    }

    pub fn is_outside(&self, value: f64) -> bool {
        !(0.0..=1.0).contains(&self.along(value))
    }

    fn along(&self, value: f64) -> f64 {
        let value = if self.logarithmic { libm::log10(value.max(0.0)) } else { value };
        let along = (value - self.range[0]) / (self.range[1] - self.range[0]);
        if along.is_nan() { 0.0 } else { along }
    }
}

impl Chart {
    pub(super) fn vertical_grid(&mut self, scale: &AxisScale, top: f64, bottom: f64) {
        for (at, _) in scale.ticks.iter().filter(|_| scale.ticks.len() <= 30) {
            self.segment((scale.at(*at), top), (scale.at(*at), bottom), Colour::Grid, 1.0);
        }
    }

    /// Ends the chart with a horizontal axis at its present height.
    pub(super) fn bottom_axis(&mut self, scale: &AxisScale, label: &str) {
        let [left, right] = scale.ends;
        let y = self.height;
        self.segment((left, y), (right, y), Colour::Muted, 1.0);
        let room = ((right - left) / scale.ticks.len().max(1) as f64 - 8.0).max(84.0);
        let labels: Vec<_> = scale.ticks.iter().map(|tick| SMALL.wrap(&tick.1, room, 3)).collect();
        let widest = labels.iter().flatten().map(|line| SMALL.width(line)).fold(0.0, f64::max);
        let mut free_from = f64::NEG_INFINITY;
        for ((at, _), lines) in scale.ticks.iter().zip(&labels) {
            let x = scale.at(*at);
            if x < free_from {
                continue;
            }
            free_from = x + widest + 7.0;
            self.segment((x, y), (x, y + 4.0), Colour::Muted, 1.0);
            for (index, line) in lines.iter().enumerate() {
                let x = x.min(WIDTH - 2.0 - SMALL.width(line) / 2.0);
                let at = (x, y + 14.0 + 14.0 * index as f64);
                self.text(line, at, Align::Centre, SMALL, Colour::Muted);
            }
        }
        self.height += 20.0 + 14.0 * labels.iter().map(Vec::len).max().unwrap_or(0) as f64;
        let label = BODY.fit(label, WIDTH - 2.0 * MARGIN);
        let half = BODY.width(&label) / 2.0;
        let x = ((left + right) / 2.0).min(WIDTH - MARGIN - half).max(MARGIN + half);
        self.text(&label, (x, self.height), Align::Centre, BODY, Colour::Text);
        self.height += LEADING + 6.0;
    }

    /// Labels the ticks of a vertical axis to the left of `x`, as many as have room.
    pub(super) fn side_labels(&mut self, scale: &AxisScale, x: f64) {
        let mut last = f64::INFINITY;
        for (at, label) in &scale.ticks {
            let y = scale.at(*at);
            if (last - y).abs() >= LEADING {
                let label = SMALL.fit(label, x - 7.0 - MARGIN);
                self.text(&label, (x - 8.0, y), Align::Right, SMALL, Colour::Muted);
                last = y;
            }
        }
    }
}

/// Where a plot must start to leave room for the labels of its vertical axis.
pub(super) fn left_edge(scale: &AxisScale) -> f64 {
    let widest = scale.ticks.iter().map(|tick| SMALL.width(&tick.1)).fold(0.0, f64::max);
    MARGIN + widest.min(200.0).ceil() + 8.0
}

fn decades([low, high]: [f64; 2]) -> Vec<(f64, String)> {
    let digits: &[f64] = if high - low > 4.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
    (low.floor() as i32..=high.ceil() as i32)
        .flat_map(|exponent| digits.iter().map(move |digit| digit * power_of_ten(exponent)))
        .filter(|at| (low..=high).contains(&libm::log10(*at)))
        .map(|at| (at, number(at)))
        .collect()
}

/// Parsed from text, since `powi` may differ between platforms.
fn power_of_ten(exponent: i32) -> f64 {
    format!("1e{exponent}").parse().unwrap_or(1.0)
}
