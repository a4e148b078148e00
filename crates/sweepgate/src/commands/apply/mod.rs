//! `apply`: show a cell's values as a diff of the game's files, or write them there.

mod change;
pub(super) mod tuned;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use sweepgate_core::KnobValues;
use sweepgate_core::text::{count, list};
use sweepgate_spec::RunSource;
use sweepgate_spec::command::CommandSpec;
use sweepgate_sweep::{Error, Results, patched_file_digests};

use crate::cli::{OutArgs, SpecArgs};
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::project::Project;
use crate::terminal;
use change::FileRewrite;
use tuned::TunedPatch;

/// Show a cell's values as a diff of the game's own files, or write them there
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sweepgate apply arena.yaml boss_hp=80
  sweepgate apply arena.yaml --tuned --write

Exits 2, and changes nothing, if those files have changed since the sweep.")]
pub(crate) struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// The cell, as reports name it
    #[arg(required_unless_present = "tuned", conflicts_with = "tuned")]
    cell: Option<String>,
    /// Take the setting that `tune` confirmed
    #[arg(long)]
    tuned: bool,
    /// Change the files
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    out: OutArgs,
}

#[derive(Serialize)]
struct Applied {
    /// Those that lie in files.
    knobs: KnobValues,
    files: Vec<AppliedFile>,
    written: bool,
}

#[derive(Serialize)]
struct AppliedFile {
    file: String,
    diff: String,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let project = Project::load(context, &args.spec, &[])?;
    let command = match &project.plan.player {
        RunSource::Command(command) if command.patches.knobs().next().is_some() => command,
        _ => {
            return Err(Problem::bad_input(
                "no knob of this spec lies in a file, so there is nothing to apply; see `sweepgate \
                 knobs --help`",
            ));
        }
    };
    let dir = project.out_dir(&args.out);
    let setting = match &args.cell {
        Some(cell) => swept_setting(&project, command, cell, &dir, args.write)?,
        None => {
            let tuned = TunedPatch::read(&dir, command)?;
            check_unchanged(command, &tuned.files, "`tune`")?;
            if !tuned.varying.is_empty() {
                let names = list(&tuned.varying);
                terminal::note(&format!("left out, since the tuned cells differ in them: {names}"));
            }
            tuned.knobs
        }
    };
    let (knobs, others): (KnobValues, KnobValues) =
        setting.into_iter().partition(|(name, _)| command.patches.has_knob(name));
    if !others.is_empty() {
        let values = list(others.iter().map(|(name, value)| format!("{name}={value}")));
        terminal::note(&format!("left out, since they lie in no file: {values}"));
    }

    let rewrites = FileRewrite::all(command, &knobs).map_err(Problem::bad_input)?;
    if args.write {
        change::write_all(&rewrites)?;
    }
    let diffs: Vec<_> = rewrites.iter().map(FileRewrite::diff).collect();
    if context.json {
        let file = |(rewrite, diff): (&FileRewrite, &Vec<u8>)| AppliedFile {
            file: rewrite.shown.clone(),
            diff: String::from_utf8_lossy(diff).into_owned(),
        };
        let files = rewrites.iter().zip(&diffs).map(file).collect();
        let applied = Applied { knobs, files, written: args.write };
        terminal::print_bytes(&sweepgate_report::json(&applied))?;
    } else {
        terminal::print_bytes(&diffs.concat())?;
    }
    terminal::footer(&match (rewrites.len(), args.write) {
        (0, _) => "The files have these values already.".to_owned(),
        (files, true) => format!("Changed {}.", count(files, "file")),
        (_, false) => "Nothing was changed. Add --write to change the files.".to_owned(),
    });
    Ok(Exit::Success)
}

/// The cell's setting, if the files are still those that it was played with.
fn swept_setting(
    project: &Project,
    command: &CommandSpec,
    name: &str,
    dir: &Path,
    is_written: bool,
) -> Result<KnobValues, Problem> {
    let plan = &project.plan;
    let cell = &plan.cells[plan.find_cell(name).map_err(Problem::bad_input)?];
    if cell.earlier.is_some() {
        return Err(Problem::bad_input(format!(
            "the runs of `{}` come from another sweep; apply it with that sweep's spec",
            cell.name
        )));
    }
    let results = match Results::open(dir) {
        Err(Error::NoResults(_)) => None,
        results => Some(results?),
    };
    let mut was_played = false;
    if let Some(results) = results {
        check_unchanged(command, &results.patched_files(plan)?, "the sweep")?;
        if results.game_has_changed(plan, &project.source.path)? {
            terminal::warn("other files of the game have changed since the sweep");
        }
        was_played = results.has_runs_of(plan, cell)?;
    }
    if !was_played {
        let why = format!("{} holds no runs of `{}`", dir.display(), cell.name);
        if is_written {
            return Err(Problem::bad_input(format!(
                "{why}; `run` the spec first, with the same --set and --out"
            )));
        }
        terminal::warn(&format!("{why}, so these values are untested"));
    }
    Ok(plan.setting(cell))
}

fn check_unchanged(
    command: &CommandSpec,
    then: &BTreeMap<String, String>,
    since: &str,
) -> Result<(), Problem> {
    let now = patched_file_digests(command);
    let changed: Vec<_> = now.keys().filter(|name| now.get(*name) != then.get(*name)).collect();
    match changed.is_empty() {
        true => Ok(()),
        false => Err(Problem::bad_input(format!(
            "{} changed since {since}, so its verdict is about other values; run it again",
            list(changed)
        ))),
    }
}
