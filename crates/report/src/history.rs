//! The report of `history`.

use indexmap::IndexMap;
use sweepgate_analysis::history::{GatedStat, History, PastSweep};
use sweepgate_core::text::count;

use crate::chart::{Chart, LineStyle, PlotAxis, PlotPoint, PlotSeries, Rule, XyPlot};
use crate::document::{Document, Table, Text, Tone};
use crate::format;

const MOST_ROWS: usize = 30;
const MOST_CHARTS: usize = 12;
const MOST_LINES: usize = 5;
/// Gates beyond this many go in a further table.
const GATES_PER_TABLE: usize = 3;
const COMMIT_DIGITS: usize = 7;

/// Follows the gates of the latest sweep that has any.
pub fn document(history: &History) -> Document {
    let sweeps = &history.sweeps;
    let title = Text::new(count(sweeps.len(), "sweep"), Tone::Strong);
    let mut document = Document::new(title, &history.name);
    let latest = sweeps.iter().map(|sweep| &sweep.summary.stats).rfind(|stats| !stats.is_empty());
    let mut gates = IndexMap::<&str, Vec<&GatedStat>>::new();
    for stat in latest.into_iter().flatten() {
        gates.entry(&stat.check).or_default().push(stat);
    }
    let leading: Vec<&GatedStat> = gates.values().map(|stats| stats[0]).collect();
    let shown = &sweeps[sweeps.len().saturating_sub(MOST_ROWS)..];
    let (first, others) = leading.split_at(leading.len().min(GATES_PER_TABLE));
    document.lead.table(table(shown, first, true));
    for stats in others.chunks(GATES_PER_TABLE) {
        document.section("Further gates").table(table(shown, stats, false));
    }
    let lead = &mut document.lead;
    if shown.iter().any(|sweep| sweep.summary.modified) {
        lead.note("A + after a commit stands for changes that were not committed.");
    }
    if gates.values().any(|stats| stats.len() > 1) || shown.len() < sweeps.len() {
        lead.note("--json has every sweep, cell and group.");
    }
    for (index, stats) in gates.values().take(MOST_CHARTS).enumerate() {
        lead.chart(chart(sweeps, stats).named(&format!("history.{}", index + 1)));
    }
    document
}

fn table(sweeps: &[PastSweep], stats: &[&GatedStat], with_origin: bool) -> Table {
    let origin = ["#", "time (UTC)", "commit", "outcome"].map(str::to_owned);
    let columns = if with_origin { origin.len() } else { 1 };
    let heading = |stat: &&GatedStat| format!("{} {}", quantity(stat), subject(stat));
    let header = origin.into_iter().take(columns).chain(stats.iter().map(heading));
    let mut table = Table::new(header).right_aligned(columns..);
    for sweep in sweeps {
        let summary = &sweep.summary;
        let time = summary.time.as_deref().and_then(|time| time.get(..16));
        let commit = summary.commit.as_deref().and_then(|commit| commit.get(..COMMIT_DIGITS));
        let sign = if summary.modified { "+" } else { "" };
        let origin: [Text; 4] = [
            sweep.number.to_string().into(),
            time.unwrap_or(format::NONE).replace('T', " ").into(),
            commit.map(|commit| format!("{commit}{sign}")).unwrap_or_default().into(),
            summary.outcome.map_or(format::NONE.into(), Text::outcome),
        ];
        let entry = |stat: &&GatedStat| match find(sweep, stat) {
            Some(found) => {
                let value = format::value(found.value.unwrap_or(f64::NAN), found.is_rate);
                let verdict = Text::verdict(found.verdict);
                let sign = verdict.words().chars().next().unwrap_or(' ');
                Text::new(format!("{value} {sign}"), verdict.tone())
            }
            None => format::NONE.into(),
        };
        table.row(origin.into_iter().take(columns).chain(stats.iter().map(entry)));
    }
    table
}

fn chart(sweeps: &[PastSweep], stats: &[&GatedStat]) -> Chart {
    let (first, drawn) = (stats[0], &stats[..stats.len().min(MOST_LINES)]);
    let line = |(index, stat): (usize, &&GatedStat)| {
        let point = |sweep: &PastSweep| {
            let GatedStat { value, ci: [low, high], .. } = *find(sweep, stat)?;
            let ci = (low.is_some() || high.is_some())
                .then_some([low.unwrap_or(f64::NEG_INFINITY), high.unwrap_or(f64::INFINITY)]);
            Some(PlotPoint::new(sweep.number as f64, value?, ci))
        };
        PlotSeries::nth(index, &subject(stat), sweeps.iter().filter_map(point))
            .joined(LineStyle::Solid)
    };
    let shares_limits = drawn.iter().all(|stat| stat.limits == first.limits);
    let limits = first.limits.into_iter().flatten().filter(|_| shares_limits);
    let rule = |at| Rule::new(at, format!("gate {}", format::value(at, first.is_rate)));
    let left_out = match stats.len() - drawn.len() {
        0 => String::new(),
        more => format!(" Not drawn: {more} more."),
    };
    let plot = XyPlot {
        title: first.check.clone(),
        subtitle: format!("Each sweep of this folder, with its interval.{left_out}"),
        x: PlotAxis { whole: true, ..PlotAxis::new("sweep", "") },
        y: PlotAxis::stat(&quantity(first), "", first.is_rate),
        series: drawn.iter().enumerate().map(line).collect(),
        y_rules: limits.map(rule).collect(),
        ..XyPlot::default()
    };
    plot.draw()
}

/// Prefers the same gate, since two gates on one stat have a verdict each.
fn find<'a>(sweep: &'a PastSweep, stat: &GatedStat) -> Option<&'a GatedStat> {
    let same = sweep.summary.stats.iter().filter(|other| other.is_same_as(stat));
    same.min_by_key(|other| other.check != stat.check)
}

fn quantity(stat: &GatedStat) -> String {
    if stat.is_step { format!("step in {}", stat.stat) } else { stat.stat.clone() }
}

fn subject(stat: &GatedStat) -> String {
    format::cell_and_group(&stat.cell, &stat.group)
}
