//! The entry point: parse the command line, run a command, and turn its end into an exit code.

use std::fmt;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Parser;
use sweepgate_core::{Game, Model};

use crate::cli::Cli;
use crate::context::Context;
use crate::exit::Exit;
use crate::{ctrl_c, terminal};

/// The `sweepgate` command line, for the games that you add to it.
///
/// Specs that use `command:` or `data:` work with any `App`, even one without games.
#[derive(Default)]
#[must_use]
pub struct App {
    games: Vec<Game>,
}

impl App {
    /// An app with no games.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a game, which replaces any earlier one of the same name.
    pub fn model(mut self, model: impl Model) -> Self {
        let game = Game::new(model);
        self.games.retain(|other| other.info().name != game.info().name);
        self.games.push(game);
        self
    }

    /// Runs the command that the process's arguments name, and returns its exit code.
    ///
    /// Call it once, from `main`: it takes over Ctrl-C and the panic hook.
    pub fn main(self) -> ExitCode {
        let cli = match Cli::try_parse() {
            Ok(cli) => cli,
            Err(error) => {
                // Help that cannot be printed has nobody to read it.
                let _ = error.print();
                return if error.use_stderr() { Exit::BadInput } else { Exit::Success }.into();
            }
        };
        hush_caught_panics();
        sweepgate_worker::command::survive_file_size_limit();
        let context = Context { games: self.games, json: cli.json, cancel: ctrl_c::catch() };
        let exit = cli.command.run(&context).unwrap_or_else(|problem| {
            terminal::report(&problem);
            problem.exit
        });
        if context.cancel.load(Ordering::SeqCst) { Exit::Interrupted } else { exit }.into()
    }
}

/// A panic inside a model becomes a failed run, which is reported once and with its seed. Only
/// the first is also printed as usual, for its place in the source.
fn hush_caught_panics() {
    let (usual, has_shown_one) = (std::panic::take_hook(), AtomicBool::new(false));
    std::panic::set_hook(Box::new(move |panic| {
        if !sweepgate_core::is_playing() || !has_shown_one.swap(true, Ordering::Relaxed) {
            usual(panic);
        }
    }));
}

impl fmt::Debug for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let games: Vec<_> = self.games.iter().map(|game| &game.info().name).collect();
        f.debug_struct("App").field("games", &games).finish()
    }
}
