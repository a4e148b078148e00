//! Reads the runs of a results folder, to compare them with another build's.

use std::path::Path;

use sweepgate_analysis::diff::{Build, BuildCell};
use sweepgate_sweep::{CellRecord, Error, Results, SweepRecord};

use crate::exit::Problem;
use crate::folder::Manifest;
use crate::terminal;

/// Whether `path` is a results folder, or a file that may be a table of runs.
pub(crate) fn is_at(path: &Path) -> bool {
    (path.is_file() && path.extension().is_some())
        || [sweepgate_store::FILE_NAME, "runs.parquet"].iter().any(|name| path.join(name).exists())
}

/// The store comes first, but a sweep over a table stores no runs and CI may keep only the export.
pub(crate) fn read(path: &Path) -> Result<(Build, Option<SweepRecord>), Problem> {
    let export = if path.is_file() { path.to_owned() } else { path.join("runs.parquet") };
    let stored = (!path.is_file()).then(|| Results::open(path));
    let is_current = |results: &Results| {
        let sweep = results.last_sweep();
        !sweep.cells.is_empty() && (!sweep.finished || !Manifest::read(path).of_table)
    };
    match stored {
        Some(Ok(results)) if is_current(&results) => match results.last_sweep() {
            sweep if sweep.finished => Ok((of_store(&results)?, Some(sweep.clone()))),
            _ => Err(Problem::incomplete(format!(
                "the sweep in {} did not finish; run it again",
                path.display()
            ))),
        },
        Some(Err(error)) if !(matches!(error, Error::NoResults(_)) && export.exists()) => {
            Err(Problem::bad_input(error))
        }
        _ => {
            let (build, notices) = Build::of_table(&export).map_err(Problem::bad_input)?;
            notices.iter().for_each(|notice| terminal::note(notice));
            Ok((build, None))
        }
    }
}

pub(crate) fn of_store(results: &Results) -> Result<Build, Error> {
    let sweep = results.last_sweep();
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
