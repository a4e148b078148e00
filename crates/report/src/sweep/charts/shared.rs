//! What several kinds of chart share.

use indexmap::IndexMap;
use sweepgate_analysis::report::{CellReport, Report, StatInfo};
use sweepgate_core::text::file_stem;

use crate::chart::{Chart, PlotAxis, Rule};
use crate::format;

/// The most rows that a chart of cells has.
pub(super) const MOST_ROWS: usize = 24;

/// A chart with its topic: its kind, and then the stats, metrics or knobs that it is about.
pub struct Figure {
    pub topic: Vec<String>,
    pub chart: Chart,
}

impl Figure {
    /// Names the chart after the topic's words, such as `estimates-median-survival_s`.
    pub(super) fn new(topic: &[&str], chart: Chart) -> Self {
        let words = topic.join(" ").to_lowercase();
        let words = words.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let stem = file_stem(&Vec::from_iter(words.filter(|word| !word.is_empty())).join("-"));
        Self {
            topic: topic.iter().map(|&word| word.to_owned()).collect(),
            chart: chart.named(&stem),
        }
    }
}

pub(super) fn axis(stat: &StatInfo) -> PlotAxis {
    PlotAxis::stat(&stat.text, &stat.unit, stat.is_rate)
}

/// The thresholds on `stat` that hold for most of the `plotted` cells. A line for a gate
/// on only a few of them would mislead.
pub(super) fn gate_rules(
    report: &Report,
    stat: &StatInfo,
    plotted: impl Fn(&CellReport) -> bool,
) -> Vec<Rule> {
    const MOST: usize = 4;
    let cells = report.cells.iter().filter(|cell| plotted(cell));
    let total = cells.clone().count();
    let gates = cells.flat_map(|cell| &cell.gates);
    let gates = gates.filter(|gate| report.gates[gate.gate].is_on(stat));
    let mut tally: IndexMap<(u64, &str), usize> = IndexMap::new();
    for (at, side) in gates.flat_map(|gate| gate.limits.into_iter().zip(["above", "below"])) {
        *tally.entry((at.to_bits(), side)).or_default() += usize::from(at.is_finite());
    }
    let rule = |((bits, side), _)| {
        let at = f64::from_bits(bits);
        Rule::new(at, format!("gate: {side} {}", format::value(at, stat.is_rate)))
    };
    tally.into_iter().filter(|(_, cells)| 2 * cells > total).take(MOST).map(rule).collect()
}

/// Ends a subtitle where a chart leaves cells out.
pub(super) fn selection(shown: usize, total: usize) -> String {
    if shown < total {
        format!(" The {shown} cells that matter most, of {total}.")
    } else {
        String::new()
    }
}
