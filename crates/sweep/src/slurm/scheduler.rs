//! Slurm's own commands. Only `sbatch`, `squeue` and `scancel` are needed: many clusters have no
//! `sacct`.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use super::options::SbatchOptions;

/// One of our array tasks that is waiting or running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Queued {
    pub job: u64,
    pub index: u64,
    /// Slurm's reason, while the task waits.
    pub waiting_for: Option<String>,
}

/// Submits and watches the jobs that carry one name.
pub(super) struct Scheduler {
    pub job_name: String,
    /// Where the jobs went, if `sbatch` named a cluster.
    cluster: Option<String>,
}

impl Scheduler {
    pub fn new(job_name: String) -> Self {
        Self { job_name, cluster: None }
    }

    /// The highest index that a job array may have, if Slurm tells.
    pub fn highest_index() -> Option<u64> {
        let config = output_of(Command::new("scontrol").args(["show", "config"])).ok()?;
        let line = config.lines().find(|line| line.starts_with("MaxArraySize"))?;
        line.split_once('=')?.1.trim().parse::<u64>().ok().map(|size| size.saturating_sub(1))
    }

    /// Submits `script` as an array with the given indices, and returns the job's id. Task 3 logs to
    /// `3.log` in `dir`.
    pub fn submit(
        &mut self,
        options: &SbatchOptions,
        dir: &Path,
        script: &str,
        indices: &[u64],
    ) -> Result<u64, String> {
        let mut sbatch = options.command(indices);
        // Of two equal options the last wins, and the sweep depends on ours. A task that Slurm
        // requeued by itself would share a folder with its first try.
        sbatch.args(["--parsable", "--no-requeue", "--ntasks=1"]);
        sbatch.arg(format!("--job-name={}", self.job_name));
        sbatch.arg(format!("--output={}", log_pattern(dir)?));
        let answer = output_of(sbatch.arg(dir.join(script)))?;
        // Sites may print a banner first, and a cluster's name may follow the id.
        let read = |line: &str| {
            let mut parts = line.trim().split(';');
            Some((parts.next()?.parse().ok()?, parts.next().map(str::to_owned)))
        };
        let found = answer.lines().rev().find_map(read);
        let (id, cluster) =
            found.ok_or_else(|| format!("sbatch gave no job id: {}", answer.trim()))?;
        self.cluster = cluster;
        Ok(id)
    }

    /// Asks by name, since asking by id is an error once Slurm has forgotten a job.
    pub fn queue(&self) -> Result<Vec<Queued>, String> {
        let mut squeue = self.command("squeue");
        squeue.args(["--noheader", "--all", "--array", "--me", "--format=%F %K %T %r"]);
        let lines = output_of(squeue.arg(format!("--name={}", self.job_name)))?;
        Ok(lines.lines().filter_map(read_queued).collect())
    }

    pub fn cancel(&self, jobs: &BTreeSet<u64>) -> Result<(), String> {
        if jobs.is_empty() {
            return Ok(());
        }
        output_of(self.command("scancel").args(jobs.iter().map(u64::to_string))).map(drop)
    }

    /// For the jobs' cluster, and without the user's own defaults, such as `SQUEUE_STATES`, which
    /// could hide our tasks.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let prefix = format!("{}_", program.to_uppercase());
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|name| name.starts_with(&prefix)) {
                command.env_remove(name);
            }
        }
        command.args(self.cluster.iter().map(|cluster| format!("--clusters={cluster}")));
        command
    }
}

/// Slurm expands `%` anywhere in a log's path, and nowhere in one that has a backslash.
fn log_pattern(dir: &Path) -> Result<String, String> {
    let dir = dir.to_string_lossy();
    match dir.contains('\\') {
        true => Err(format!("Slurm cannot log to {dir}, whose name has a backslash; use --out")),
        false => Ok(format!("{}/%a.log", dir.replace('%', "%%"))),
    }
}

fn output_of(command: &mut Command) -> Result<String, String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().map_err(|why| match why.kind() {
        ErrorKind::NotFound => {
            format!("`{name}` is not on the PATH; --slurm works on a node of a Slurm cluster")
        }
        _ => format!("cannot start `{name}`: {why}"),
    })?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => {
            Err(format!("`{name}` failed: {}", String::from_utf8_lossy(&output.stderr).trim()))
        }
    }
}

fn read_queued(line: &str) -> Option<Queued> {
    let mut words = line.trim().splitn(4, ' ');
    let (job, index) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
    let waiting_for =
        (words.next()? == "PENDING").then(|| words.next().unwrap_or_default().to_owned());
    Some(Queued { job, index, waiting_for })
}
