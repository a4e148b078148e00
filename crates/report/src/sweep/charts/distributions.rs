//! How runs are spread: histograms, and survival curves where runs can reach a cap.

use sweepgate_analysis::report::{CellDistribution, Distribution, Report};

use super::shared::{Figure, selection};
use crate::chart::{
    Colour, Histogram, HistogramPlot, LineStyle, PlotAxis, PlotPoint, PlotRow, PlotSeries, Rule,
    SeriesStyle, XyPlot,
};

const MOST_HISTOGRAMS: usize = 4;
const MOST_SURVIVAL_CHARTS: usize = 2;
const MOST_CURVES: usize = 6;

pub(super) fn figures(report: &Report) -> Vec<Figure> {
    let mut metrics: Vec<_> =
        report.distributions.iter().filter(|metric| metric.edges.len() > 2).collect();
    metrics.sort_by_key(|metric| metric.cells.iter().all(|cell| cell.divide.is_none()));
    let capped = report
        .distributions
        .iter()
        .filter(|metric| metric.cells.iter().any(|cell| !cell.survival.is_empty()));
    (metrics.iter().take(MOST_HISTOGRAMS).map(|metric| histograms(report, metric)))
        .chain(capped.take(MOST_SURVIVAL_CHARTS).map(|metric| survival(report, metric)))
        .collect()
}

fn histograms(report: &Report, distribution: &Distribution) -> Figure {
    let Distribution { metric, unit, edges, cells } = distribution;
    let histogram = |cell: &CellDistribution| Histogram {
        row: PlotRow {
            label: report.cells[cell.cell].name.clone(),
            note: cell.divide.map(|(kind, _)| kind.as_str().to_owned()).unwrap_or_default(),
            note_colour: Colour::Bad,
            ..PlotRow::default()
        },
        counts: cell.counts.clone(),
        capped: cell.capped.clone(),
        median: cell.median,
        divide: cell.divide.map(|(_, at)| at),
    };
    let plot = HistogramPlot {
        title: format!("Distribution of {metric}"),
        subtitle: format!(
            "Each row is scaled to its own tallest bar.{}",
            selection(cells.len(), report.cells.len())
        ),
        axis: PlotAxis::new(metric, unit),
        edges: edges.clone(),
        histograms: cells.iter().map(histogram).collect(),
    };
    Figure::new(&["distribution", metric], plot.draw())
}

fn survival(report: &Report, distribution: &Distribution) -> Figure {
    let Distribution { metric, unit, edges, cells } = distribution;
    let ranked = report
        .ranking
        .iter()
        .filter_map(|&position| cells.iter().find(|cell| cell.cell == position));
    let mut shown: Vec<&CellDistribution> = Vec::new();
    for cell in ranked {
        // A curve that repeats another would only hide it.
        if shown.len() < MOST_CURVES && shown.iter().all(|other| other.survival != cell.survival) {
            shown.push(cell);
        }
    }
    shown.sort_by_key(|cell| cell.cell);
    let start = edges.first().map_or(0.0, |&first| if first > -1.0 { 0.0 } else { first });
    let curve = |(index, cell): (usize, &&CellDistribution)| {
        let mut points = vec![PlotPoint::new(start, 1.0, None)];
        let mut share = 1.0;
        for &(time, next) in &cell.survival {
            points.extend([PlotPoint::new(time, share, None), PlotPoint::new(time, next, None)]);
            share = next;
        }
        let last_run = cell.counts.iter().rposition(|&count| count > 0).map(|bin| edges[bin + 1]);
        points.extend(
            cell.cap
                .or(last_run)
                .filter(|_| share > 0.0)
                .map(|end| PlotPoint::new(end, share, None)),
        );
        let line = [LineStyle::Solid, LineStyle::Dashed, LineStyle::Dotted][index % 3];
        PlotSeries::new(SeriesStyle::nth(index, &report.cells[cell.cell].name), points)
            .joined(line)
            .without_markers()
    };
    let cap = shown
        .first()
        .and_then(|first| first.cap.filter(|_| shown.iter().all(|cell| cell.cap == first.cap)));
    let plot = XyPlot {
        title: format!("How far runs get in {metric}"),
        subtitle: format!(
            "A steep drop is where runs end.{}",
            selection(shown.len(), report.cells.len())
        ),
        x: PlotAxis::new(metric, unit),
        y: PlotAxis::stat("runs still going", "", true).covering([0.0, 1.0]),
        series: shown.iter().enumerate().map(curve).collect(),
        x_rules: cap.map(|cap| Rule::new(cap, "cap")).into_iter().collect(),
        ..XyPlot::default()
    };
    Figure::new(&["survival", metric], plot.draw())
}
