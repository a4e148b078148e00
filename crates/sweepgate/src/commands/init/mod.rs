//! `init`: write a first spec, for the user's own program or from an example.

mod arguments;
mod bot;
mod discover;
mod draft;
mod effects;
mod examples;
mod prose;
mod recognise;
mod results;
mod sample;
mod scan;
mod start_up;
mod survey;
mod workspace;
mod yaml;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use serde::Serialize;
use sweepgate_core::interruption::ExitDelay;
use sweepgate_core::text::quote_path;
use sweepgate_report::document::{Document, Text, Tone};
use sweepgate_sweep::write_atomically;

use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::project::program_name;
use crate::terminal;
use bot::BotKind;
use draft::Draft;
use examples::Example;
use scan::files::ProjectFiles;

/// Write a first spec: for the game in this folder, for a command line, or from an example
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sweepgate init
  sweepgate init -- python3 bot.py --seed 1 --enemy_hp 40
  sweepgate init --bot godot
  sweepgate init --example normal

In a Godot, Node or Python project, it looks for a script that plays the game, and runs that a few
times in a private copy. After `--`, give such a command line yourself. In a folder with no game it
writes a spec for a coin toss.")]
pub(crate) struct Args {
    /// The file to write [default: sweep.yaml, or the example's own name]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    spec: Option<PathBuf>,
    /// Start from an experiment that ships with sweepgate
    #[arg(long, value_name = "NAME", conflicts_with = "program")]
    #[arg(value_parser = PossibleValuesParser::new(examples::names()))]
    example: Option<String>,
    /// Also write a small harness, for a game that has none
    #[arg(long, value_name = "KIND", conflicts_with_all = ["program", "example"])]
    bot: Option<BotKind>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    /// How many seconds the program may take; one that has printed its result by then never quits
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Your program and its arguments
    #[arg(last = true, value_hint = clap::ValueHint::CommandWithArguments)]
    program: Vec<String>,
}

/// What is to be written, with the spec last.
struct NewFiles {
    files: Vec<(PathBuf, String)>,
    notes: Vec<String>,
    next_command: &'static str,
}

#[derive(Serialize)]
struct InitResult {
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
    let output = match own_game(&args, &spec, context)? {
        Some(output) => output,
        None => of_example(example, &spec, &args)?,
    };
    let _all_or_none = ExitDelay::start();
    for (path, text) in &output.files {
        write_atomically(&Path::new(".").join(path), text.as_bytes())?;
    }
    let spec = spec.to_string_lossy().into_owned();
    let written = InitResult {
        files: output.files.iter().rev().map(|(path, _)| path.to_string_lossy().into()).collect(),
        next: format!("{} {} {}", program_name(), output.next_command, quote_path(&spec)),
        notes: output.notes,
        spec,
    };
    terminal::show(context, &written, || describe(&written))?;
    Ok(Exit::Success)
}

/// `None` if an example is wanted, or if the folder holds no game.
fn own_game(args: &Args, spec: &Path, context: &Context) -> Result<Option<NewFiles>, Problem> {
    let timeout = Duration::from_secs(args.timeout.into());
    let of_draft = |draft: &Draft, first_notes: Vec<String>| NewFiles {
        files: vec![(spec.to_owned(), yaml::spec(draft, spec.parent().unwrap_or(Path::new(""))))],
        notes: [first_notes, draft.notes()].concat(),
        next_command: "check",
    };
    if !args.program.is_empty() {
        let draft = discover::of_command(&args.program, timeout, &context.cancel)?;
        return Ok(Some(of_draft(&draft, Vec::new())));
    }
    if args.example.is_some() || (args.bot.is_none() && discover::is_general_folder()) {
        return Ok(None);
    }
    let files = ProjectFiles::read();
    if let Some(kind) = args.bot {
        let bot = bot::new(kind, &files)?;
        refuse_to_replace(Path::new(&bot.path), args.force)?;
        let mut output =
            NewFiles { notes: bot.draft.findings.clone(), ..of_draft(&bot.draft, Vec::new()) };
        output.files.insert(0, (bot.path.into(), bot.text.to_owned()));
        return Ok(Some(output));
    }
    let harnesses = scan::harness::candidates(&files);
    if harnesses.is_empty() {
        return bot::kind_for(&files).map_or(Ok(None), |kind| {
            Err(Problem::incomplete(format!(
                "no script here looks as if it plays the game without a person. Have one written \
                 with `init --bot {kind}`, or give its command line after `init --`"
            )))
        });
    }
    let (draft, file) = discover::of_project(&harnesses, &files, timeout, &context.cancel)?;
    Ok(Some(of_draft(&draft, vec![format!("The harness is {file}.")])))
}

fn of_example(example: &Example, spec: &Path, args: &Args) -> Result<NewFiles, Problem> {
    let mut files = Vec::new();
    for file in example.files {
        let path = spec.with_file_name(file.path);
        if std::fs::read(&path).ok().as_deref() != Some(file.text.as_bytes()) {
            refuse_to_replace(&path, args.force)?;
            files.push((path, file.text.to_owned()));
        }
    }
    files.push((spec.to_owned(), example.standalone_spec()));
    let no_game = "No game was found here, so the spec is for a coin toss. For your own, give its \
        command line after `init --`, or see `init --bot`.";
    let notes = Vec::from_iter(args.example.is_none().then(|| no_game.to_owned()));
    Ok(NewFiles { files, notes, next_command: example.command() })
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

fn describe(written: &InitResult) -> Document {
    let mut document = Document::new(Text::new("written", Tone::Good), written.files.join(", "));
    document.lead.bullets(&written.notes);
    document.section("Next").command(&written.next);
    document
}
