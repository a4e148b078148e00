//! A game of either kind, and one setting of it made ready to play.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use sweepgate_core::{Game, GameInfo, KnobValues, Prepared, RunTable};
use sweepgate_spec::{Plan, RunSource, Seeds};

use crate::command::{FileHistory, GameFiles, Program, Seen};
use crate::model::ModelPlayer;

/// Plays the game that a plan names.
pub struct Worker(WorkerKind);

enum WorkerKind {
    Model(ModelPlayer),
    Command(Arc<Program>),
}

impl Worker {
    /// For runs that are to be stored: fingerprints cover all of a command's files, less `spec`.
    pub fn fingerprinted(
        plan: &Plan,
        game: Option<Game>,
        spec: &Path,
        history: FileHistory,
    ) -> Result<Self, String> {
        let RunSource::Command(command) = &plan.player else { return Self::new(plan, game) };
        Ok(Self(WorkerKind::Command(Arc::new(
            Program::new(command)?.fingerprinted(spec, history)?,
        ))))
    }

    /// `game` is the model, if the plan names one. An error means that the spec is wrong.
    pub fn new(plan: &Plan, game: Option<Game>) -> Result<Self, String> {
        Ok(Self(match (&plan.player, game) {
            (RunSource::Model(_), Some(game)) => {
                WorkerKind::Model(ModelPlayer::new(game, &plan.dir)?)
            }
            (RunSource::Command(command), _) => {
                WorkerKind::Command(Arc::new(Program::new(command)?))
            }
            (RunSource::Model(name), None) => return Err(format!("there is no model `{name}`")),
            (RunSource::Data(_), _) => {
                return Err("a spec with `data` has no game to play".to_owned());
            }
        }))
    }

    /// Fingerprints a setting and makes it ready. An error means that the spec is wrong.
    pub fn prepare(&self, knobs: &KnobValues) -> Result<Setting, String> {
        match &self.0 {
            WorkerKind::Model(model) => {
                let (prepared, fingerprint) = model.prepare(knobs)?;
                Ok(Setting { fingerprint, ready: Ready::Model(prepared) })
            }
            WorkerKind::Command(program) => Ok(Setting {
                fingerprint: program.fingerprint(knobs)?,
                ready: Ready::Command(Arc::clone(program), knobs.clone()),
            }),
        }
    }

    /// The part of the fingerprint that does not depend on knobs.
    pub fn build(&self) -> String {
        match &self.0 {
            WorkerKind::Model(model) => model.executable.clone(),
            WorkerKind::Command(program) => program.build(),
        }
    }

    pub fn model(&self) -> Option<&GameInfo> {
        match &self.0 {
            WorkerKind::Model(model) => Some(model.game.info()),
            WorkerKind::Command(_) => None,
        }
    }

    /// Whether an equal fingerprint proves an equal game.
    pub fn is_reusable(&self) -> bool {
        self.files().is_none_or(GameFiles::is_complete)
    }

    /// `None` for a model, which cannot change: it and its files are in memory.
    pub fn files(&self) -> Option<&GameFiles> {
        self.program().map(Program::files)
    }

    /// `text` without the values of a command's `{env.NAME}`.
    pub fn mask(&self, text: &str) -> String {
        self.program().map_or_else(|| text.to_owned(), |program| program.mask(text))
    }

    /// How many seeds are played together.
    pub fn batch_size(&self) -> u64 {
        self.program().map_or(1, Program::batch_size)
    }

    /// The most runs that may be played at once.
    pub fn max_jobs(&self) -> usize {
        self.program().and_then(Program::max_jobs).unwrap_or(usize::MAX)
    }

    /// Ends a command's served processes. Later runs start new ones.
    pub fn close_servers(&self) {
        self.program().into_iter().for_each(Program::close_servers);
    }

    /// What the user should hear of the runs so far, though none failed for it.
    pub fn notices(&self) -> Vec<String> {
        self.program().map(Program::notices).unwrap_or_default()
    }

    fn program(&self) -> Option<&Program> {
        match &self.0 {
            WorkerKind::Model(_) => None,
            WorkerKind::Command(program) => Some(program),
        }
    }
}

/// One setting of a game's knobs, ready to play.
pub struct Setting {
    pub fingerprint: String,
    pub(crate) ready: Ready,
}

pub(crate) enum Ready {
    Model(Prepared),
    Command(Arc<Program>, KnobValues),
}

impl Setting {
    /// Plays one seed on this thread. A command's line and output go to `watcher` as they come; a
    /// model's trace is returned. The table is empty if `cancel` ended the command.
    pub fn replay(
        &self,
        seed: u64,
        cancel: &AtomicBool,
        watcher: &mut dyn FnMut(Seen),
    ) -> (RunTable, Vec<String>) {
        match &self.ready {
            Ready::Model(prepared) => prepared.trace(seed),
            Ready::Command(program, knobs) => {
                (program.replay(knobs, Seeds::consecutive(seed, 1), cancel, watcher), Vec::new())
            }
        }
    }
}
