//! `init`: write a first spec, for the user's own program or from an example.

mod arguments;
mod draft;
mod examples;
mod recognise;
mod sample;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use serde::Serialize;
use sweepgate_core::text::quote_path;
use sweepgate_report::document::{Document, Text, Tone};
use sweepgate_sweep::write_atomically;

use crate::app::Context;
use crate::exit::{Exit, Problem};
use crate::project::program_name;
use crate::terminal;
use draft::Draft;

/// Write a first spec: for your own program, from an example, or for a coin toss
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sweepgate init -- python3 bot.py --seed 1 --enemy_hp 40
  sweepgate init --example normal
  sweepgate init

After `--`, give a command line that plays your game, with a seed and any knobs. It is run once.")]
pub(crate) struct Args {
    /// The file to write [default: sweep.yaml, or the example's own name]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    spec: Option<PathBuf>,
    /// Start from an experiment that ships with sweepgate
    #[arg(long, value_name = "NAME", conflicts_with = "program")]
    #[arg(value_parser = PossibleValuesParser::new(examples::names()))]
    example: Option<String>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    /// How many seconds the program may take; one that has printed its result by then never quits
    #[arg(long, value_name = "SECONDS", default_value_t = 60, requires = "program")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Your program and its arguments
    #[arg(last = true, value_hint = clap::ValueHint::CommandWithArguments)]
    program: Vec<String>,
}

#[derive(Serialize)]
struct Written {
    spec: String,
    files: Vec<String>,
    /// What was recognised or guessed.
    notes: Vec<String>,
    next: String,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let example = examples::find(args.example.as_deref());
    let default = if args.example.is_some() { example.spec.path } else { "sweep.yaml" };
    let spec = args.spec.clone().unwrap_or_else(|| default.into());
    if !spec.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
        return Err(Problem::bad_input(format!(
            "a spec's name ends in .yaml, and `{}` does not; a program goes after `--`",
            spec.display()
        )));
    }
    refuse_to_replace(&spec, args.force)?;
    let folder = spec.parent().unwrap_or(Path::new(""));
    let (mut files, mut notes) = (Vec::new(), Vec::new());
    if args.program.is_empty() {
        for file in example.files {
            let path = folder.join(file.path);
            if std::fs::read(&path).ok().as_deref() != Some(file.text.as_bytes()) {
                refuse_to_replace(&path, args.force)?;
                files.push((path, file.text.to_owned()));
            }
        }
        files.push((spec.clone(), example.standalone_spec()));
    } else {
        let timeout = Duration::from_secs(args.timeout.into());
        let draft = Draft::new(&args.program, timeout, &context.catch_interrupts())?;
        files.push((spec.clone(), draft.to_yaml(folder)));
        notes = draft.notes();
    }
    for (path, text) in &files {
        write_atomically(&Path::new(".").join(path), text.as_bytes())?;
    }
    let spec = spec.to_string_lossy().into_owned();
    let command = if args.program.is_empty() { example.command() } else { "check" };
    let written = Written {
        files: files.iter().rev().map(|(path, _)| path.to_string_lossy().into()).collect(),
        next: format!("{} {command} {}", program_name(), quote_path(&spec)),
        notes,
        spec,
    };
    terminal::show(context, &written, || describe(&written))?;
    Ok(Exit::Success)
}

fn refuse_to_replace(path: &Path, force: bool) -> Result<(), Problem> {
    match path.symlink_metadata().is_ok() && !force {
        true => Err(Problem::bad_input(format!(
            "{} exists; name another file, as in `init other.yaml`, or add --force to replace it",
            path.display()
        ))),
        false => Ok(()),
    }
}

fn describe(written: &Written) -> Document {
    let mut document = Document::new(Text::new("written", Tone::Good), written.files.join(", "));
    document.lead.bullets(&written.notes);
    document.section("Next").command(&written.next);
    document
}
