//! The chart toolkit: describe a plot, and get it as SVG and PNG.
//!
//! [`XyPlot`] and [`RowPlot`] lay themselves out from measured text, so labels neither overlap nor
//! clip. Any text and any number may be passed: a NaN is skipped, and an interval that is unbounded
//! or leaves the axis ends in an arrow.
//!
//! ```text
//! let plot = XyPlot {
//!     title: "Wins against tower damage".into(),
//!     x: PlotAxis::new("tower_damage", ""),
//!     y: PlotAxis::stat("rate(won)", "", true),
//!     series: vec![PlotSeries::nth(0, "scan", points).joined(LineStyle::Solid)],
//!     ranges: vec![MarkedRange::new(0.92, 0.95, "cliff")],
//!     ..XyPlot::default()
//! };
//! section.chart(plot.draw());
//! ```

mod axis;
mod canvas;
mod font;
mod heat;
mod histograms;
mod lettering;
mod png;
mod point_labels;
mod rows;
mod style;
mod svg;
#[cfg(test)]
mod tests;
mod xy;

pub use axis::PlotAxis;
pub use canvas::Chart;
pub use heat::{HeatPlot, Square};
pub use histograms::{Histogram, HistogramPlot};
pub use rows::{Mark, PlotRow, RowPlot};
pub use style::{Colour, LineStyle, Marker, Rule, SeriesStyle};
pub use xy::{MarkedRange, PlotPoint, PlotSeries, XyPlot};
