//! The chart toolkit: describe a plot, and get it as SVG and PNG.
//!
//! [`XyPlot`] and [`RowPlot`] lay themselves out from measured text, so labels neither overlap nor
//! clip. Any text and any number may be passed: a NaN is skipped, and an interval that is unbounded
//! or leaves the axis ends in an arrow.
//!
//! ```text
//! let plot = XyPlot {
//!     title: "Wins against tower damage".into(),
//!     x: Axis::new("tower_damage", ""),
//!     y: Axis::stat("rate(won)", "", true),
//!     series: vec![Series::nth(0, "scan", points).joined(Line::Solid)],
//!     ranges: vec![MarkedRange::new(0.92, 0.95, "cliff")],
//!     ..XyPlot::default()
//! };
//! plot.draw().files("cliff")?     // charts/cliff.svg and charts/cliff.png
//! ```

mod axis;
mod canvas;
mod font;
mod heat;
mod histograms;
mod ink;
mod png;
mod rows;
mod svg;
#[cfg(test)]
mod tests;
mod xy;

pub use axis::Axis;
pub use canvas::Chart;
pub use heat::{HeatPlot, Square};
pub use histograms::{Histogram, HistogramPlot};
pub use ink::{Ink, Key, Line, Marker};
pub use rows::{Mark, Row, RowPlot};
pub use xy::{MarkedRange, Point, Series, XyPlot};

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
