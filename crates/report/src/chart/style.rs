//! Colours, markers and line styles. Colour never carries a meaning alone.

use sweepgate_gates::Verdict;

/// A colour by its role, so that a page can swap in a dark theme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colour {
    Background,
    #[default]
    Text,
    Muted,
    Grid,
    Good,
    Bad,
    Unsure,
    /// The colour of the nth series; there are six.
    Series(usize),
    /// A step of the heat scale, from dark at 0 to light at [`Colour::HEAT_STEPS`] - 1.
    Heat(usize),
    /// For lettering on a heat step, the same in both themes.
    OnHeat(usize),
}

/// From Okabe and Ito's palette for readers without colour vision.
const SERIES: [u32; 6] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9];

impl Colour {
    pub const HEAT_STEPS: usize = 24;

    pub fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::PassWithMargin | Verdict::Pass => Self::Good,
            Verdict::Inconclusive => Self::Unsure,
            Verdict::Fail => Self::Bad,
        }
    }

    pub(crate) fn rgb(self) -> [u8; 3] {
        let hex = match self {
            Self::Background => 0xffffff,
            Self::Text => 0x1f2430,
            Self::Muted => 0x667085,
            Self::Grid => 0xe4e7ec,
            Self::Good => 0x00785a,
            Self::Bad => 0xb93a0b,
            Self::Unsure => 0x946200,
            Self::Series(index) => SERIES[index % SERIES.len()],
            Self::Heat(step) => return heat(step),
            Self::OnHeat(step) if step < Self::HEAT_STEPS / 2 => 0xfefefe,
            Self::OnHeat(_) => 0x101010,
        };
        let [_, red, green, blue] = u32::to_be_bytes(hex);
        [red, green, blue]
    }
}

/// Navy through teal to pale yellow: lightness alone gives the order.
fn heat(step: usize) -> [u8; 3] {
    const STOPS: [[usize; 3]; 3] = [[24, 38, 92], [48, 140, 150], [250, 238, 160]];
    let last = Colour::HEAT_STEPS - 1;
    let along = 2 * step.min(last);
    let stop = (along / last).min(1);
    let part = along - stop * last;
    [0, 1, 2].map(|c| ((STOPS[stop][c] * (last - part) + STOPS[stop + 1][c] * part) / last) as u8)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Circle,
    Square,
    Triangle,
    Diamond,
    Cross,
    /// A hollow circle, for what is noise or is left out.
    Ring,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineStyle {
    Solid,
    Dashed,
    Dotted,
}

/// How one series looks, and its entry in the legend.
#[derive(Clone, Debug, Default)]
pub struct SeriesStyle {
    /// An empty label keeps the series out of the legend.
    pub label: String,
    pub colour: Colour,
    pub marker: Option<Marker>,
    pub line: Option<LineStyle>,
}

impl SeriesStyle {
    pub fn new(label: impl Into<String>, colour: Colour, marker: Marker) -> Self {
        Self { label: label.into(), colour, marker: Some(marker), line: None }
    }

    /// The nth of a set of styles that differ in both colour and shape.
    pub fn nth(index: usize, label: impl Into<String>) -> Self {
        use Marker::{Circle, Cross, Diamond, Square, Triangle};
        Self::new(
            label,
            Colour::Series(index),
            [Circle, Square, Triangle, Diamond, Cross][index % 5],
        )
    }
}

/// A labelled dashed line across a plot, such as a gate's threshold.
#[derive(Clone, Debug)]
pub struct Rule {
    pub at: f64,
    pub label: String,
}

impl Rule {
    pub fn new(at: f64, label: impl Into<String>) -> Self {
        Self { at, label: label.into() }
    }
}
