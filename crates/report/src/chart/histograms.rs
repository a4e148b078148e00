//! Histograms one under another, over shared bins.

use super::axis::PlotAxis;
use super::canvas::Chart;
use super::rows::{PlotRow, plot_ends};
use super::style::{Colour, LineStyle, Marker, SeriesStyle};

#[derive(Clone, Debug)]
pub struct HistogramPlot {
    pub title: String,
    pub subtitle: String,
    pub axis: PlotAxis,
    pub edges: Vec<f64>,
    pub histograms: Vec<Histogram>,
}

/// Scaled to its own fullest bin, so that its shape shows however many runs it has.
#[derive(Clone, Debug)]
pub struct Histogram {
    /// Its label and note.
    pub row: PlotRow,
    pub counts: Vec<usize>,
    /// How many of each count reached the cap.
    pub capped: Vec<usize>,
    pub median: f64,
    /// The value that separates two groups of runs.
    pub divide: Option<f64>,
}

impl HistogramPlot {
    pub fn draw(&self) -> Chart {
        let runs = SeriesStyle::new("runs", Colour::Series(0), Marker::Square);
        let capped =
            SeriesStyle::new("runs that reached the cap", Colour::Series(4), Marker::Square);
        let median = SeriesStyle::new("median", Colour::Text, Marker::Triangle);
        let divide = SeriesStyle {
            marker: None,
            line: Some(LineStyle::Dotted),
            ..SeriesStyle::new("between the two groups", Colour::Bad, Marker::Cross)
        };
        let any = |has: fn(&Histogram) -> bool| self.histograms.iter().any(has);
        let mut chart = Chart::titled(&self.title, &self.subtitle);
        chart.legend(
            [&runs, &median]
                .into_iter()
                .chain(any(|each| each.capped.iter().any(|&count| count > 0)).then_some(&capped))
                .chain(any(|each| each.divide.is_some()).then_some(&divide)),
        );

        let rows: Vec<_> = self.histograms.iter().map(|each| each.row.clone()).collect();
        let scale = self.axis.scale(self.edges.iter().copied(), plot_ends(&rows));
        let height = (360.0 / rows.len() as f64).clamp(38.0, 110.0).round();
        for histogram in &self.histograms {
            let [top, bottom] = chart.row(&histogram.row, &scale, height);
            let floor = bottom - 9.0;
            let fullest = histogram.counts.iter().copied().max().unwrap_or(0).max(1);
            let level =
                |count: usize| floor - ((floor - top - 4.0) * count as f64 / fullest as f64).ceil();
            let bins = self.edges.windows(2).zip(histogram.counts.iter().zip(&histogram.capped));
            for (edges, (&count, &at_cap)) in bins.filter(|bin| *bin.1.0 > 0) {
                let (left, right) = (scale.at(edges[0]) + 0.5, scale.at(edges[1]) - 0.5);
                let ended = level(count.saturating_sub(at_cap));
                if count > at_cap {
                    chart.rect((left, floor), (right, ended), runs.colour, 1.0);
                }
                if at_cap > 0 {
                    chart.rect((left, ended), (right, level(count)), capped.colour, 1.0);
                }
            }
            chart.marker((scale.at(histogram.median), floor + 4.5), &median);
            if let Some(x) = histogram.divide.map(|divide| scale.at(divide)) {
                chart.line(&[(x, top + 3.0), (x, floor)], divide.colour, 1.5, LineStyle::Dotted);
            }
        }
        chart.bottom_axis(&scale, &self.axis.label);
        chart
    }
}
