//! Knob importance, response curves and heat maps.

use indexmap::IndexMap;
use sweepgate_analysis::report::{self, FlagKind, HeatMap, KnobReport, Report, StatInfo, Verdict};
use sweepgate_core::Value;
use sweepgate_core::text::percent;

use super::shared::{Figure, MOST_ROWS, axis, gate_rules};
use crate::chart::{
    Colour, HeatPlot, LineStyle, Mark, MarkedRange, PlotAxis, PlotPoint, PlotRow, PlotSeries,
    RowPlot, SeriesStyle, Square, XyPlot,
};
use crate::format;
use crate::sweep::select::{stat, stat_heading};

const MOST_RANKINGS: usize = 2;
const MOST_RESPONSES: usize = 6;
const MOST_HEAT_MAPS: usize = 3;
const MOST_ARMS: usize = 5;
/// Beyond this many levels, markers and bars run together.
const MOST_MARKERS: usize = 40;

pub(super) fn figures(report: &Report) -> Vec<Figure> {
    let grids = report.knobs.chunk_by(|a, b| a.stat == b.stat && a.arm == b.arm);
    let grids = grids.filter(|grid| grid.len() > 1 && grid[0].importance > 0.0);
    let mut curves: IndexMap<(&str, &str), Vec<&KnobReport>> = IndexMap::new();
    for knob in &report.knobs {
        curves.entry((&knob.name, &knob.stat)).or_default().push(knob);
    }
    let moves = |knob: &&KnobReport| {
        knob.levels.windows(2).any(|pair| pair[0].estimate != pair[1].estimate)
    };
    curves.retain(|_, arms| arms.iter().any(moves));
    let interest = |knob: &KnobReport| (knob.flags.is_empty(), knob.noise_level);
    curves.values_mut().for_each(|arms| arms.sort_by_key(|knob| knob.flags.is_empty()));
    curves.sort_by_key(|_, arms| arms.iter().map(|knob| interest(knob)).min());
    let responses = curves.values().take(MOST_RESPONSES).filter_map(|arms| {
        Some(response(report, &arms[..arms.len().min(MOST_ARMS)], stat(report, &arms[0].stat)?))
    });
    let varies = |map: &&HeatMap| {
        let mut values = map.values.iter().flatten().filter(|value| value.is_finite());
        values.next().is_some_and(|first| values.any(|value| value != first))
    };
    let maps = report.heat_maps.iter().filter(varies).take(MOST_HEAT_MAPS);
    let maps = maps.filter_map(|map| Some(heat_map(map, stat(report, &map.stat)?)));
    grids.take(MOST_RANKINGS).map(importance).chain(responses).chain(maps).collect()
}

fn importance(grid: &[KnobReport]) -> Figure {
    let KnobReport { stat, arm, .. } = &grid[0];
    let row = |knob: &KnobReport| PlotRow {
        label: knob.name.clone(),
        marks: vec![Mark { key: usize::from(knob.noise_level), value: knob.importance, ci: None }],
        note: percent((knob.importance * 100.0).round() / 100.0)
            + if knob.noise_level { ", within noise" } else { "" },
        note_colour: if knob.noise_level { Colour::Muted } else { Colour::Text },
        ..PlotRow::default()
    };
    let plot = RowPlot {
        title: format!("Which knob moves {stat}{}", in_arm(arm.as_deref())),
        subtitle:
            "Over the ranges that this grid tries: a wider range would give a knob a larger share."
                .to_owned(),
        axis: PlotAxis::stat("share of the knobs' effect", "", true).covering([0.0, 1.0]),
        keys: [Colour::Series(0), Colour::Muted]
            .map(|colour| SeriesStyle { colour, ..SeriesStyle::default() })
            .into(),
        rows: grid.iter().take(MOST_ROWS).map(row).collect(),
        rules: Vec::new(),
    };
    Figure::new(&["importance", arm.as_deref().unwrap_or(""), stat], plot.draw())
}

