//! Writes a results folder: reports, tables, charts, logs and the manifest.

mod digest;
mod logs;
mod manifest;
mod owned;
mod product;

use std::path::{Path, PathBuf};

use sweepgate_analysis::diff::BuildComparison;
use sweepgate_analysis::frames::StatsFrame;
use sweepgate_analysis::history::GatedStat;
use sweepgate_analysis::{BanTrial, analyse, export};
use sweepgate_gates::{Outcome, Runs, Schedule};
use sweepgate_report::{CellCommand, File};
use sweepgate_spec::RunSource;
use sweepgate_store::FolderLock;

use crate::cli::{OutArgs, SpecArgs};
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::out_dir::from_here;
use crate::project::{Project, out_dir_of};
use crate::terminal;
use manifest::Printout;
pub(crate) use manifest::{Manifest, Work};
pub(crate) use owned::ResultsFolder;
pub(crate) use product::Product;

/// Loads a spec and runs a command that writes `product`. If either fails, the files that an earlier
/// command left are removed: their verdict would pass for this one's.
pub(crate) fn produce(
    product: Product,
    (spec, out): (&SpecArgs, &OutArgs),
    loaded: Result<Project, Problem>,
    command: impl FnOnce(Project) -> Result<Exit, Problem>,
) -> Result<Exit, Problem> {
    let project = loaded.inspect_err(|_| {
        if let Ok(dir) = out_dir_of(spec, out) {
            // The spec may have meant to read one of these.
            withdraw(&dir, ["runs.parquet", "summary.csv"].map(|table| dir.join(table)), product);
        }
    })?;
    let (dir, data_file) = (project.out_dir(out), project.data_file());
    project.check_may_replace(&dir)?;
    command(project).inspect_err(|_| withdraw(&dir, data_file, product))
}

/// The project's results folder, if `product` has room there. Changes nothing until it is saved.
pub(crate) fn open(
    project: &Project,
    out: &OutArgs,
    product: Product,
) -> Result<ResultsFolder, Problem> {
    let mut folder = ResultsFolder::open(&project.out_dir(out), project.data_file())?;
    folder.check_room_for(product)?;
    if out.out.is_none() {
        folder.manifest.spec =
            Some(from_here(&project.source.path)).filter(|p| p.to_str().is_some());
    }
    Ok(folder)
}

/// What a report came to.
pub(crate) struct Published {
    pub outcome: Outcome,
    /// `None` if the folder held the report already.
    pub stats: Option<Vec<GatedStat>>,
}

/// Judges `runs`, writes everything that follows from them, and prints the report. If the folder
/// already holds the report of these very runs, that one is printed.
pub(crate) fn publish(
    context: &Context,
    project: &Project,
    (runs, bans): (&Runs, &[BanTrial]),
    against: Option<&BuildComparison>,
    out: &OutArgs,
    work: Work,
) -> Result<Published, Problem> {
    let dir = project.out_dir(out);
    let played = work.played as usize;
    let of_table = matches!(project.plan.player, RunSource::Data(_));
    let mut folder = open(project, out, Product::Report)?;
    (folder.manifest.work, folder.manifest.of_table) = (work, of_table);
    let inputs = digest::of_inputs(project, runs, bans, against, out);
    let (printout, stats) = match folder.manifest.current_printout(&dir, inputs) {
        Some(printout) => folder.save().map(|()| (printout.clone(), None))?,
        None => {
            // Ctrl-C may end the analysis, and must not leave an outdated verdict behind.
            folder.withdraw(Product::Report)?;
            let (printout, files, stats) = render(project, runs, bans, against, out)?;
            folder.manifest.inputs = digest::of_report(inputs, printout.outcome, &printout.text);
            folder.manifest.printout = Some(printout.clone());
            folder.replace(Product::Report, &files)?;
            (printout, Some(stats))
        }
    };

    match context.json {
        true => terminal::print_bytes(&read_json_report(&dir)?)?,
        false => terminal::print(&printout.text)?,
    }
    let (page, played) = (dir.join("report.html"), sweepgate_core::text::count(played, "run"));
    terminal::footer(&format!("Played {played}. Full report: {}", page.display()));
    Ok(Published { outcome: printout.outcome, stats })
}

/// Writes the files of a search or of `fit`, in place of those of the last one.
pub(crate) fn write_files(dir: &Path, files: &[File]) -> Result<(), Problem> {
    let Some(first) = files.first() else { return Ok(()) };
    ResultsFolder::open(dir, None)?.replace(Product::of(&first.path), files)
}

/// After a failure, whose own error is the one to report. A folder that is in use is left alone.
fn withdraw(dir: &Path, inputs: impl IntoIterator<Item = PathBuf>, product: Product) {
    if let Ok(mut folder) = ResultsFolder::open(dir, inputs)
        && folder.has(product)
        && let Ok(_lock) = FolderLock::take(dir)
        && let Err(problem) = folder.withdraw(product)
    {
        terminal::report(&problem);
    }
}

fn read_json_report(dir: &Path) -> Result<Vec<u8>, Problem> {
    let path = dir.join("report.json");
    std::fs::read(&path)
        .map_err(|why| Problem::incomplete(format!("cannot read {}: {why}", path.display())))
}

fn render(
    project: &Project,
    runs: &Runs,
    bans: &[BanTrial],
    against: Option<&BuildComparison>,
    out: &OutArgs,
) -> Result<(Printout, Vec<File>, Vec<GatedStat>), Problem> {
    let plan = &project.plan;
    let counted = Schedule::counted(plan, runs);
    let replay = CellCommand(project.replay_command(out));
    let portable = CellCommand(project.portable_command("replay", out));
    let apply = CellCommand(project.portable_command("apply", out));
    let reports = || -> Result<_, Problem> {
        let mut report = analyse(plan, runs, &counted, bans);
        report.against = against.cloned();
        let stats = StatsFrame::new(&report).map_err(Problem::incomplete)?;
        let pages = || -> Result<_, Problem> {
            let pivot = stats.pivot().map_err(Problem::incomplete)?;
            let text = sweepgate_report::sweep::terminal(&report, &pivot, &replay);
            let files = sweepgate_report::sweep::files(&report, &pivot, &portable, &apply)?;
            Ok((Printout { outcome: report.outcome, text }, files, GatedStat::all_in(&report)))
        };
        let made =
            rayon::join(pages, || (export::summary_csv(&stats), export::stats_parquet(&stats)));
        // Freeing the report of a large grid takes a while, which nothing has to wait for.
        rayon::spawn(move || drop((report, stats)));
        Ok(made)
    };
    // One thread writes all of runs.parquet, so it starts at once rather than after the analysis.
    let (parquet, reports) = rayon::join(|| export::runs_parquet(plan, runs, &counted), reports);
    let (pages, (summary, stats)) = reports?;
    let (printout, mut files, gated) = pages?;
    for (path, bytes) in
        [("runs.parquet", parquet), ("summary.csv", summary), ("stats.parquet", stats)]
    {
        files.push(File { path: path.to_owned(), bytes: bytes.map_err(Problem::incomplete)? });
    }
    files.extend(logs::of_failed_runs(plan, runs, &portable));
    Ok((printout, files, gated))
}
