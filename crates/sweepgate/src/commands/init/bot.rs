//! `init --bot`: a small harness for a game that has none, and its spec.

use std::collections::BTreeSet;

use sweepgate_core::Value;
use sweepgate_core::text::list;
use sweepgate_spec::command::Output;
use sweepgate_worker::command::Row;

use super::arguments;
use super::draft::Draft;
use super::recognise::OutputGuess;
use super::results::{GamesPerSeed, ResultsGuess, ResultsPlace};
use super::scan::files::ProjectFiles;
use super::scan::launch::{self, Launch};
use super::scan::numbers;
use crate::exit::Problem;

const MOST_KNOBS: usize = 8;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum BotKind {
    Godot,
    Node,
    Python,
}

pub(super) struct BotTemplate {
    /// From the working folder.
    pub path: String,
    pub text: &'static str,
    pub draft: Draft,
}

/// The value of `--bot` that suits the project, if the folder holds one.
pub(super) fn kind_for(files: &ProjectFiles) -> Option<&'static str> {
    let is_godot = files.0.iter().any(|file| file.base_name() == "project.godot");
    let marks = [("package.json", "node"), ("pyproject.toml", "python"), ("main.py", "python")];
    let other = marks.into_iter().find(|(name, _)| files.get(name).is_some());
    is_godot.then_some("godot").or(other.map(|(_, kind)| kind))
}

/// Nothing is run: until its `play` is filled in, the bot cannot tell anything about the game.
pub(super) fn new(kind: BotKind, files: &ProjectFiles) -> Result<BotTemplate, Problem> {
    let (path, text, mut launch) = match kind {
        BotKind::Godot => godot(files)?,
        BotKind::Node => {
            let path = "balance_bot.mjs";
            let tsx = "node_modules/.bin/tsx";
            let program = if std::path::Path::new(tsx).exists() { tsx } else { "node" };
            (path.to_owned(), include_str!("bots/balance_bot.mjs"), Launch::new([program, path]))
        }
        BotKind::Python => {
            let path = "balance_bot.py";
            let launch = Launch::new([launch::python_program(), path]);
            (path.to_owned(), include_str!("bots/balance_bot.py"), launch)
        }
    };
    launch.words.push("--seed=1".to_owned());
    let fields = [("won", Value::Bool(true)), ("turns", 10.0.into())];
    let taken: BTreeSet<String> = fields.iter().map(|(name, _)| (*name).to_owned()).collect();
    let fields = fields.map(|(name, value)| (name.to_owned(), Some(value))).to_vec();
    let output = Output { prefix: Some("RESULT ".to_owned()), ..Output::default() };
    let reading = OutputGuess { output, rows: vec![Row { seed: None, fields }] };
    let mut file_knobs = numbers::ranked(files, taken);
    file_knobs.retain(|knob| knob.place.file.name() != path);
    file_knobs.truncate(MOST_KNOBS);
    let mut findings = vec![format!(
        "{path} plays a stand-in game. Make its `play` function play yours, and return what you \
         want to measure."
    )];
    if !file_knobs.is_empty() {
        let names = list(file_knobs.iter().map(|knob| &knob.name));
        findings.push(format!("Numbers that look worth sweeping: {names}."));
    }
    findings.push(
        "If the game starts slowly, replace the seed's argument with `serve: true`. The bot then \
         reads its runs from standard input."
            .to_owned(),
    );
    let draft = Draft {
        arguments: arguments::read(&launch.words),
        seed_way: None,
        results: ResultsGuess { reading, place: ResultsPlace::Printed },
        games: GamesPerSeed::One,
        batch: 1,
        never_quits: false,
        wall_clock_fields: BTreeSet::new(),
        launch,
        file_knobs,
        findings,
    };
    Ok(BotTemplate { path, text, draft })
}

fn godot(files: &ProjectFiles) -> Result<(String, &'static str, Launch), Problem> {
    const NAME: &str = "balance_bot.gd";
    let settings = files.0.iter().find(|file| file.base_name() == "project.godot");
    if settings.is_some_and(launch::is_godot_3) {
        return Err(Problem::bad_input(
            "this is a Godot 3 project, and the bot is for Godot 4; `init --example godot` has one \
             for Godot 3",
        ));
    }
    let engine = launch::godot_engine(settings);
    let mut launch = Launch::new(engine.iter().map(String::as_str).chain(["-s", NAME, "--"]));
    let folder = settings.map_or("", |settings| settings.folder());
    // Global classes and assets can be loaded only after an import.
    if settings.is_some() && !std::path::Path::new(folder).join(".godot").exists() {
        launch.prepare = [engine, vec!["--import".to_owned()]].concat();
    }
    let path = if folder.is_empty() { NAME.to_owned() } else { format!("{folder}/{NAME}") };
    Ok((path, include_str!("bots/balance_bot.gd"), launch))
}
