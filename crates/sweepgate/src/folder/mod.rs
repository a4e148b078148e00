//! Writes a results folder: reports, tables, charts, logs and the manifest.

mod digest;
mod logs;
mod manifest;

use std::path::Path;

use sweepgate_analysis::frames::StatsFrame;
use sweepgate_analysis::{analyse, export};
use sweepgate_gates::{Runs, Schedule};
use sweepgate_report::{File, ReplayCommand};
use sweepgate_spec::Player;
use sweepgate_sweep::write_atomically;

use crate::app::Context;
use crate::cli::OutArgs;
use crate::exit::{Exit, Problem};
use crate::project::Project;
use crate::terminal;
use manifest::Printout;
pub(crate) use manifest::{Manifest, Work};

/// Judges `runs`, writes everything that follows from them, and prints the report. If the folder
/// already holds the report of these very runs, that one is printed.
pub(crate) fn publish(
    context: &Context,
    project: &mut Project,
    runs: &Runs,
    out: &OutArgs,
    work: Work,
) -> Result<Exit, Problem> {
    project.observe(runs)?;
    project.audit(runs)?;
    let dir = project.out_dir(out);
    let played = work.played as usize;
    let of_table = matches!(project.plan.player, Player::Data(_));
    let mut manifest = Manifest { work, of_table, ..Manifest::read(&dir) };
    let replay = project.replay_command(out);
    let inputs = digest::of_inputs(project, runs, &replay);
    let printout = match manifest.current_printout(&dir, inputs) {
        Some(printout) => printout.clone(),
        None => {
            let (printout, mut files) = render(project, runs, &ReplayCommand(replay))?;
            keep_data_file(project, &dir, &mut files)?;
            write_files(&dir, &files)?;
            manifest.replace_report(&dir, inputs, &files, printout.clone());
            printout
        }
    };
    manifest.write(&dir)?;

    match context.json {
        true => terminal::print_bytes(&read_json_report(&dir)?)?,
        false => terminal::print(&printout.text)?,
    }
    let (page, played) = (dir.join("report.html"), sweepgate_core::text::count(played, "run"));
    terminal::footer(&format!("Played {played}. Full report: {}", page.display()));
    Ok(printout.outcome.into())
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

fn read_json_report(dir: &Path) -> Result<Vec<u8>, Problem> {
    let path = dir.join("report.json");
    std::fs::read(&path)
        .map_err(|why| Problem::incomplete(format!("cannot read {}: {why}", path.display())))
}

fn render(
    project: &Project,
    runs: &Runs,
    replay: &ReplayCommand,
) -> Result<(Printout, Vec<File>), Problem> {
    let plan = &project.plan;
    let counted = Schedule::counted(plan, runs);
    let portable = ReplayCommand(project.portable_replay_command());
    let reports = || -> Result<_, Problem> {
        let report = analyse(plan, runs, &counted);
        let stats = StatsFrame::new(&report).map_err(Problem::incomplete)?;
        let pages = || -> Result<_, Problem> {
            let pivot = stats.pivot().map_err(Problem::incomplete)?;
            let text = sweepgate_report::sweep::terminal(&report, &pivot, replay);
            let files = sweepgate_report::sweep::files(&report, &pivot, &portable)?;
            Ok((Printout { outcome: report.outcome, text }, files))
        };
        Ok(rayon::join(pages, || (export::summary_csv(&stats), export::stats_parquet(&stats))))
    };
    // One thread writes all of runs.parquet, so it starts at once rather than after the analysis.
    let (parquet, reports) = rayon::join(|| export::runs_parquet(plan, runs, &counted), reports);
    let (pages, (summary, stats)) = reports?;
    let (printout, mut files) = pages?;
    for (path, bytes) in
        [("runs.parquet", parquet), ("summary.csv", summary), ("stats.parquet", stats)]
    {
        files.push(File { path: path.to_owned(), bytes: bytes.map_err(Problem::incomplete)? });
    }
    files.extend(logs::of_failed_runs(plan, runs, &portable));
    Ok((printout, files))
}
