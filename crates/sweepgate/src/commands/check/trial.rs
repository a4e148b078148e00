//! Plays the few runs of a check, one process after another, and stores none.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use sweepgate_core::{KnobValues, RunTable};
use sweepgate_spec::{RunSource, Seeds};
use sweepgate_worker::Worker;
use sweepgate_worker::command::{Pipe, Program, Seen, Transcript};

use crate::exit::{Exit, Problem};
use crate::project::Project;

pub(super) struct Trials {
    game: CheckedGame,
    cancel: Arc<AtomicBool>,
    tables: Vec<RunTable>,
}

enum CheckedGame {
    Model(Worker),
    Command(Box<Program>),
}

/// A run's command line, and the ends of what it wrote.
#[derive(Serialize)]
pub(super) struct Shown {
    pub command: Option<String>,
    pub stdout: String,
    pub stderr: String,
    pub file: String,
}

impl Trials {
    pub fn new(project: &Project, cancel: Arc<AtomicBool>) -> Result<Self, Problem> {
        let game = match &project.plan.player {
            RunSource::Command(command) => {
                Program::new(command).map(Box::new).map(CheckedGame::Command)
            }
            _ => Worker::new(&project.plan, project.game.clone()).map(CheckedGame::Model),
        };
        Ok(Self { game: game.map_err(Problem::bad_input)?, cancel, tables: Vec::new() })
    }

    /// Plays `seeds` in one process.
    pub fn play(&mut self, setting: &KnobValues, seeds: Seeds) -> Result<RunTable, Problem> {
        self.watch(setting, seeds, &mut |_| {})
    }

    /// Plays `runs` one after another in one served process.
    pub fn play_in_turn(&mut self, runs: &[(&KnobValues, u64)]) -> Result<Vec<RunTable>, Problem> {
        let CheckedGame::Command(program) = &self.game else { return Ok(Vec::new()) };
        let tables = program.replay_in_turn(runs, &self.cancel, &mut |_| {});
        self.check_cancel().map(|()| tables)
    }

    pub fn show(&mut self, setting: &KnobValues, seed: u64) -> Result<(RunTable, Shown), Problem> {
        let (mut command, mut pipes, mut file) =
            (None, Transcript::default(), Transcript::default());
        let table = self.watch(setting, Seeds::consecutive(seed, 1), &mut |seen| match seen {
            Seen::Command(line) => command = Some(line.to_owned()),
            Seen::Output(pipe, bytes) => pipes.record(pipe, bytes),
            Seen::File(bytes) => file.record(Pipe::Stdout, bytes),
        })?;
        let (stdout, stderr) = (pipes.text(Pipe::Stdout), pipes.text(Pipe::Stderr));
        Ok((table, Shown { command, stdout, stderr, file: file.text(Pipe::Stdout) }))
    }

    /// A file of the game's that has changed since the first run.
    pub fn changed(&self) -> Option<std::path::PathBuf> {
        match &self.game {
            CheckedGame::Command(program) => program.changed(),
            CheckedGame::Model(_) => None,
        }
    }

    pub fn notices(&self) -> Vec<String> {
        match &self.game {
            CheckedGame::Command(program) => program.notices(),
            CheckedGame::Model(_) => Vec::new(),
        }
    }

    /// Every run so far.
    pub fn into_tables(self) -> Vec<RunTable> {
        self.tables
    }

    fn watch(
        &mut self,
        setting: &KnobValues,
        seeds: Seeds,
        watcher: &mut dyn FnMut(Seen),
    ) -> Result<RunTable, Problem> {
        let table = match &self.game {
            CheckedGame::Command(program) => {
                program.fingerprint(setting).map_err(Problem::bad_input)?;
                program.replay(setting, seeds, &self.cancel, watcher)
            }
            CheckedGame::Model(worker) => {
                let ready = worker.prepare(setting).map_err(Problem::bad_input)?;
                RunTable::merge(
                    seeds.iter().map(|seed| ready.replay(seed, &self.cancel, watcher).0),
                )
            }
        };
        self.check_cancel()?;
        self.tables.push(table.clone());
        Ok(table)
    }

    fn check_cancel(&self) -> Result<(), Problem> {
        match self.cancel.load(Ordering::SeqCst) {
            true => Err(Problem::new(Exit::Interrupted, "interrupted")),
            false => Ok(()),
        }
    }
}
