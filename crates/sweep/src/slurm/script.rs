//! The batch script that each array task runs.

use std::path::{Path, PathBuf};

use sweepgate_core::text::shell_quote;

use crate::Error;

/// How a node starts this same sweep.
#[derive(Clone, Debug)]
pub struct Launcher {
    pub executable: PathBuf,
    pub working_dir: PathBuf,
    /// What follows `run` and a shard's own flags: `--set`, `--arm` and the spec.
    pub arguments: Vec<String>,
}

impl Launcher {
    /// Task 3 plays shard 3 into the folder `3` of `dir`.
    ///
    /// Users' text comes only after the first command, where Slurm no longer looks for `#SBATCH`
    /// lines, and only in quotes.
    pub(super) fn script(&self, dir: &Path, shards: u64) -> Result<String, Error> {
        let (executable, working_dir, dir) =
            (quoted(&self.executable)?, quoted(&self.working_dir)?, quoted(dir)?);
        let arguments: Vec<String> = self.arguments.iter().map(|word| shell_quote(word)).collect();
        let arguments = arguments.join(" ");
        Ok(format!(
            r#"#!/bin/sh
shard=$SLURM_ARRAY_TASK_ID
cd {working_dir} || exit 4
exec {executable} run --shard "$shard/{shards}" --out {dir}/"$shard" \
  --jobs "${{SLURM_CPUS_PER_TASK:-1}}" {arguments}
"#
        ))
    }
}

fn quoted(path: &Path) -> Result<String, Error> {
    let not_text =
        || Error::BadInput(format!("--slurm needs paths in UTF-8, unlike {}", path.display()));
    path.to_str().map(shell_quote).ok_or_else(not_text)
}
