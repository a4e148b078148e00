//! Every cell, as the data from which the page's script draws one page of the table at a time.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;
use sweepgate_analysis::frames::StatsPivot;
use sweepgate_analysis::report::{
    BaselineComparison, CellReport, Decides, Report, StatInfo, Verdict,
};

use super::select::{reading, stat_heading};
use crate::CellCommand;
use crate::format::{self, harmless};

#[derive(Serialize)]
pub(super) struct BrowserData<'a> {
    stats: Vec<String>,
    knobs: Vec<String>,
    gates: Vec<String>,
    /// Those most worth showing first.
    cells: Vec<BrowserCell<'a>>,
}

/// Arrays stand in for objects where ten thousand cells would repeat the keys.
#[derive(Serialize)]
struct BrowserCell<'a> {
    name: String,
    role: &'static str,
    verdict: Option<Verdict>,
    runs: usize,
    failed: usize,
    missing: u64,
    /// The number to sort by, the value in words, and its interval.
    stats: Vec<(f64, String, String)>,
    knobs: Vec<String>,
    /// A position in [`BrowserData::gates`], the verdict and the evidence.
    gates: Vec<(usize, Verdict, &'a str)>,
    flags: Vec<(&'static str, String)>,
    /// Further rows of stats, each after its label.
    more: Vec<Vec<String>>,
    /// The command, up to the seed.
    replay: String,
    /// What each seed is worth replaying for. Seeds are text, as JavaScript rounds large numbers.
    seeds: Vec<(String, String)>,
}

pub(super) fn cells<'a>(
    report: &'a Report,
    stats: &StatsPivot,
    replay: &CellCommand,
) -> BrowserData<'a> {
    let comparisons = report.comparisons.chunk_by(|a, b| a.cell == b.cell);
    let comparisons: HashMap<&str, _> = comparisons.map(|all| (&*all[0].cell, all)).collect();
    let cell = |&position: &usize| {
        let cell = &report.cells[position];
        let comparisons = comparisons.get(&*cell.name).copied().unwrap_or_default();
        let pooled = |stat: &StatInfo| match stats.pooled(&cell.name, &stat.text) {
            Some(found) if !found.value.is_nan() => {
                let interval = found.ci.map(|ci| format::interval(ci, stat.is_rate));
                // JSON has no infinity.
                (
                    found.value.clamp(f64::MIN, f64::MAX),
                    format::bounded(&found, stat.is_rate),
                    interval.unwrap_or_default(),
                )
            }
            _ => (f64::NAN, format::NONE.to_owned(), String::new()),
        };
        let knob = |name| {
            cell.knobs.get(name).map(|value| harmless(&value.to_string())).unwrap_or_default()
        };
        BrowserCell {
            name: harmless(&cell.name),
            role: role(cell),
            verdict: cell.verdict,
            runs: cell.pooled.runs,
            failed: cell.pooled.failed,
            missing: cell.missing,
            stats: report.stats.iter().map(pooled).collect(),
            knobs: report.varied.keys().map(knob).collect(),
            gates: cell.gates.iter().map(|gate| (gate.gate, gate.verdict, &*gate.detail)).collect(),
            flags: cell
                .flags
                .iter()
                .map(|flag| (flag.kind.as_str(), harmless(&flag.detail)))
                .collect(),
            more: more(report, stats, cell, comparisons),
            replay: replay.of(&cell.name),
            seeds: if report.can_replay { seeds(cell) } else { Vec::new() },
        }
    };
    let gates = report.gates.iter().map(|gate| {
        let name = format::gate_prefix(gate.name.as_deref());
        harmless(&format!("{name}`{}`", gate.check))
    });
    BrowserData {
        stats: report.stats.iter().map(|stat| harmless(&stat_heading(stat))).collect(),
        knobs: report.varied.keys().map(|knob| harmless(knob)).collect(),
        gates: gates.collect(),
        cells: report.ranking.par_iter().map(cell).collect(),
    }
}

/// Each block, the quartiles, the baseline and each run's value, as far as the cell has them.
fn more(
    report: &Report,
    stats: &StatsPivot,
    cell: &CellReport,
    comparisons: &[BaselineComparison],
) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    let mut add = |label: String, text: &dyn Fn(&StatInfo) -> Option<String>| {
        let texts: Vec<_> =
            report.stats.iter().map(|stat| text(stat).unwrap_or_default()).collect();
        if texts.iter().any(|text| !text.is_empty()) {
            rows.push([harmless(&label)].into_iter().chain(texts).collect());
        }
    };
    for name in cell.blocks.keys().filter(|_| cell.blocks.len() > 1) {
        add(format!("block {name}"), &|stat| {
            Some(format::estimate(&stats.in_block(&cell.name, name, &stat.text)?, stat.is_rate))
        });
    }
    add("middle half of the runs".to_owned(), &|stat| {
        let [low, high] =
            stat.quartiles.as_ref()?.each_ref().map(|key| stats.pooled(&cell.name, key));
        Some(format!("{} to {}", format::bounded(&low?, false), format::bounded(&high?, false)))
    });
    if let Some(first) = comparisons.first() {
        let by_stat: HashMap<_, _> = comparisons.iter().map(|found| (&found.stat, found)).collect();
        add(format!("against {}", first.baseline), &|stat| {
            let found = by_stat.get(&stat.text)?;
            let difference = format::difference(found.difference, found.ci, stat.is_rate);
            Some(format!("{difference}, {}", reading(found)))
        });
    }
    if let Some(values) = &cell.values {
        for (run, seed) in values.seeds.iter().enumerate() {
            add(format!("seed {seed}"), &|stat| {
                Some(format::value(*values.stats.get(&stat.text)?.get(run)?, false))
            });
        }
    }
    rows
}

/// What a cell means for the outcome, in a word or two.
fn role(cell: &CellReport) -> &'static str {
    match (cell.decides, cell.is_baseline) {
        (Some(Decides::All), false) => "must pass",
        (Some(Decides::All), true) => "baseline, must pass",
        (Some(Decides::Any), false) => "candidate",
        (Some(Decides::Any), true) => "baseline, candidate",
        (None, true) => "baseline",
        (None, false) => "",
    }
}

fn seeds(cell: &CellReport) -> Vec<(String, String)> {
    let notable = cell.seeds.iter().flat_map(|seeds| {
        let [first, last] = match seeds.is_lower_better {
            Some(true) => [("Worst", seeds.highest), ("Best", seeds.lowest)],
            Some(false) => [("Worst", seeds.lowest), ("Best", seeds.highest)],
            None => [("Lowest", seeds.lowest), ("Highest", seeds.highest)],
        };
        [first, ("Median", seeds.median), last].map(|(rank, (seed, value))| {
            (format!("{rank}: {} {}", seeds.metric, format::value(value, false)), seed)
        })
    });
    let failed = cell
        .failures
        .iter()
        .take(3)
        .map(|run| (format!("Failed: {}", format::shortened(&run.cause, 200)), run.seed));
    notable.chain(failed).map(|(why, seed)| (harmless(&why), seed.to_string())).collect()
}
