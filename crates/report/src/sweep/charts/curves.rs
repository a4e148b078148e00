//! A stat along the levels, with a curve for each bot and the band that its gates allow.

use sweepgate_analysis::frames::StatsPivot;
use sweepgate_analysis::report::{CellReport, Curves, Report, StatInfo, Verdict};

use super::shared::{Figure, axis};
use crate::chart::{
    Colour, LineStyle, Marker, PlotAxis, PlotPoint, PlotSeries, SeriesStyle, XyPlot,
};
use crate::sweep::select::gated_first;

const MOST_CHARTS: usize = 3;
const MOST_POINTS: usize = 400;

pub(super) fn figures(report: &Report, pivot: &StatsPivot) -> Vec<Figure> {
    let Some(curves) = &report.curves else { return Vec::new() };
    gated_first(report)
        .into_iter()
        .take(MOST_CHARTS)
        .map(|stat| figure(report, pivot, curves, stat))
        .collect()
}

fn figure(report: &Report, pivot: &StatsPivot, curves: &Curves, stat: &StatInfo) -> Figure {
    let gates = |cell: &CellReport| -> Vec<_> {
        let on_it = cell.gates.iter().filter(|gate| report.gates[gate.gate].is_on(stat));
        on_it.map(|gate| (gate.limits, gate.verdict)).collect()
    };
    let (mut bands, mut lines, mut failing) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (name, cells)) in curves.series.iter().enumerate() {
        let (mut points, mut band) = (Vec::new(), Vec::new());
        for &(x, cell) in cells.iter().step_by(cells.len().div_ceil(MOST_POINTS).max(1)) {
            let (cell, gates) = (&report.cells[cell], gates(&report.cells[cell]));
            let Some(found) = pivot.pooled(&cell.name, &stat.text) else { continue };
            points.push(PlotPoint::new(x, found.value, found.ci));
            if gates.iter().any(|(_, verdict)| *verdict == Verdict::Fail) {
                failing.push(PlotPoint {
                    label: x.to_string(),
                    ..PlotPoint::new(x, found.value, None)
                });
            }
            match gates.iter().map(|gate| gate.0).reduce(|a, b| [a[0].max(b[0]), a[1].min(b[1])]) {
                Some([low, high]) if low.is_finite() && high.is_finite() => {
                    let shown =
                        if stat.is_rate { [low.max(0.0), high.min(1.0)] } else { [low, high] };
                    band.push(PlotPoint::new(x, low.midpoint(high), Some(shown)));
                }
                Some([low, high]) => {
                    band.push(PlotPoint::new(x, if low.is_finite() { low } else { high }, None))
                }
                None => {}
            }
        }
        let target =
            if name.is_empty() { "target".to_owned() } else { format!("target for {name}") };
        let has_band = !band.is_empty();
        bands.extend(has_band.then(|| {
            PlotSeries::nth(index, &target, band)
                .joined(LineStyle::Dashed)
                .without_markers()
                .banded()
        }));
        lines.push(PlotSeries::nth(index, name, points).joined(LineStyle::Solid));
    }
    // Intervals on every curve would hide the band.
    let has_intervals = lines.iter().map(|line| line.points.len()).sum::<usize>() <= 40;
    lines
        .iter_mut()
        .flat_map(|line| &mut line.points)
        .for_each(|point| point.ci = point.ci.filter(|_| has_intervals));
    let failing = (!failing.is_empty()).then(|| {
        PlotSeries::new(SeriesStyle::new("fails its gate", Colour::Text, Marker::Cross), failing)
    });
    let place = if curves.name.is_empty() { String::new() } else { format!(" in {}", curves.name) };
    let parts = [
        if has_intervals {
            "Estimates with 95% intervals."
        } else {
            "Estimates; the table of cells has their intervals."
        },
        if bands.is_empty() { "" } else { " Dashed is a gate's target, and shaded its band." },
    ];
    let is_whole = curves.series.iter().flat_map(|(_, cells)| cells).all(|(x, _)| x.fract() == 0.0);
    let plot = XyPlot {
        title: format!("{} at each {}{place}", stat.text, curves.knob),
        subtitle: parts.concat(),
        x: PlotAxis { whole: is_whole, ..PlotAxis::new(&curves.knob, "") },
        y: axis(stat),
        series: lines.into_iter().chain(bands).chain(failing).collect(),
        ..XyPlot::default()
    };
    Figure::new(&["curve", &stat.text], plot.draw())
}
