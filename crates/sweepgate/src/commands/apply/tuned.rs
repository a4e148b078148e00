//! What `tune` leaves for `apply --tuned`: its answer, and the files that it holds for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sweepgate_core::{KnobValues, Value};
use sweepgate_report::File;
use sweepgate_spec::command::CommandSpec;
use sweepgate_spec::{Plan, RunSource};
use sweepgate_sweep::{command_digest, patched_file_digests};

use crate::exit::Problem;

const FILE_NAME: &str = "tuned.patch.json";

#[derive(Serialize, Deserialize)]
pub(in crate::commands) struct TunedPatch {
    command: String,
    /// A digest of each file that a knob or the seed lies in.
    pub files: BTreeMap<String, String>,
    /// What every tuned cell was confirmed with.
    #[serde(deserialize_with = "scalars")]
    pub knobs: KnobValues,
    /// The knobs in files that the tuned cells differ in.
    pub varying: BTreeSet<String>,
}

impl TunedPatch {
    /// The file for a confirmed `answer`, if any knob of the plan lies in a file.
    pub fn file(plan: &Plan, answer: &KnobValues) -> Option<File> {
        let RunSource::Command(command) = &plan.player else { return None };
        command.patches.knobs().next()?;
        let cells = plan.tune.as_ref()?.cells.iter().map(|&id| plan.vary(&plan.cells[id], answer));
        let settings: Vec<_> = cells.flatten().map(|cell| plan.setting(&cell)).collect();
        let (mut knobs, mut varying) = (KnobValues::new(), BTreeSet::new());
        for (name, value) in settings.iter().flatten() {
            if settings.iter().all(|other| other.get(name) == Some(value)) {
                knobs.insert(name.clone(), value.clone());
            } else if command.patches.has_knob(name) {
                varying.insert(name.clone());
            }
        }
        let (command, files) = (command_digest(command), patched_file_digests(command));
        let bytes = sweepgate_report::json(&Self { command, files, knobs, varying });
        Some(File { path: FILE_NAME.to_owned(), bytes })
    }

    pub(super) fn read(dir: &Path, command: &CommandSpec) -> Result<Self, Problem> {
        let bytes = std::fs::read(dir.join(FILE_NAME)).unwrap_or_default();
        let why = match serde_json::from_slice::<Self>(&bytes) {
            Ok(tuned) if tuned.command == command_digest(command) => return Ok(tuned),
            Ok(_) => "was tuned under another `command` section",
            Err(_) => "holds no setting that `tune` has confirmed",
        };
        Err(Problem::bad_input(format!("{} {why}; run `tune` on this spec", dir.display())))
    }
}

/// A list comes back as its text, which is enough: no file takes one.
fn scalars<'de, D: serde::Deserializer<'de>>(source: D) -> Result<KnobValues, D::Error> {
    let value = |json: serde_json::Value| match json {
        serde_json::Value::Bool(flag) => Value::Bool(flag),
        serde_json::Value::String(label) => label.as_str().into(),
        other => other.as_f64().map_or_else(|| other.to_string().as_str().into(), Value::Number),
    };
    let values = BTreeMap::<String, serde_json::Value>::deserialize(source)?;
    Ok(values.into_iter().map(|(name, json)| (name, value(json))).collect())
}
