//! `diff`: two results folders, seed for seed.

use std::path::{Path, PathBuf};

use sweepgate_analysis::diff::{Both, Build, BuildCell, Change, diff_with};
use sweepgate_sweep::{CellRecord, Error, Results};

use crate::app::Context;
use crate::cli::SpecArgs;
use crate::exit::{Exit, Problem};
use crate::folder::Manifest;
use crate::project::Project;
use crate::terminal;

/// Compare two results folders seed for seed: identical, within noise or changed
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  sweepgate diff results/main results/my-branch

Exit codes:
  0 identical   3 within noise   1 changed")]
pub(crate) struct Args {
    /// The earlier results: a folder, or its runs.parquet
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    before: PathBuf,
    /// The later results
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    after: PathBuf,
    /// Also compare the stats that this spec shows and gates, group by group
    #[arg(long, value_hint = clap::ValueHint::FilePath)]
    spec: Option<PathBuf>,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let load = |spec| Project::load(context, &SpecArgs { spec, set: Vec::new() }, &[]);
    let project = args.spec.map(load).transpose()?;
    let plan = project.as_ref().map(|project| &project.plan);
    let found =
        diff_with(&read(&args.before)?, &read(&args.after)?, plan).map_err(Problem::bad_input)?;
    let (before, after) = (&*args.before.to_string_lossy(), &*args.after.to_string_lossy());
    terminal::show(context, &found, || {
        sweepgate_report::diff::document(&found, Both { before, after })
    })?;
    Ok(match found.outcome {
        Change::Identical => Exit::Success,
        Change::WithinNoise => Exit::Inconclusive,
        Change::Changed => Exit::Rejected,
    })
}

/// The store comes first, but a sweep over a table stores no runs and CI may keep only the export.
fn read(path: &Path) -> Result<Build, Problem> {
    let export = if path.is_file() { path.to_owned() } else { path.join("runs.parquet") };
    let stored = (!path.is_file()).then(|| Results::open(path));
    let is_current = |results: &Results| {
        let sweep = results.last_sweep();
        !sweep.cells.is_empty() && (!sweep.finished || !Manifest::read(path).of_table)
    };
    match stored {
        Some(Ok(results)) if is_current(&results) => of_store(path, &results),
        Some(Err(error)) if !(matches!(error, Error::NoResults(_)) && export.exists()) => {
            Err(Problem::bad_input(error))
        }
        _ => {
            let (build, notices) = Build::of_table(&export).map_err(Problem::bad_input)?;
            notices.iter().for_each(|notice| terminal::note(notice));
            Ok(build)
        }
    }
}

fn of_store(dir: &Path, results: &Results) -> Result<Build, Problem> {
    let sweep = results.last_sweep();
    if !sweep.finished {
        let dir = dir.display();
        return Err(Problem::incomplete(format!(
            "the sweep in {dir} did not finish; run it again"
        )));
    }
    let cell = |cell: &CellRecord| {
        let mut table = results.counted_runs(cell)?;
        sweep.metrics.iter().for_each(|metric| table.clear(&metric.name, &metric.missing));
        let (name, knobs) = (cell.name.clone(), cell.knobs.clone());
        Ok(BuildCell { name, knobs, table: table.into() })
    };
    Ok(Build {
        cells: sweep.cells.iter().map(cell).collect::<Result<_, Error>>()?,
        ignored: sweep.metrics.iter().filter(|m| m.ignore).map(|m| m.name.clone()).collect(),
        seeded: sweep.seeded,
    })
}
