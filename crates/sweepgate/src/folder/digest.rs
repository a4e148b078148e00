//! Digests that tell whether a folder's reports are still current.

use std::hash::{Hash, Hasher};
use std::path::Path;

use sweepgate_analysis::BanTrial;
use sweepgate_analysis::diff::BuildComparison;
use sweepgate_core::{MetricKind, Value, Values};
use sweepgate_gates::Runs;
use sweepgate_sweep::Executable;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::cli::OutArgs;
use crate::project::Project;
use sweepgate_gates::Outcome;

pub(super) fn of_file(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

pub(super) fn matches(file: &Path, digest: &str) -> bool {
    std::fs::read(file).is_ok_and(|bytes| of_file(&bytes) == digest)
}

/// Covers all that reports are made from: the program, the spec, the flags and the runs.
pub(super) fn of_inputs(
    project: &Project,
    runs: &Runs,
    bans: &[BanTrial],
    against: Option<&BuildComparison>,
    out: &OutArgs,
) -> u64 {
    let mut hasher = Xxh3::new();
    let Project { plan, source, options, .. } = project;
    Executable::running().ok().map(|program| program.fingerprint).hash(&mut hasher);
    (&source.text, &plan.name, &options.set, &options.arms).hash(&mut hasher);
    (project.replay_command(out), project.portable_command("replay", out)).hash(&mut hasher);
    (plan.stopping, against.map(sweepgate_report::json)).hash(&mut hasher);
    format!("{bans:?} {:?}", plan.targets).hash(&mut hasher);
    // A data file or an earlier folder also decides these.
    format!("{:?}", (&plan.blocks, &plan.metrics, &plan.knobs, plan.is_seeded())).hash(&mut hasher);
    for (cell, table) in plan.cells.iter().zip(runs) {
        (&cell.name, &cell.arm, table.seeds(), format!("{:?}", table.failures())).hash(&mut hasher);
        (!plan.is_played(cell)).then(|| format!("{:?}", cell.set)).hash(&mut hasher);
        for column in table.columns() {
            column.name.hash(&mut hasher);
            match &column.values {
                Values::Numbers(values) => {
                    values.iter().map(|v| v.to_bits()).collect::<Vec<_>>().hash(&mut hasher)
                }
                Values::Bools(values) => values
                    .iter()
                    .map(|v| v.map_or(2, u8::from))
                    .collect::<Vec<_>>()
                    .hash(&mut hasher),
                values => {
                    let mut bytes = Vec::new();
                    for (row, value) in values.present() {
                        bytes.extend(row.to_le_bytes());
                        add_bytes(&value, &mut bytes);
                    }
                    bytes.hash(&mut hasher)
                }
            }
        }
    }
    hasher.finish()
}

fn add_bytes(value: &Value, bytes: &mut Vec<u8>) {
    let word = match value {
        Value::Number(number) => number.to_bits(),
        Value::Bool(flag) => u64::from(*flag),
        Value::Text(text) => text.len() as u64,
        Value::List(items) => items.len() as u64,
    };
    bytes.push(MetricKind::of(value) as u8);
    bytes.extend(word.to_le_bytes());
    bytes.extend(value.as_text().unwrap_or_default().as_bytes());
    value.as_list().unwrap_or_default().iter().for_each(|item| add_bytes(item, bytes));
}

/// Ties a printout to what it was made from, so that a damaged manifest cannot change an outcome.
pub(super) fn of_report(inputs: u64, outcome: Outcome, text: &str) -> String {
    let mut hasher = Xxh3::new();
    (inputs, outcome.as_str(), text).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
