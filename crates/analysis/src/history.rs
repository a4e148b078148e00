//! What a folder remembers of each of its sweeps.
//!
//! Serialising [`History`] gives the JSON of `history`. [`SweepSummary`] is also stored, so its
//! fields may be added to and never changed.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::report::{Outcome, Report, StatValue, Verdict};

#[derive(Clone, Debug, Serialize)]
pub struct History {
    pub format: u32,
    pub name: String,
    /// Oldest first.
    pub sweeps: Vec<PastSweep>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PastSweep {
    pub number: i64,
    /// False once `prune` has deleted them.
    pub has_runs: bool,
    #[serde(flatten)]
    pub summary: SweepSummary,
}

/// All of it is empty for a sweep of format 1.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SweepSummary {
    /// RFC 3339, in UTC.
    pub time: Option<String>,
    pub commit: Option<String>,
    /// Tracked files differed from the commit.
    pub modified: bool,
    pub outcome: Option<Outcome>,
    /// Gate by gate, and within one those most worth showing first.
    pub stats: Vec<GatedStat>,
}

/// A gate's stat in one cell or group. A number that is not finite is `None`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GatedStat {
    /// The check, and how it is grouped.
    pub check: String,
    pub stat: String,
    /// The cell, or the cells that are pooled; empty for all of them.
    pub cell: String,
    /// Empty unless the stat is split.
    pub group: String,
    pub value: Option<f64>,
    pub ci: [Option<f64>; 2],
    /// The stat must lie above the first and below the second.
    pub limits: [Option<f64>; 2],
    pub verdict: Verdict,
    pub is_rate: bool,
    /// The value is the change from the previous step along a knob.
    pub is_step: bool,
}

impl GatedStat {
    pub fn all_in(report: &Report) -> Vec<Self> {
        let finite = |value: f64| value.is_finite().then_some(value);
        let interval = |estimate: &StatValue| estimate.ci.map_or([None; 2], |ci| ci.map(finite));
        let cells = report.ranking.iter().map(|&at| &report.cells[at]);
        let mut gates: Vec<_> =
            cells.flat_map(|cell| cell.gates.iter().map(move |gate| (cell, gate))).collect();
        gates.sort_by_key(|(_, gate)| gate.gate);
        let stats: HashMap<_, _> = report.stats.iter().map(|stat| (&stat.text, stat)).collect();
        let mut all = Vec::new();
        for (cell, gate) in gates {
            let stat = report.gates[gate.gate].stat.as_ref().and_then(|text| stats.get(text));
            all.extend(stat.zip(gate.pooled).map(|(stat, estimate)| Self {
                check: gate.title(),
                stat: stat.text.clone(),
                cell: cell.name.clone(),
                group: String::new(),
                value: finite(estimate.value),
                ci: interval(&estimate),
                limits: gate.limits.map(finite),
                verdict: gate.verdict,
                is_rate: stat.is_rate,
                is_step: false,
            }));
        }
        for breakdown in report.breakdowns.iter().filter(|breakdown| breakdown.is_gate) {
            for line in &breakdown.lines {
                for group in line.worst.iter().map(|&at| &line.groups[at]) {
                    all.extend(group.verdict.map(|verdict| Self {
                        check: breakdown.title.clone(),
                        stat: group.stat.clone(),
                        cell: line.name.clone(),
                        group: group.label.clone(),
                        value: finite(group.estimate.value),
                        ci: interval(&group.estimate),
                        limits: group.limits.map(finite),
                        verdict,
                        is_rate: breakdown.stat.is_rate,
                        is_step: group.from.is_some(),
                    }));
                }
            }
        }
        all
    }

    /// Whether both measure one thing, whatever their gates demand of it.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.stat, &self.cell, &self.group, self.is_step)
            == (&other.stat, &other.cell, &other.group, other.is_step)
    }
}
