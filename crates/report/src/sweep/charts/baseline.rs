//! Differences from the baseline, and which of them are noise.

use sweepgate_analysis::report::{BaselineComparison, Report, StatInfo};

use super::shared::{Figure, MOST_ROWS, selection};
use crate::chart::{Colour, Mark, Marker, PlotAxis, PlotRow, RowPlot, Rule, SeriesStyle};
use crate::format;
use crate::sweep::select::gated_first;
use crate::sweep::select::{compared, reading, stat};

const MOST_CHARTS: usize = 3;
/// Up to this many cells also share one chart of all their stats.
const MOST_RATIO_CELLS: usize = 3;

pub(super) fn figures(report: &Report) -> Vec<Figure> {
    let cells = compared(report, MOST_ROWS);
    let Some(first) = report.comparisons.first() else { return Vec::new() };
    let is_shared = report.comparisons.iter().all(|other| other.baseline == first.baseline);
    let baseline = if is_shared { &first.baseline } else { "its baseline" };
    // A ratio of rates swings wildly near zero, so those are always drawn as differences.
    let amounts = report.stats.iter().filter(|stat| !stat.is_rate).count();
    let is_few = cells.len() <= MOST_RATIO_CELLS && amounts > 1;

    let has_noise =
        |stat: &StatInfo| cells.iter().flatten().any(|c| c.noise_level && c.stat == stat.text);
    let mut stats = gated_first(report);
    stats.retain(|stat| {
        cells.iter().flatten().any(|c| c.stat == stat.text)
            && (!is_few || stat.is_rate || has_noise(stat))
    });
    stats.sort_by_key(|stat| !has_noise(stat));
    let differences =
        stats.iter().take(MOST_CHARTS).map(|stat| differences(report, &cells, stat, baseline));
    is_few
        .then(|| ratios(report, &cells, baseline))
        .flatten()
        .into_iter()
        .chain(differences)
        .collect()
}

fn differences(
    report: &Report,
    cells: &[Vec<&BaselineComparison>],
    stat: &StatInfo,
    baseline: &str,
) -> Figure {
    let factor = if stat.is_rate { 100.0 } else { 1.0 };
    let of_stat = cells.iter().flatten().filter(|comparison| comparison.stat == stat.text);
    let rows: Vec<_> = of_stat
        .map(|c| {
            let size = format::signed(c.difference, stat.is_rate);
            row(c, c.cell.clone(), size, c.difference * factor, c.ci.map(|end| end * factor))
        })
        .collect();
    let total = report.comparisons.iter().filter(|comparison| comparison.stat == stat.text).count();
    let plot = RowPlot {
        title: format!("{}: each cell against {baseline}", stat.text),
        subtitle: format!(
            "Differences with 95% intervals. After correction for the number of cells, one that \
             just misses zero may be noise.{}",
            selection(rows.len(), total)
        ),
        axis: PlotAxis::new(
            &format!("difference in {}", stat.text),
            if stat.is_rate { "percentage points" } else { &stat.unit },
        ),
        keys: keys(),
        rows,
        rules: vec![Rule::new(0.0, "no difference")],
    };
    Figure::new(&["differences", &stat.text], plot.draw())
}

/// Stats of different units on one axis, as percentages of the baseline's.
fn ratios(report: &Report, cells: &[Vec<&BaselineComparison>], baseline: &str) -> Option<Figure> {
    let of_comparison = |c: &&BaselineComparison| {
        let label =
            if cells.len() == 1 { c.stat.clone() } else { format!("{}: {}", c.cell, c.stat) };
        let is_rate = stat(report, &c.stat)?.is_rate;
        let ci = c.ratio_ci.filter(|_| c.ratio.is_finite() && !is_rate)?;
        Some(row(c, label, format::value(c.ratio, true), c.ratio, ci))
    };
    let rows: Vec<_> = cells.iter().flatten().filter_map(of_comparison).take(MOST_ROWS).collect();
    let subject = if let [only] = cells { &only[0].cell } else { "Each cell" };
    let plot = RowPlot {
        title: format!("{subject} as a share of {baseline}"),
        subtitle: "Ratios with 95% intervals.".to_owned(),
        axis: PlotAxis::stat(&format!("share of the same stat in {baseline}"), "", true),
        keys: keys(),
        rows,
        rules: vec![Rule::new(1.0, "the same")],
    };
    (!plot.rows.is_empty()).then(|| Figure::new(&["ratios"], plot.draw()))
}

fn keys() -> Vec<SeriesStyle> {
    vec![
        SeriesStyle::nth(0, "a real difference"),
        SeriesStyle::new("within noise", Colour::Muted, Marker::Ring),
    ]
}

fn row(
    comparison: &BaselineComparison,
    label: String,
    size: String,
    value: f64,
    ci: [f64; 2],
) -> PlotRow {
    let is_noise = comparison.noise_level;
    PlotRow {
        label,
        marks: vec![Mark { key: usize::from(is_noise), value, ci: Some(ci) }],
        note: if is_noise { format!("{size}, {}", reading(comparison)) } else { size },
        note_colour: if is_noise { Colour::Muted } else { Colour::Text },
        ..PlotRow::default()
    }
}
