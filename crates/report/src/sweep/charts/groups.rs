//! A chart for each grouped stat: a matchup matrix, a funnel, a curve, or a row for each group.

use indexmap::{IndexMap, IndexSet};
use sweepgate_analysis::report::{
    Breakdown, BreakdownKind, BreakdownLine, GroupReport, Report, Verdict,
};
use sweepgate_core::Value;
use sweepgate_core::text::grouped;

use super::shared::{Figure, MOST_ROWS, axis};
use crate::chart::{
    Chart, Colour, HeatPlot, LineStyle, Mark, MarkedRange, PlotAxis, PlotPoint, PlotRow,
    PlotSeries, RowPlot, Rule, SeriesStyle, Square, XyPlot,
};
use crate::format;
use crate::sweep::select::{MatchupGrid, groups_to_show};

const MOST_CHARTS: usize = 10;
const MOST_SERIES: usize = 6;
const MOST_IN_A_ROW: usize = 3;
const MOST_MARKED_STEPS: usize = 4;
const MOST_POINTS: usize = 400;

pub(super) fn figures(report: &Report) -> Vec<Figure> {
    let figure = |breakdown: &Breakdown| {
        let line = breakdown.lines.first().filter(|line| !line.groups.is_empty())?;
        let chart = match breakdown.kind {
            _ if breakdown.keys.is_empty() => {
                (breakdown.lines.len() > 1).then(|| pools(breakdown))?
            }
            BreakdownKind::Matchups => matrix(breakdown, line),
            BreakdownKind::Table | BreakdownKind::Funnel => rows(breakdown, line),
            BreakdownKind::Curve | BreakdownKind::Trend => curves(breakdown),
        };
        Some(Figure::new(&["groups", breakdown.heading()], chart))
    };
    report.breakdowns.iter().filter_map(figure).take(MOST_CHARTS).collect()
}

fn intervals(breakdown: &Breakdown) -> &'static str {
    if breakdown.is_band {
        "With the 90% intervals that decide a band."
    } else {
        "With 95% intervals."
    }
}

fn title(breakdown: &Breakdown, lines: &[BreakdownLine]) -> String {
    let whole = format::gate_prefix(breakdown.name.as_deref()) + &breakdown.title;
    match lines {
        [line] if breakdown.lines.len() > 1 => format!("{whole} in {}", line.name),
        _ => whole,
    }
}

fn has_bars(breakdown: &Breakdown) -> bool {
    breakdown.kind == BreakdownKind::Funnel || breakdown.stat.text.starts_with("share(")
}

fn mark(key: usize, group: &GroupReport) -> Mark {
    Mark { key, value: group.estimate.value, ci: group.estimate.ci }
}

/// A row without its marks.
fn row(breakdown: &Breakdown, label: &str, group: &GroupReport) -> PlotRow {
    let value = format::bounded(&group.estimate, breakdown.stat.is_rate);
    let note = match (breakdown.kind, group.verdict) {
        (BreakdownKind::Funnel, _) if group.runs == 0 => "nobody got here".to_owned(),
        (BreakdownKind::Funnel, _) => format!("{value} of {}", grouped(group.runs)),
        (_, Some(verdict)) => format!("{value}  {}", format::verdict(verdict)),
        (_, None) => value,
    };
    PlotRow {
        label: label.to_owned(),
        note,
        note_colour: group.verdict.map_or(Colour::Muted, Colour::of),
        passing: group.verdict.map(|_| group.limits),
        ..PlotRow::default()
    }
}

fn row_plot(
    breakdown: &Breakdown,
    title: String,
    more: &str,
    keys: Vec<SeriesStyle>,
    rows: Vec<PlotRow>,
) -> Chart {
    let gate = if breakdown.is_gate { " Shaded is where the gate passes." } else { "" };
    let (subtitle, axis) = (format!("{more}{}{gate}", intervals(breakdown)), axis(&breakdown.stat));
    RowPlot {
        title,
        subtitle,
        axis: axis.covering(has_bars(breakdown).then_some(0.0)),
        keys,
        rows,
        rules: Vec::new(),
    }
    .draw()
}