/// One knob and one stat, with a curve for each arm.
fn response(report: &Report, arms: &[&KnobReport], stat: &StatInfo) -> Figure {
    let KnobReport { name, unit, .. } = arms[0];
    let x = knob_axis(name, unit, arms);
    let place =
        |value: &Value| match x.categories.iter().position(|label| *label == value.to_string()) {
            Some(position) => position as f64,
            None => value.as_number().unwrap_or(f64::NAN),
        };
    let curve = |(index, knob): (usize, &&KnobReport)| {
        // Arms stand side by side within a category, so that their bars do not hide each other.
        let shift = if x.categories.is_empty() {
            0.0
        } else {
            0.08 * (index as f64 - (arms.len() - 1) as f64 / 2.0)
        };
        let points = knob
            .levels
            .iter()
            .map(|l| PlotPoint::new(place(&l.value) + shift, l.estimate.value, l.estimate.ci));
        let series = PlotSeries::nth(index, knob.arm.as_deref().unwrap_or(""), points);
        match knob.levels.len() {
            _ if !x.categories.is_empty() => series,
            ..=MOST_MARKERS => series.joined(LineStyle::Solid),
            _ => series
                .joined([LineStyle::Solid, LineStyle::Dashed, LineStyle::Dotted][index % 3])
                .without_markers()
                .banded(),
        }
    };
    let mut ranges: Vec<MarkedRange> = Vec::new();
    for (knob, (kind, from, to)) in
        arms.iter().flat_map(|knob| marks(knob).map(move |mark| (knob, mark)))
    {
        let rises = knob.levels[to].estimate.value > knob.levels[from].estimate.value;
        let arm = in_arm(knob.arm.as_deref().filter(|_| arms.len() > 1));
        let label = format!("{}{arm}: {}", kind.as_str(), if rises { "rises" } else { "falls" });
        let colour = if kind == FlagKind::SteepStep { Colour::Bad } else { Colour::Unsure };
        ranges.push(MarkedRange {
            from: place(&knob.levels[from].value),
            to: place(&knob.levels[to].value),
            label,
            colour,
        });
    }
    let is_averaged =
        report.knobs.iter().any(|other| other.arm == arms[0].arm && other.name != *name);
    // On one scale for all of a grid's knobs, a knob that does little looks flat.
    let same_grid =
        report.knobs.iter().filter(|other| other.arm == arms[0].arm && other.stat == stat.text);
    let reach =
        same_grid.flat_map(|other| &other.levels).flat_map(|level| level.estimate.ci).flatten();
    let plot = XyPlot {
        title: format!("How {} responds to {name}", stat.text),
        subtitle: format!(
            "Estimates with 95% intervals{}.{}",
            if is_averaged { ", averaged over the grid's other knobs" } else { "" },
            if arms.iter().all(|knob| knob.noise_level) {
                " The differences are within noise."
            } else {
                ""
            }
        ),
        y: axis(stat).covering(reach),
        series: arms.iter().enumerate().map(curve).collect(),
        y_rules: gate_rules(report, stat, |cell| arms.iter().any(|knob| knob.arm == cell.arm)),
        x_rules: Vec::new(),
        ranges,
        x,
    };
    Figure::new(&["response", name, &stat.text], plot.draw())
}

/// For each kind of flag, its shortest stretch: a turn shows better without the trend around it.
fn marks(knob: &KnobReport) -> impl Iterator<Item = (FlagKind, usize, usize)> {
    let by_kind = knob.marks.chunk_by(|a, b| a.0 == b.0);
    by_kind.filter_map(|marks| marks.iter().copied().min_by_key(|(_, from, to)| from.abs_diff(*to)))
}

/// Categories for labels and booleans, and a logarithmic scale for levels that crowd at the low end.
fn knob_axis(name: &str, unit: &str, arms: &[&KnobReport]) -> PlotAxis {
    let mut axis = PlotAxis::new(name, unit);
    let values = || arms.iter().flat_map(|knob| &knob.levels).map(|level| &level.value);
    if values().all(|value| matches!(value, Value::Number(_))) {
        let levels: Vec<f64> =
            arms[0].levels.iter().filter_map(|level| level.value.as_number()).collect();
        axis.whole = values().filter_map(Value::as_number).all(|level| level.fract() == 0.0);
        axis.logarithmic =
            levels.len() > 2 && levels[(levels.len() - 1) / 2] < levels[levels.len() - 1] / 5.0;
    } else {
        let labels: indexmap::IndexSet<_> = values().map(Value::to_string).collect();
        axis.categories = labels.into_iter().collect();
    }
    axis
}

fn heat_map(map: &HeatMap, stat: &StatInfo) -> Figure {
    let side = |axis: &report::Axis| PlotAxis {
        categories: axis.values.iter().map(Value::to_string).collect(),
        ..PlotAxis::new(&axis.knob, &axis.unit)
    };
    let square = |(&value, verdict): (&f64, &Option<Verdict>)| Square {
        value,
        passes: verdict.is_some_and(Verdict::passes),
        sign: verdict.and_then(|verdict| format::verdict(verdict).chars().next()),
    };
    let rows = map.values.iter().zip(&map.verdicts);
    let squares: Vec<Vec<_>> =
        rows.map(|(values, verdicts)| values.iter().zip(verdicts).map(square).collect()).collect();
    let any_passes = squares.iter().flatten().any(|square| square.passes);
    let plot = HeatPlot {
        even: None,
        title: format!("{} over two knobs{}", stat_heading(stat), in_arm(map.arm.as_deref())),
        subtitle: format!(
            "Lighter is higher; any other knob is averaged over.{}",
            if any_passes { " The outline holds the cells that pass all their gates." } else { "" }
        ),
        x: side(&map.x),
        y: side(&map.y),
        is_rate: stat.is_rate,
        squares,
    };
    Figure::new(&["heat", map.arm.as_deref().unwrap_or(""), &stat.text], plot.draw())
}

fn in_arm(arm: Option<&str>) -> String {
    arm.map(|arm| format!(" in {arm}")).unwrap_or_default()
}
