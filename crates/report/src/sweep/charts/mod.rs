//! Which charts a sweep gets. Their number is bounded, and those that show a flag come first.

mod baseline;
mod distributions;
mod estimates;
mod knobs;

use indexmap::IndexMap;
use serde::Serialize;
use sweepgate_analysis::report::{CellReport, Report, StatInfo};
use sweepgate_core::text::file_stem;

use crate::chart::{Axis, Chart, Rule};
use crate::format;

/// The most rows that a chart of cells has.
const MOST_ROWS: usize = 24;

pub(super) struct Figure {
    pub topic: Topic,
    /// The file's name, without folder or extension.
    pub stem: String,
    pub chart: Chart,
}

/// What a chart is about. In a request, `None` stands for any stat or metric.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(super) enum Topic {
    Estimates(Option<String>),
    AllCells,
    Differences(Option<String>),
    Ratios,
    Distribution(Option<String>),
    Survival(Option<String>),
    Importance,
    /// A knob and a stat.
    Response(Option<(String, String)>),
    HeatMap,
}

/// Hands out each figure once.
pub(super) struct Gallery<'a> {
    figures: &'a [Figure],
    placed: Vec<bool>,
}

pub(super) struct Placed<'a> {
    pub figure: &'a Figure,
    /// It already stands further up, so a link will do.
    pub is_repeat: bool,
}

pub(super) fn figures(report: &Report) -> Vec<Figure> {
    let kinds = [estimates::figures, baseline::figures, distributions::figures, knobs::figures];
    let mut figures: Vec<Figure> = kinds.iter().flat_map(|figures| figures(report)).collect();
    for index in 1..figures.len() {
        if figures[..index].iter().any(|earlier| earlier.stem == figures[index].stem) {
            figures[index].stem += &format!("--{index}");
        }
    }
    figures
}

impl Figure {
    /// Named after its kind and the words of `about`, such as `estimates-median-survival_s`.
    fn new(topic: Topic, kind: &str, about: &[&str], chart: Chart) -> Self {
        let about = about.join(" ").to_lowercase();
        let words = about
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty());
        let stem = file_stem(&[kind].into_iter().chain(words).collect::<Vec<_>>().join("-"));
        Self { topic, stem, chart }
    }
}

impl<'a> Gallery<'a> {
    pub fn new(figures: &'a [Figure]) -> Self {
        Self { figures, placed: vec![false; figures.len()] }
    }

    /// A request for one chart always gets it; a request for any gets those not yet placed.
    pub fn place(&mut self, topic: &Topic) -> Vec<Placed<'a>> {
        use Topic::{Differences, Distribution, Estimates, Response, Survival};
        let is_any = matches!(
            topic,
            Estimates(None)
                | Differences(None)
                | Distribution(None)
                | Survival(None)
                | Response(None)
        );
        let mut found = Vec::new();
        for (figure, placed) in self.figures.iter().zip(&mut self.placed) {
            let is_of_kind = std::mem::discriminant(&figure.topic) == std::mem::discriminant(topic);
            if figure.topic == *topic || (is_any && is_of_kind && !*placed) {
                found.push(Placed { figure, is_repeat: std::mem::replace(placed, true) });
            }
        }
        found
    }
}

/// The gated stats, then the others.
fn gated_first(report: &Report) -> Vec<&StatInfo> {
    let mut stats: Vec<_> = report.stats.iter().collect();
    stats.sort_by_key(|stat| !report.gates.iter().any(|gate| gate.is_on(stat)));
    stats
}

fn axis(stat: &StatInfo) -> Axis {
    Axis::stat(&stat.text, &stat.unit, stat.is_rate)
}

/// The thresholds on `stat` that hold for most of the `plotted` cells. A line for a gate
/// on only a few of them would mislead.
fn gate_rules(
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
fn selection(shown: usize, total: usize) -> String {
    if shown < total {
        format!(" The {shown} cells that matter most, of {total}.")
    } else {
        String::new()
    }
}