fn pools(breakdown: &Breakdown) -> Chart {
    let groups =
        breakdown.lines.iter().flat_map(|line| line.groups.iter().map(move |group| (line, group)));
    let rows = groups.take(MOST_ROWS).map(|(line, group)| PlotRow {
        marks: vec![mark(0, group)],
        ..row(breakdown, &line.name, group)
    });
    row_plot(breakdown, title(breakdown, &[]), "", vec![SeriesStyle::nth(0, "")], rows.collect())
}

fn rows(breakdown: &Breakdown, first: &BreakdownLine) -> Chart {
    let lines = &breakdown.lines
        [..breakdown.lines.len().min(if breakdown.is_gate { 1 } else { MOST_IN_A_ROW })];
    let groups = groups_to_show(breakdown, first, MOST_ROWS);
    let of_group = |group: &&GroupReport| {
        let in_line = |(key, line): (usize, &BreakdownLine)| {
            Some(mark(key, line.groups.iter().find(|g| g.by == group.by)?))
        };
        let row = row(breakdown, &group.label, group);
        let note = if lines.len() == 1 { row.note.clone() } else { String::new() };
        PlotRow { marks: lines.iter().enumerate().filter_map(in_line).collect(), note, ..row }
    };
    let key = |(index, line): (usize, &BreakdownLine)| {
        let style = SeriesStyle::nth(index, if lines.len() > 1 { &line.name } else { "" });
        SeriesStyle { marker: style.marker.filter(|_| !has_bars(breakdown)), ..style }
    };
    let mut more = String::new();
    if breakdown.kind == BreakdownKind::Funnel {
        more += "Of the runs that reach each stage, the share that end there. ";
    }
    if groups.len() < first.groups.len() {
        more += &format!(
            "The {} groups that matter most, of {}. ",
            groups.len(),
            grouped(first.groups.len())
        );
    }
    row_plot(
        breakdown,
        title(breakdown, lines),
        &more,
        lines.iter().enumerate().map(key).collect(),
        groups.iter().map(of_group).collect(),
    )
}

fn matrix(breakdown: &Breakdown, line: &BreakdownLine) -> Chart {
    let MatchupGrid { players, squares } = MatchupGrid::of(line);
    let square = |group: &Option<&GroupReport>| Square {
        value: group.map_or(f64::NAN, |group| group.estimate.value),
        passes: false,
        sign: match group.and_then(|group| group.verdict) {
            Some(Verdict::Fail) => Some('✗'),
            Some(Verdict::Inconclusive) => Some('?'),
            _ => None,
        },
    };
    let gate = if breakdown.is_gate { " ✗ fails the gate, and ? is unsettled." } else { "" };
    let plot = HeatPlot {
        title: title(breakdown, std::slice::from_ref(line)),
        subtitle: format!(
            "Each player's score against each rival, over both seats; the strongest is on top.{gate}"
        ),
        y: PlotAxis {
            categories: players.iter().rev().cloned().collect(),
            ..PlotAxis::new("player", "")
        },
        x: PlotAxis { categories: players, ..PlotAxis::new("rival", "") },
        is_rate: breakdown.stat.is_rate,
        even: breakdown.stat.is_rate.then_some(0.5),
        squares: squares.iter().rev().map(|row| row.iter().map(square).collect()).collect(),
    };
    plot.draw()
}

