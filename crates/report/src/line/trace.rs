//! What the reports of `cliff` and `solve` share.

use sweepgate_core::text::count;
use sweepgate_search::line::{SearchLevel, Stage, Trace};

use crate::chart::{Chart, LineStyle, PlotAxis, PlotPoint, PlotSeries, XyPlot};
use crate::document::{Document, Table, Text, Tone};
use crate::format;

/// The option for four times the seeds, which halves the width of an interval.
pub(super) fn more_seeds(trace: &Trace) -> String {
    format!("`--seeds {}`", 4 * trace.confirmation.seeds.count)
}

/// ``, in arm `flat` ``, or nothing where the spec has no arms.
pub(super) fn in_arm(trace: &Trace) -> String {
    let arm = trace.arm.as_ref().map(|arm| format!(", in arm `{arm}`")).unwrap_or_default();
    if trace.over.is_empty() {
        arm
    } else {
        format!("{arm}, pooled over {}", sweepgate_core::text::list(&trace.over))
    }
}

/// The stat on the fresh seeds at a value played on them, without its interval.
pub(super) fn confirmed(trace: &Trace, value: f64) -> String {
    let level = trace.confirmation.at(value);
    level.map_or(format::NONE.to_owned(), |l| format::bounded(&l.estimate, trace.is_rate))
}

/// Lists every value played, those of `answer` marked, and says what the runs were.
pub(super) fn add_values(
    document: &mut Document,
    trace: &Trace,
    answer: &[f64],
    with_targets: bool,
    chart: Chart,
) {
    let stages = [&trace.search, &trace.confirmation];
    let mut values: Vec<f64> = stages.iter().flat_map(|s| &s.levels).map(|l| l.value).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    let knob = format::with_unit(&trace.knob, &trace.knob_unit);
    let mut table = Table::new([&knob, "search seeds", "target", "fresh seeds", "target", ""])
        .right_aligned(0..5);
    for value in values {
        let tone = if answer.contains(&value) { Tone::Strong } else { Tone::Plain };
        let mut row = vec![value.to_string()];
        for level in stages.map(|stage| stage.at(value)) {
            let target = level.and_then(|level| level.target).filter(|_| with_targets);
            let estimate = level.map(|level| format::estimate(&level.estimate, trace.is_rate));
            row.push(estimate.unwrap_or_default());
            row.push(target.map(|target| format::value(target, trace.is_rate)).unwrap_or_default());
        }
        row.push(if answer.contains(&value) { "◀" } else { "" }.to_owned());
        table.row(row.into_iter().map(|text| Text::new(text, tone)));
    }
    let [search, fresh] = stages.map(|stage| {
        format!("{} from {}", count(stage.seeds.count as usize, "seed"), stage.seeds.from)
    });
    let failed = match trace.failed {
        0 => String::new(),
        failed => format!(" {failed} failed, as `max_failed` allows; values describe the others."),
    };
    document
        .section(format::with_unit(&trace.stat, &trace.stat_unit))
        .table(table)
        .chart(chart)
        .note(format!(
            "{}, on {search} and {fresh}.{failed} Intervals are 95%.",
            count(trace.runs as usize, "run")
        ));
}

/// The stat along the knob on both sets of seeds.
pub(super) fn plot(trace: &Trace, title: String, subtitle: String) -> XyPlot {
    let points = |stage: &Stage| -> Vec<PlotPoint> {
        let point = |level: &SearchLevel| {
            PlotPoint::new(level.value, level.estimate.value, level.estimate.ci)
        };
        stage.levels.iter().map(point).collect()
    };
    XyPlot {
        title: title.replace('`', ""),
        subtitle: subtitle.replace('`', ""),
        x: PlotAxis::new(&trace.knob, &trace.knob_unit),
        y: PlotAxis::stat(&trace.stat, &trace.stat_unit, trace.is_rate),
        series: vec![
            PlotSeries::nth(0, "search seeds", points(&trace.search))
                .joined(LineStyle::Solid)
                .banded(),
            PlotSeries::nth(1, "fresh seeds", points(&trace.confirmation)),
        ],
        ..XyPlot::default()
    }
}
