//! What `cliff` and `solve` found: the answer first, then the values played, and a chart.

pub mod cliff;
pub mod solve;

use sweepgate_core::text::count;
use sweepgate_search::line::{Level, Stage, Trace};

use crate::chart::{Axis, Line, Point, Series, XyPlot};
use crate::console::{BOLD, PLAIN, Page, Table, Text};
use crate::{Error, File, format};

/// Advice for a search that noise defeated: four times the seeds halve it.
fn more_seeds(trace: &Trace) -> String {
    format!("`--seeds {}`", 4 * trace.confirmation.seeds.count)
}

/// ``, in arm `flat` ``, or nothing where the spec has no arms.
fn in_arm(trace: &Trace) -> String {
    trace.arm.as_ref().map(|arm| format!(", in arm `{arm}`")).unwrap_or_default()
}

/// The stat on the fresh seeds at a value played on them, without its interval.
fn confirmed(trace: &Trace, value: f64) -> String {
    let level = trace.confirmation.at(value);
    level.map_or(format::NONE.to_owned(), |l| format::bounded(&l.estimate, trace.is_rate))
}

/// Lists every value played, those of `answer` marked, and says what the runs were.
fn add_values(page: &mut Page, trace: &Trace, answer: &[f64], with_targets: bool) {
    let stages = [&trace.search, &trace.confirmation];
    let mut values: Vec<f64> = stages.iter().flat_map(|s| &s.levels).map(|l| l.value).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    let knob = format::with_unit(&trace.knob, &trace.knob_unit);
    let mut table = Table::new([&knob, "search seeds", "target", "fresh seeds", "target", ""])
        .right_aligned(0..5);
    for value in values {
        let style = if answer.contains(&value) { BOLD } else { PLAIN };
        let mut row = vec![value.to_string()];
        for level in stages.map(|stage| stage.at(value)) {
            let target = level.and_then(|level| level.target).filter(|_| with_targets);
            let estimate = level.map(|level| format::estimate(&level.estimate, trace.is_rate));
            row.push(estimate.unwrap_or_default());
            row.push(target.map(|target| format::value(target, trace.is_rate)).unwrap_or_default());
        }
        row.push(if answer.contains(&value) { "◀" } else { "" }.to_owned());
        table.row(row.into_iter().map(|text| Text::styled(text, style)));
    }
    let [search, fresh] = stages.map(|stage| {
        format!("{} from {}", count(stage.seeds.count as usize, "seed"), stage.seeds.from)
    });
    page.heading(&format::with_unit(&trace.stat, &trace.stat_unit)).table(&table).note(&format!(
        "{}, on {search} and {fresh}. Intervals are 95%.",
        count(trace.runs as usize, "run")
    ));
}

/// The stat along the knob on both sets of seeds.
fn plot(trace: &Trace, title: String, subtitle: String) -> XyPlot {
    let points = |stage: &Stage| -> Vec<Point> {
        let point =
            |level: &Level| Point::new(level.value, level.estimate.value, level.estimate.ci);
        stage.levels.iter().map(point).collect()
    };
    XyPlot {
        title: title.replace('`', ""),
        subtitle: subtitle.replace('`', ""),
        x: Axis::new(&trace.knob, &trace.knob_unit),
        y: Axis::stat(&trace.stat, &trace.stat_unit, trace.is_rate),
        series: vec![
            Series::nth(0, "search seeds", points(&trace.search)).joined(Line::Solid).banded(),
            Series::nth(1, "fresh seeds", points(&trace.confirmation)),
        ],
        ..XyPlot::default()
    }
}

/// `NAME.json` and the chart, under names that no sweep's report uses.
fn files(name: &str, result: &impl serde::Serialize, plot: &XyPlot) -> Result<Vec<File>, Error> {
    let mut files = vec![File { path: format!("{name}.json"), bytes: crate::json(result) }];
    files.extend(plot.draw().files(name)?);
    Ok(files)
}
