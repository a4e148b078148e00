//! `history`: the sweeps of a results folder.

use std::path::Path;

use sweepgate_analysis::history::{History, PastSweep};
use sweepgate_analysis::report::FORMAT;
use sweepgate_report::File;
use sweepgate_store::{FolderLock, Reader, SweepEntry};
use sweepgate_sweep::Error;

use crate::cli::FolderArgs;
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::{folder, terminal};

/// List a results folder's sweeps, with the commit, the outcome and each gated stat
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sweepgate history normal.yaml")]
pub(crate) struct Args {
    #[command(flatten)]
    folder: FolderArgs,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let dir = args.folder.dir()?;
    let history = read(&dir)?;
    let document = sweepgate_report::history::document(&history);
    let charts = document.chart_files()?;
    terminal::show(context, &history, || document)?;
    // The table is of use without them, in a folder that is read-only or busy.
    match write_charts(&dir, &charts) {
        Err(problem) => terminal::warn(&format!("no chart was written: {problem}")),
        Ok(()) if charts.is_empty() => {}
        Ok(()) => terminal::footer(&format!("Charts: {}", dir.join("charts/history.*").display())),
    }
    Ok(Exit::Success)
}

fn read(dir: &Path) -> Result<History, Error> {
    let reader = Reader::open(dir)?;
    reader.snapshot(|| {
        let past = |SweepEntry { id, has_runs, .. }| {
            let summary = reader.sweep_summary(id)?.unwrap_or_default();
            Ok(PastSweep { number: id, has_runs, summary })
        };
        let sweeps: Vec<_> =
            reader.sweeps()?.into_iter().map(past).collect::<Result<_, Error>>()?;
        match reader.last_sweep()?.filter(|_| !sweeps.is_empty()) {
            Some(last) => Ok(History { format: FORMAT, name: last.name, sweeps }),
            None => Err(Error::NoResults(format!(
                "no sweep of a model or a command has finished in {}",
                dir.display()
            ))),
        }
    })
}

fn write_charts(dir: &Path, charts: &[File]) -> Result<(), Problem> {
    let _lock = FolderLock::take(dir).map_err(Error::from)?;
    folder::write_files(dir, charts)
}
