//! `run --against`: finds the earlier build, and compares the sweep with it.

mod revision;

use std::path::Path;
use std::time::Instant;

use sweepgate_analysis::diff::{Build, BuildComparison};
use sweepgate_analysis::history::SweepSummary;
use sweepgate_gates::{Outcome, Runs, Tolerance};
use sweepgate_spec::RunSource;
use sweepgate_store::{Reader, SeriesId};
use sweepgate_sweep::{Error, Results, SweepRecord};

use crate::cli::{OutArgs, PlayArgs};
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::project::Project;
use crate::stopping::StoppingArgs;
use crate::{builds, past_sweeps, terminal};

#[derive(clap::Args)]
pub(crate) struct AgainstArgs {
    /// Also say what changed since `last` (the latest sweep of another build or spec), a results folder or a git revision
    #[arg(long, value_name = "X", conflicts_with = "shard")]
    against: Option<String>,
    /// Exit 1 only if a deciding gate does not pass, and its stat has moved the wrong way beyond noise
    #[arg(long, requires = "against", conflicts_with = "slurm", conflicts_with_all = StoppingArgs::FLAGS)]
    pub regressions_only: bool,
    /// Also fail a passing gate whose stat has moved the wrong way by clearly more than this, such as 5% or 20
    #[arg(long, value_name = "X", requires = "regressions_only")]
    tolerance: Option<Tolerance>,
}

/// The build that a sweep is compared with.
pub(crate) struct EarlierBuild {
    name: String,
    build: Build,
    /// For a revision: where the store has its runs, and how many had to be played.
    pub series: Vec<SeriesId>,
    pub played: u64,
}

impl EarlierBuild {
    fn stored(name: String, build: Build) -> Self {
        Self { name, build, series: Vec::new(), played: 0 }
    }
}

impl AgainstArgs {
    /// Reads a folder or plays a revision. `last` is known only after the sweep.
    pub fn prepare(
        &self,
        context: &Context,
        project: &Project,
        (out, play): (&OutArgs, &PlayArgs),
        deadline: Option<Instant>,
    ) -> Result<Option<EarlierBuild>, Problem> {
        let Some(name) = self.against.as_deref() else { return Ok(None) };
        let (path, dir) = (Path::new(name), project.out_dir(out));
        if name == "last" {
            return match project.plan.player {
                RunSource::Data(_) => Err(Problem::bad_input(
                    "a spec with `data` stores no sweeps; give --against a folder or a revision",
                )),
                _ => Ok(None),
            };
        }
        if !builds::is_at(path) {
            return revision::play(context, project, name, (&dir, play), deadline).map(Some);
        }
        let folder = if path.is_file() { path.parent().unwrap_or(path) } else { path };
        if folder.canonicalize().is_ok_and(|real| dir.canonicalize().is_ok_and(|own| own == real)) {
            return Err(Problem::bad_input(format!(
                "this sweep would replace the results in {name}; use --against last"
            )));
        }
        Ok(Some(EarlierBuild::stored(name.to_owned(), builds::read(path)?.0)))
    }

    /// To be called once the sweep is the last one in `dir`.
    pub fn compare(
        &self,
        (project, runs): (&Project, &Runs),
        prepared: Option<&EarlierBuild>,
        dir: &Path,
    ) -> Result<Option<BuildComparison>, Problem> {
        let compare = |EarlierBuild { name, build, .. }: &EarlierBuild| {
            BuildComparison::new(name, build, &project.plan, runs, self.tolerance)
                .map_err(|why| format!("cannot compare with {name}: {why}"))
        };
        if self.against.is_none() || prepared.is_some() {
            return prepared.map(compare).transpose().map_err(Problem::bad_input);
        }
        // Neither a first sweep nor a rewritten spec is a mistake.
        let nothing = "this folder has no runs of another build or spec to compare with";
        let last = last_different(project, dir)?.ok_or_else(|| nothing.to_owned());
        Ok(last.and_then(|last| compare(&last)).inspect_err(|why| terminal::warn(why)).ok())
    }

    pub fn exit(&self, outcome: Outcome, comparison: Option<&BuildComparison>) -> Exit {
        match comparison {
            _ if !self.regressions_only || outcome == Outcome::Incomplete => outcome.into(),
            Some(comparison) if comparison.regressions > 0 => Exit::Rejected,
            _ => Exit::Success,
        }
    }
}

/// The latest complete sweep in `dir` whose build or spec is not that of the last one.
fn last_different(project: &Project, dir: &Path) -> Result<Option<EarlierBuild>, Error> {
    let (reader, now) = (Reader::open(dir)?, Results::open(dir)?);
    let (spec, fingerprints) = (past_sweeps::spec_digest(project), now.fingerprints()?);
    let settings = |sweep: &SweepRecord| -> Vec<_> {
        sweep.cells.iter().map(|cell| (cell.name.clone(), cell.knobs.clone())).collect()
    };
    for entry in reader.sweeps()?.into_iter().rev() {
        let Some(record) = reader.sweep_record(entry.id)?.filter(|it| it.finished) else {
            continue;
        };
        let is_same_spec = match &entry.spec {
            Some(then) => *then == spec,
            None => settings(&record) == settings(now.last_sweep()),
        };
        let then = Results::open(dir)?.at(record);
        // Under `--arm`, a sweep may have only some of a build's fingerprints.
        let theirs = then.fingerprints()?;
        let has_all = |a: &[String], b: &[String]| b.iter().all(|it| a.binary_search(it).is_ok());
        if is_same_spec && (has_all(&theirs, &fingerprints) || has_all(&fingerprints, &theirs)) {
            continue;
        }
        let summary: SweepSummary = reader.sweep_summary(entry.id)?.unwrap_or_default();
        if summary.outcome != Some(Outcome::Incomplete) {
            let name = format!("sweep {}", entry.id);
            return Ok(Some(EarlierBuild::stored(name, builds::of_store(&then)?)));
        }
    }
    Ok(None)
}
