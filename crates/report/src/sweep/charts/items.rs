//! Each item's pick rate against its lift.

use sweepgate_analysis::report::{FlagKind, ItemReport, ItemTableReport, Report};

use super::shared::Figure;
use crate::chart::{Colour, Marker, PlotAxis, PlotPoint, PlotSeries, Rule, SeriesStyle, XyPlot};
use crate::sweep::select::item_tables;

const MOST_CELLS: usize = 3;
/// With more items than this, only flagged ones get an interval and a name.
const MOST_NAMED: usize = 25;
const MOST_POINTS: usize = 1_000;

pub(super) fn figures(report: &Report) -> Vec<Figure> {
    let tables = item_tables(report, MOST_CELLS).into_iter();
    tables
        .filter(|table| table.items.iter().any(|item| item.ci.is_some()))
        .map(|table| figure(report, table))
        .collect()
}

fn figure(report: &Report, table: &ItemTableReport) -> Figure {
    let ItemTableReport { list, cell, outcome, items, .. } = table;
    let series = |style: SeriesStyle, keep: &dyn Fn(&ItemReport) -> bool| {
        let point = |(rank, item): (usize, &ItemReport)| {
            let is_named =
                rank < MOST_NAMED && (items.len() <= MOST_NAMED || !item.flags.is_empty());
            let label = if is_named { item.item.to_string() } else { String::new() };
            PlotPoint {
                label,
                ..PlotPoint::new(
                    item.pick_rate,
                    item.lift,
                    item.ci.filter(|_| is_named && !item.flags.contains(&FlagKind::NeverTaken)),
                )
            }
        };
        let kept = items
            .iter()
            .enumerate()
            .take(MOST_POINTS)
            .filter(|(_, item)| item.ci.is_some() && keep(item));
        Some(PlotSeries::new(style, kept.map(point))).filter(|series| !series.points.is_empty())
    };
    let is_suspect =
        |item: &ItemReport| item.flags.iter().any(|&flag| flag != FlagKind::NeverTaken);
    let series = [
        series(SeriesStyle::new("confirmed by a ban", Colour::Bad, Marker::Diamond), &|item| {
            item.confirmed == Some(true)
        }),
        series(
            SeriesStyle::new("flagged, but not confirmed", Colour::Unsure, Marker::Square),
            &|item| is_suspect(item) && item.confirmed != Some(true),
        ),
        series(SeriesStyle::new("never taken", Colour::Text, Marker::Ring), &|item| {
            item.flags == [FlagKind::NeverTaken]
        }),
        series(SeriesStyle::new("not flagged", Colour::Muted, Marker::Circle), &|item| {
            item.flags.is_empty()
        }),
    ];
    let unplotted: Vec<String> =
        items.iter().filter(|item| item.ci.is_none()).map(|item| item.item.to_string()).collect();
    let unplotted = match unplotted.len() {
        0 => String::new(),
        1..=4 => format!(" Too few runs took, or passed, {} for a lift.", unplotted.join(", ")),
        many => format!(" {many} items have too few takers or passers for a lift."),
    };
    let place = if report.cells.len() > 1 { format!(" in {cell}") } else { String::new() };
    let plot = XyPlot {
        title: format!("{list}{place}: pick rate against lift"),
        subtitle: format!(
            "With 95% intervals. Top right is dominant, and bottom right is a trap.{unplotted}"
        ),
        x: PlotAxis::stat("pick rate", "", true).covering([0.0, 1.0]),
        y: PlotAxis::stat(
            &format!("lift in {outcome}"),
            if table.is_rate { "percentage points" } else { "" },
            table.is_rate,
        ),
        series: series.into_iter().flatten().collect(),
        y_rules: vec![Rule::new(0.0, "no lift")],
        ..XyPlot::default()
    };
    Figure::new(&["items", list, cell], plot.draw())
}
