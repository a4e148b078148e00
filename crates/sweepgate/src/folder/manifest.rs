//! `manifest.json`: what differs from one command to the next, and so stays out of the reports.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sweepgate_gates::Outcome;
use sweepgate_sweep::Executable;

use super::digest;
use crate::exit::Problem;

pub(super) const FILE_NAME: &str = "manifest.json";

/// What one command played.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Work {
    pub played: u64,
    pub seconds: f64,
    pub jobs: usize,
    pub fingerprints: Vec<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    #[serde(flatten)]
    pub work: Work,
    /// A digest of `printout`, and of what it and `files` were made from.
    pub inputs: String,
    /// The files of the last report, each with a digest of its content.
    pub files: BTreeMap<String, String>,
    /// The same for the files of searches and of `fit`.
    #[serde(default)]
    pub other_files: BTreeMap<String, String>,
    /// The spec whose default folder this is.
    #[serde(default)]
    pub spec: Option<PathBuf>,
    pub printout: Option<Printout>,
    /// The last report was of a `data` file, and not of whatever the folder's store holds.
    #[serde(default)]
    pub of_table: bool,
}

/// How the last report ended, and what it showed in the terminal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Printout {
    pub outcome: Outcome,
    pub text: String,
}

impl Manifest {
    /// The folder's manifest. Without a readable one, the reports are simply made again.
    pub fn read(dir: &Path) -> Self {
        parse(dir).unwrap_or_default()
    }

    /// Spares reading the executable again, if it is the one that last wrote to the folder.
    pub fn recall_executable(dir: &Path) {
        #[derive(Deserialize)]
        struct Stamp {
            executable: Executable,
        }
        if let Some(Stamp { executable }) = parse(dir) {
            executable.recall();
        }
    }

    pub(super) fn write(&self, dir: &Path) -> Result<(), Problem> {
        #[derive(Serialize)]
        struct Stamped<'a> {
            #[serde(flatten)]
            stamp: serde_json::Value,
            #[serde(flatten)]
            manifest: &'a Manifest,
        }
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let command: Vec<_> =
            std::env::args_os().map(|arg| arg.to_string_lossy().into_owned()).collect();
        let stamp = json!({
            "format": 1,
            "version": env!("CARGO_PKG_VERSION"),
            "command": command,
            "unix_time": now.as_secs(),
            "host": host(),
            "executable": Executable::running().ok(),
            "platform": format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS),
        });
        let bytes = sweepgate_report::json(&Stamped { stamp, manifest: self });
        Ok(sweepgate_sweep::write_atomically(&dir.join(FILE_NAME), &bytes)?)
    }

    /// The last report's printout, if that report was made from `inputs` and its files are intact.
    pub(super) fn current_printout(&self, dir: &Path, inputs: u64) -> Option<&Printout> {
        self.printout.as_ref().filter(|printout| {
            self.inputs == digest::of_report(inputs, printout.outcome, &printout.text)
                && self.files.contains_key("report.json")
                && self.files.iter().all(|(path, digest)| digest::matches(&dir.join(path), digest))
        })
    }

    /// Whether `dir` has another program's `manifest.json`. Beside a store, a file that is not JSON
    /// is ours, and damaged.
    pub(super) fn is_foreign(dir: &Path) -> bool {
        match parse::<serde_json::Value>(dir) {
            Some(json) => json.get("unix_time").is_none() || json.get("files").is_none(),
            None => dir.join(FILE_NAME).exists() && !dir.join(sweepgate_store::FILE_NAME).exists(),
        }
    }
}

fn parse<T: DeserializeOwned>(dir: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(dir.join(FILE_NAME)).ok()?).ok()
}

fn host() -> Option<String> {
    let variable =
        ["HOSTNAME", "COMPUTERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    variable.or_else(|| Some(std::fs::read_to_string("/etc/hostname").ok()?.trim().to_owned()))
}
