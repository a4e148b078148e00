//! Every cell as JSON, from which the page's script draws one page of the table at a time.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;
use sweepgate_analysis::report::{CellReport, Comparison, Report, StatInfo, Summary, Verdict};

use crate::format::{self, harmless};
use crate::sweep::Context;
use crate::sweep::sections::{reading, role, stat_heading};

#[derive(Serialize)]
struct Data<'a> {
    stats: Vec<String>,
    knobs: Vec<String>,
    gates: Vec<String>,
    /// Those most worth showing first.
    cells: Vec<Cell<'a>>,
}

/// Arrays stand in for objects where ten thousand cells would repeat the keys.
#[derive(Serialize)]
struct Cell<'a> {
    name: String,
    role: &'static str,
    verdict: Option<Verdict>,
    runs: usize,
    failed: usize,
    missing: u64,
    /// The number to sort by, the value in words, and its interval.
    stats: Vec<(f64, String, String)>,
    knobs: Vec<String>,
    /// A position in [`Data::gates`], the verdict and the evidence.
    gates: Vec<(usize, Verdict, &'a str)>,
    flags: Vec<(&'static str, String)>,
    /// Further rows of stats, each after its label.
    more: Vec<Vec<String>>,
    /// The command, up to the seed.
    replay: String,
    /// What each seed is worth replaying for. Seeds are text, as JavaScript rounds large numbers.
    seeds: Vec<(String, String)>,
}

pub(super) fn json(report: &Report, context: &Context) -> String {
    let comparisons = report.comparisons.chunk_by(|a, b| a.cell == b.cell);
    let comparisons: HashMap<&str, _> = comparisons.map(|all| (&*all[0].cell, all)).collect();
    let cell = |&position: &usize| {
        let cell = &report.cells[position];
        Cell::new(report, cell, comparisons.get(&*cell.name).copied().unwrap_or_default(), context)
    };
    let gates = report.gates.iter().map(|gate| {
        let name = format::gate_prefix(gate.name.as_deref());
        harmless(&format!("{name}`{}`", gate.check))
    });
    let data = Data {
        stats: report.stats.iter().map(|stat| harmless(&stat_heading(stat))).collect(),
        knobs: report.varied.keys().map(|knob| harmless(knob)).collect(),
        gates: gates.collect(),
        cells: report.ranking.par_iter().map(cell).collect(),
    };
    // Inside a script element, only `<` can end the element or open a comment.
    serde_json::to_string(&data).expect("the data has no maps").replace('<', "\\u003c")
}

impl<'a> Cell<'a> {
    fn new(
        report: &Report,
        cell: &'a CellReport,
        comparisons: &[Comparison],
        context: &Context,
    ) -> Self {
        let pooled = |stat: &StatInfo| match cell.pooled.stats.get(&stat.text) {
            Some(found) if !found.value.is_nan() => {
                let interval = found.ci.map(|ci| format::interval(ci, stat.is_rate));
                (found.value, format::bounded(found, stat.is_rate), interval.unwrap_or_default())
            }
            _ => (f64::NAN, format::NONE.to_owned(), String::new()),
        };
        let knob = |name| {
            cell.knobs.get(name).map(|value| harmless(&value.to_string())).unwrap_or_default()
        };
        Self {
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
            more: more(report, cell, comparisons),
            replay: context.replay_of(&cell.name),
            seeds: if report.can_replay { seeds(cell) } else { Vec::new() },
        }
    }
}

/// Each block, the quartiles, the baseline and each run's value, as far as the cell has them.
fn more(report: &Report, cell: &CellReport, comparisons: &[Comparison]) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    let mut add = |label: String, text: &dyn Fn(&StatInfo) -> Option<String>| {
        let texts: Vec<_> =
            report.stats.iter().map(|stat| text(stat).unwrap_or_default()).collect();
        if texts.iter().any(|text| !text.is_empty()) {
            rows.push([harmless(&label)].into_iter().chain(texts).collect());
        }
    };
    for (name, Summary { stats, .. }) in cell.blocks.iter().filter(|_| cell.blocks.len() > 1) {
        add(format!("block {name}"), &|stat| {
            Some(format::estimate(stats.get(&stat.text)?, stat.is_rate))
        });
    }
    add("middle half of the runs".to_owned(), &|stat| {
        let [low, high] = stat.quartiles.as_ref()?.each_ref().map(|key| cell.pooled.stats.get(key));
        Some(format!("{} to {}", format::bounded(low?, false), format::bounded(high?, false)))
    });
    if let Some(first) = comparisons.first() {
        add(format!("against {}", first.baseline), &|stat| {
            let found = comparisons.iter().find(|comparison| comparison.stat == stat.text)?;
            Some(format!(
                "{}, {}",
                format::difference(found.difference, found.ci, stat.is_rate),
                reading(found)
            ))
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

fn seeds(cell: &CellReport) -> Vec<(String, String)> {
    let notable = cell.seeds.iter().flat_map(|seeds| {
        [("Worst", seeds.worst), ("Median", seeds.median), ("Best", seeds.best)].map(
            |(rank, (seed, value))| {
                (format!("{rank}: {} {}", seeds.metric, format::value(value, false)), seed)
            },
        )
    });
    let failed = cell
        .failures
        .iter()
        .take(3)
        .map(|run| (format!("Failed: {}", format::shortened(&run.cause, 200)), run.seed));
    notable.chain(failed).map(|(why, seed)| (harmless(&why), seed.to_string())).collect()
}
