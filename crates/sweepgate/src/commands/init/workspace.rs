//! Where `init` tries a command: a private copy of the working folder.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use sweepgate_core::KnobValues;
use sweepgate_patch::Patches;
use sweepgate_spec::command::{CommandSpec, Template};
use sweepgate_worker::command::ScratchCopy;

use super::sample::OutputSample;
use super::scan::launch::{Launch, is_godot};
use crate::exit::{Exit, Problem};

/// Runs that only refine a spec are left out once this much time has gone into runs.
const TIME_FOR_RUNS: Duration = Duration::from_secs(30);

/// Godot's `user://` lies under this variable on Linux, and so in the copy under this folder.
pub(super) const USER_DATA_VARIABLE: &str = "XDG_DATA_HOME";
pub(super) const USER_DATA: &str = "sweepgate-user-data";

pub(super) struct Workspace<'a> {
    /// `None` to play in the working folder itself.
    copy: Option<ScratchCopy>,
    timeout: Duration,
    cancel: &'a AtomicBool,
    /// The step that the copy was last prepared with.
    prepared: Vec<String>,
    spent: Duration,
    last_run: Duration,
}

/// One start of the program.
#[derive(Default)]
pub(super) struct ProgramStart {
    pub launch: Launch,
    /// The arguments that may name a file that it writes.
    pub outputs: Vec<String>,
    pub patches: Patches,
    pub setting: KnobValues,
    pub seed: Option<u64>,
}

impl<'a> Workspace<'a> {
    pub fn in_copy(timeout: Duration, cancel: &'a AtomicBool) -> Result<Self, Problem> {
        let copy = ScratchCopy::new(Path::new("."), cancel).map_err(Problem::incomplete)?;
        let copy = copy.ok_or_else(|| Problem::new(Exit::Interrupted, "interrupted"))?;
        Ok(Self { copy: Some(copy), ..Self::in_place(timeout, cancel) })
    }

    pub fn in_place(timeout: Duration, cancel: &'a AtomicBool) -> Self {
        let (spent, last_run) = Default::default();
        Self { copy: None, timeout, cancel, prepared: Vec::new(), spent, last_run }
    }

    pub fn can_patch(&self) -> bool {
        self.copy.is_some()
    }

    pub fn has_time(&self) -> bool {
        self.spent + self.last_run < TIME_FOR_RUNS && !self.has_timed_out()
    }

    pub fn has_timed_out(&self) -> bool {
        self.last_run >= self.timeout
    }

    /// Forgets the time that went into programs that turned out not to work.
    pub fn restart_clock(&mut self) {
        (self.spent, self.last_run) = Default::default();
    }

    /// Removes a results file from the copy, so that the next run's rows are all that it holds.
    pub fn remove(&self, name: &str) {
        if let Some(copy) = &self.copy {
            copy.remove(name);
        }
    }

    /// Fails if the program cannot be started or crashes.
    pub fn run(&mut self, trial: &ProgramStart) -> Result<OutputSample, Problem> {
        let ProgramStart { launch, outputs, patches, setting, seed } = trial;
        let patched = self.copy.as_mut().map(|copy| copy.patch(patches, setting, *seed));
        let has_changed = patched.transpose().map_err(Problem::incomplete)? == Some(true);
        // Godot imports no script, resource or JSON file.
        let is_outdated = has_changed && !launch.words.first().is_some_and(|it| is_godot(it));
        if !launch.prepare.is_empty() && (is_outdated || self.prepared != launch.prepare) {
            self.spent +=
                OutputSample::take(&self.command(&launch.prepare, &[]), &[], self.cancel)?.took;
            self.prepared.clone_from(&launch.prepare);
        }
        let outputs: Vec<_> = outputs.iter().map(|path| self.relocated(path)).collect();
        let sample =
            OutputSample::take(&self.command(&launch.words, &launch.env), &outputs, self.cancel)?;
        self.last_run = sample.took;
        self.spent += sample.took;
        Ok(sample)
    }

    fn command(&self, words: &[String], env: &[(String, String)]) -> CommandSpec {
        let words: Vec<_> = words.iter().map(|word| self.relocated(word)).collect();
        let mut command = CommandSpec::literal(&words, self.timeout);
        command.dir = self.copy.as_ref().map_or(PathBuf::from("."), |copy| copy.dir().to_owned());
        let user_data = command.dir.join(USER_DATA).to_string_lossy().into_owned();
        let user_data = (USER_DATA_VARIABLE.to_owned(), user_data);
        let user_data = (self.can_patch() && is_godot(&words[0])).then_some(&user_data);
        let variables = env.iter().chain(user_data);
        command.env = variables.map(|(name, it)| (name.clone(), Template::literal(it))).collect();
        command
    }

    fn relocated(&self, text: &str) -> String {
        self.copy.as_ref().map_or(text.to_owned(), |copy| copy.relocated(text))
    }
}
