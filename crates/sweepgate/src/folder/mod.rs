//! Writes a results folder: reports, tables, charts, logs and the manifest.

mod digest;
mod logs;
mod manifest;

use std::path::Path;

use sweepgate_analysis::report::Report;
use sweepgate_analysis::{analyse, export};
use sweepgate_gates::{Counted, Runs, Schedule};
use sweepgate_report::File;
use sweepgate_report::console::DIM;
use sweepgate_spec::Player;
use sweepgate_sweep::write_atomically;

use crate::app::Context;
use crate::cli::OutArgs;
use crate::exit::{Exit, Problem};
use crate::project::Project;
use crate::terminal;
pub(crate) use manifest::{Manifest, Work};

/// Judges `runs`, writes everything that follows from them, and prints the report.
pub(crate) fn publish(
    context: &Context,
    project: &mut Project,
    runs: &Runs,
    out: &OutArgs,
    work: Work,
) -> Result<Exit, Problem> {
    project.observe(runs)?;
    let dir = project.out_dir(out);
    let counted = Schedule::counted(&project.plan, runs);
    let report = analyse(&project.plan, runs, &counted);
    let played = work.played as usize;
    let mut manifest = Manifest { work, ..Manifest::read(&dir) };
    let inputs = digest::of_inputs(project, runs);
    if manifest.inputs != inputs || !manifest.files_are_intact(&dir) {
        let mut files = render(project, runs, &counted, &report)?;
        keep_data_file(project, &dir, &mut files)?;
        write_files(&dir, &files)?;
        manifest.replace_files(&dir, inputs, &files);
    }
    manifest.write(&dir)?;

    let replay = project.replay_command(out);
    terminal::show(context, &report, || {
        sweepgate_report::terminal(&report, &sweepgate_report::Context { replay })
    })?;
    let (page, played) = (dir.join("report.html"), sweepgate_core::text::count(played, "run"));
    terminal::to_stderr(&format!("\n{DIM}Played {played}. Full report: {}{DIM:#}", page.display()));
    Ok(report.outcome.into())
}

/// Replaces each file atomically.
pub(crate) fn write_files(dir: &Path, files: &[File]) -> Result<(), Problem> {
    Ok(files.iter().try_for_each(|file| write_atomically(&dir.join(&file.path), &file.bytes))?)
}

/// A spec may judge the runs.parquet of its own folder, and must not replace it by a part of itself.
fn keep_data_file(project: &Project, dir: &Path, files: &mut [File]) -> Result<(), Problem> {
    let Player::Data(data) = &project.plan.player else { return Ok(()) };
    let Ok(input) = data.file.canonicalize() else { return Ok(()) };
    let is_input = |file: &&mut File| dir.join(&file.path).canonicalize().is_ok_and(|p| p == input);
    if let Some(file) = files.iter_mut().find(is_input) {
        file.bytes = std::fs::read(&input).map_err(Problem::incomplete)?;
    }
    Ok(())
}

fn render(
    project: &Project,
    runs: &Runs,
    counted: &[Counted],
    report: &Report,
) -> Result<Vec<File>, Problem> {
    let plan = &project.plan;
    let tables = || {
        let mut parquet = Vec::new();
        export::runs_parquet(plan, runs, counted, &mut parquet)?;
        let tables = [("runs.parquet", parquet), ("summary.csv", export::summary_csv(report)?)];
        Ok::<_, String>(tables.map(|(path, bytes)| File { path: path.to_owned(), bytes }))
    };
    let context = sweepgate_report::Context { replay: project.portable_replay_command() };
    let (tables, pages) = rayon::join(tables, || sweepgate_report::files(report, &context));
    let mut files = pages?;
    files.extend(tables.map_err(Problem::incomplete)?);
    files.extend(logs::of_failed_runs(plan, runs, &context.replay));
    Ok(files)
}