/// A series for each line and each value of the other keys, over the last key.
fn curves(breakdown: &Breakdown) -> Chart {
    let (last, is_trend) = (breakdown.keys.len() - 1, breakdown.kind == BreakdownKind::Trend);
    let mut all: IndexMap<String, Vec<&GroupReport>> = IndexMap::new();
    let mut lines: Vec<&BreakdownLine> = breakdown.lines.iter().take(MOST_SERIES).collect();
    lines.sort_by_key(|line| line.first_cell);
    for line in &lines {
        for group in &line.groups {
            let name = (breakdown.lines.len() > 1).then(|| line.name.clone());
            let parts: Vec<String> = name
                .into_iter()
                .chain(group.by.values().take(last).map(Value::to_string))
                .collect();
            all.entry(parts.join(", ")).or_default().push(group);
        }
    }
    all.truncate(MOST_SERIES);
    let groups = || all.values().flatten();
    let places = || groups().flat_map(|group| group.from.iter().chain([&group.by[last]]));
    let is_numeric = places().all(|value| matches!(value, Value::Number(_)));
    let categories: IndexSet<String> =
        places().filter(|_| !is_numeric).map(Value::to_string).collect();
    let x = |value: &Value| {
        categories
            .get_index_of(&value.to_string())
            .map_or(value.as_number(), |at| Some(at as f64))
            .unwrap_or(f64::NAN)
    };

    let series = |(index, (name, groups)): (usize, (&String, &Vec<&GroupReport>))| {
        let start =
            groups[0].from.as_ref().zip(groups[0].levels).map(|(from, [level, _])| (from, level));
        let rest = groups
            .iter()
            .step_by(groups.len().div_ceil(MOST_POINTS))
            .map(|g| (&g.by[last], g.levels.map_or(g.estimate, |[_, after]| after)));
        let points = start
            .into_iter()
            .chain(rest)
            .map(|(at, found)| PlotPoint::new(x(at), found.value, found.ci));
        let series = PlotSeries::nth(index, name, points).joined(LineStyle::Solid);
        if groups.len() > MOST_ROWS / 2 { series.banded().without_markers() } else { series }
    };
    let mut steps: IndexMap<[u64; 2], Vec<&str>> = IndexMap::new();
    for (name, groups) in &all {
        for group in groups.iter().filter(|group| group.verdict == Some(Verdict::Fail)) {
            let ends = [group.from.as_ref().unwrap_or(&group.by[last]), &group.by[last]];
            steps.entry(ends.map(|at| x(at).to_bits())).or_default().push(name);
        }
    }
    let step = |([from, to], names): ([u64; 2], Vec<&str>)| {
        let label = if all.len() > 1 {
            format!("fails for {}", names.join(", "))
        } else {
            "fails".to_owned()
        };
        MarkedRange::new(f64::from_bits(from), f64::from_bits(to), label)
    };
    let limits = groups()
        .filter(|group| group.verdict.is_some() && !is_trend)
        .map(|group| group.limits)
        .collect::<Vec<_>>();
    let shared = limits.first().filter(|first| limits.iter().all(|other| other == *first));
    let rule =
        |&at: &f64| Rule::new(at, format!("gate: {}", format::value(at, breakdown.stat.is_rate)));
    let is_of_items = breakdown.keys[last] == "key" && !is_trend;
    let survivors =
        if is_of_items { " Later items describe only the runs that got that far." } else { "" };
    let plot = XyPlot {
        title: title(breakdown, &[]),
        subtitle: format!("{}{survivors}", intervals(breakdown)),
        x: PlotAxis {
            whole: places()
                .all(|value| value.as_number().is_some_and(|number| number.fract() == 0.0)),
            categories: categories.iter().cloned().collect(),
            ..PlotAxis::new(
                if is_of_items { "position in the list" } else { &breakdown.keys[last] },
                "",
            )
        },
        y: axis(&breakdown.stat).covering(is_of_items.then_some(0.0)),
        series: all.iter().enumerate().map(series).collect(),
        ranges: steps.into_iter().take(MOST_MARKED_STEPS).map(step).collect(),
        y_rules: shared.into_iter().flatten().filter(|at| at.is_finite()).map(rule).collect(),
        ..XyPlot::default()
    };
    plot.draw()
}
