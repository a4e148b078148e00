//! Plays runs with a user's own program.

mod attempt;
mod capture;
mod copy;
mod engine_errors;
mod error;
mod files;
mod fingerprint;
mod invocation;
mod output;
mod output_lock;
mod process;
mod relocation;
mod results_file;
mod secrets;
mod serve;
mod tally;
mod transcript;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use sweepgate_core::{Failure, KnobValues, RunTable};
use sweepgate_spec::Seeds;
use sweepgate_spec::command::{CommandSpec, Piece, Template};

pub use attempt::NO_RESULT;
use attempt::{Request, Unfinished};
pub use capture::Seen;
use capture::Watcher;
pub use copy::ScratchCopy;
use copy::{JobFolder, PrivateCopies};
use error::RunError;
pub use files::is_output_option;
pub use fingerprint::{
    FileChange, FileHistory, GameFiles, Snapshot, WrittenFiles, join_fingerprint, split_fingerprint,
};
use invocation::Filler;
pub use output::{Row, Syntax, clean};
pub use process::Pipe;
pub use process::survive_file_size_limit;
use results_file::Appends;
use secrets::Secrets;
use serve::{ServedRun, Server, Servers};
pub use transcript::Transcript;

/// A `command:` section whose program and inputs have been found.
///
/// A `setting` holds only the knobs that the spec sets. Every error is one of bad input.
#[derive(Debug)]
pub struct Program {
    command: CommandSpec,
    /// The absolute working folder.
    dir: PathBuf,
    /// `None` where a knob names the program.
    executable: Option<PathBuf>,
    files: GameFiles,
    syntax: Syntax,
    secrets: Secrets,
    /// With `serve: true`.
    servers: Option<Servers>,
    /// After the servers, which run in them.
    copies: PrivateCopies,
    /// Set once the program is seen to keep the rows that its results file has.
    appends: OnceLock<Appends>,
    /// Some run has given a result.
    has_worked: AtomicBool,
    notices: Mutex<BTreeMap<&'static str, String>>,
}

impl Program {
    /// Fails if the folder, the program or a variable is missing, or if a glob matches nothing.
    pub fn new(command: &CommandSpec) -> Result<Self, String> {
        let dir = working_folder(&command.dir)?;
        let mut program = Self {
            files: GameFiles::find(command, &dir)?,
            dir,
            syntax: Syntax::new(&command.output)?,
            command: command.clone(),
            executable: None,
            secrets: Secrets::of(command)?,
            servers: command.serve.then(|| Servers::new(&command.output)).transpose()?,
            copies: PrivateCopies::default(),
            appends: OnceLock::new(),
            has_worked: AtomicBool::new(false),
            notices: Mutex::default(),
        };
        let no_knobs = KnobValues::new();
        if !command.run[0].pieces().iter().any(|piece| matches!(piece, Piece::Knob(_))) {
            program.executable = Some(program.executable(&no_knobs)?);
        }
        if let Some(name) = command.prepare.first() {
            program.find(name, &no_knobs, &program.dir)?;
        }
        Ok(program)
    }

    /// Reads the game's files, so that fingerprints cover them all. `spec` is no part of the game.
    pub fn fingerprinted(mut self, spec: &Path, history: FileHistory) -> Result<Self, String> {
        let mut named = self.named_paths(&KnobValues::new());
        named.extend(self.executable.clone().filter(|program| program.starts_with(&self.dir)));
        let builder =
            self.command.prepare.first().map(|name| self.find(name, &KnobValues::new(), &self.dir));
        named.extend(builder.transpose()?.filter(|program| program.starts_with(&self.dir)));
        let masked = self.secrets.masked_in_results();
        let started = self.files.start(&self.command, &named, &masked, spec, history);
        started.map_err(|why| self.secrets.mask(&why))?;
        Ok(self)
    }

    /// Names the game that `setting` plays. Where the folder is makes no difference.
    pub fn fingerprint(&self, setting: &KnobValues) -> Result<String, String> {
        let named = self.named_paths(setting);
        if self.command.plays_in_copies() {
            self.command.patches.check(setting)?;
            files::check_inside(&named, &self.dir).map_err(|why| self.secrets.mask(&why))?;
        }
        let fingerprint = self.files.fingerprint(&self.executable(setting)?, &named);
        fingerprint.map_err(|why| self.secrets.mask(&why))
    }

    /// The part of the fingerprint that every setting shares.
    pub fn build(&self) -> String {
        self.files.build(self.executable.as_deref())
    }

    /// A file of `inputs` or of the command line that has changed since the first
    /// [`fingerprint`](Self::fingerprint), which would stop a sweep.
    pub fn changed(&self) -> Option<PathBuf> {
        self.files.edited_pinned_file().map(|name| self.mask(&name).into())
    }

    pub fn files(&self) -> &GameFiles {
        &self.files
    }

    /// `text` without the values of `{env.NAME}`.
    pub fn mask(&self, text: &str) -> String {
        self.secrets.mask(text)
    }

    /// The most seeds that one process plays.
    pub fn batch_size(&self) -> u64 {
        self.command.batch
    }

    /// The most processes that may run at once.
    pub fn max_jobs(&self) -> Option<usize> {
        let own = if self.command.shares_results_file() { Some(1) } else { self.command.max_jobs };
        Some(own.unwrap_or(usize::MAX).min(process::most_at_once()))
    }

    /// Plays the first batch of `seeds` on the calling thread, and emits runs as soon as they can be
    /// trusted. `slot` is the worker's number. On `cancel` the process group is ended, and
    /// unfinished seeds get no run.
    ///
    /// Returns how many of the seeds it is done with; the caller asks again for the others. Of a
    /// batch that gives nothing, only one seed is tried singly until the program has given a result,
    /// so that a game that always hangs costs a few timeouts and not one for each seed.
    ///
    /// A seed is emitted again in one case, and the later run must win: when a batch prints a second
    /// row for it long after the first, which turns its run into a failure.
    ///
    /// An error is the machine's, such as too many open files, and no run fails for it.
    pub fn play(
        &self,
        setting: &KnobValues,
        seeds: Seeds,
        slot: usize,
        cancel: &AtomicBool,
        emit: &mut dyn FnMut(RunTable),
    ) -> Result<u64, String> {
        if let Some(run) = self.serve(setting, seeds.from, slot, cancel, None) {
            emit(run?);
            return Ok(1);
        }
        let mut emit = |runs: RunTable| {
            self.has_worked.fetch_or(runs.len() > runs.failures().len(), Ordering::Relaxed);
            emit(runs);
        };
        let mut attempt = |seeds: Seeds| -> Result<_, String> {
            if cancel.load(Ordering::Relaxed) {
                return Ok(None);
            }
            let request = Request { setting, seeds, slot, cancel, emit: &mut emit, watcher: None };
            let mut unfinished = attempt::play(self, request)?;
            if let Some(alone) = unfinished.take_if(|_| seeds.count == 1) {
                emit(failed(&alone));
            }
            Ok(unfinished)
        };
        // A first seed and a count cannot describe seeds that are spaced.
        let batch = seeds.slice(0, if seeds.step == 1 { self.command.batch } else { 1 });
        let Some(unfinished) = attempt(batch)? else { return Ok(batch.count) };
        if unfinished.has_stray_rows {
            let cause = &unfinished.failure.cause;
            self.notice("missing", || format!("some seeds were played again singly: {cause}"));
        }
        let gave_nothing = unfinished.seeds.len() as u64 == batch.count;
        for seed in unfinished.seeds {
            attempt(Seeds::consecutive(seed, 1))?;
            if gave_nothing && !self.has_worked.load(Ordering::Relaxed) {
                return Ok(1);
            }
        }
        Ok(batch.count)
    }

    /// Plays `seeds` in one process, whose command line and output go to `watcher` as they come.
    /// Nothing is tried twice. The table lacks the seeds that `cancel` cut off.
    pub fn replay(
        &self,
        setting: &KnobValues,
        seeds: Seeds,
        cancel: &AtomicBool,
        watcher: &mut dyn FnMut(Seen),
    ) -> RunTable {
        if self.command.serve {
            let runs: Vec<_> = seeds.iter().map(|seed| (setting, seed)).collect();
            return RunTable::merge(self.replay_in_turn(&runs, cancel, watcher));
        }
        let mut tables = Vec::new();
        let emit = &mut |runs| tables.push(runs);
        let request = Request { setting, seeds, slot: 0, cancel, emit, watcher: Some(watcher) };
        let unfinished = attempt::play(self, request).unwrap_or_else(|why| {
            let (seeds, failure) = (seeds.iter().collect(), Failure::new(why));
            Some(Unfinished { seeds, failure, has_stray_rows: false })
        });
        RunTable::merge(tables.into_iter().chain(unfinished.as_ref().map(failed)))
    }

    /// Plays `runs` one after another in a new served process, and returns a table for each.
    pub fn replay_in_turn(
        &self,
        runs: &[(&KnobValues, u64)],
        cancel: &AtomicBool,
        watcher: &mut dyn FnMut(Seen),
    ) -> Vec<RunTable> {
        let play = |&(setting, seed): &(&KnobValues, u64)| {
            let run = self.serve(setting, seed, 0, cancel, Some(&mut *watcher))?;
            Some(run.unwrap_or_else(|why| {
                let (seeds, failure) = (vec![seed], Failure::new(why));
                failed(&Unfinished { seeds, failure, has_stray_rows: false })
            }))
        };
        let tables = runs.iter().filter_map(play).collect();
        self.close_servers();
        tables
    }

    /// Ends the served processes, so that the next run starts from the game's files as they are.
    pub fn close_servers(&self) {
        self.servers.iter().for_each(Servers::close);
    }

    /// Whether it costs a job time to go from one setting to another.
    pub fn is_slow_to_switch(&self) -> bool {
        self.command.serve || (!self.command.prepare.is_empty() && !self.command.builds_seed())
    }

    /// `None` unless the command is served.
    fn serve(
        &self,
        setting: &KnobValues,
        seed: u64,
        slot: usize,
        cancel: &AtomicBool,
        watcher: Option<Watcher>,
    ) -> Option<Result<RunTable, String>> {
        let (servers, command, secrets) = (self.servers.as_ref()?, &self.command, &self.secrets);
        let start = || {
            let seeds = Seeds::consecutive(seed, 1);
            let launched = self.launch(setting, seeds, slot, cancel).map_err(RunError::System)?;
            let (invocation, folder) = launched.ok_or(RunError::System("cancelled".to_owned()))?;
            Server::start(invocation, &self.executable_in(&folder, setting)?, folder)
        };
        let knobs_json = self.filler(setting).knobs_json();
        let run = ServedRun { command, secrets, setting, seed, knobs_json, slot, cancel };
        Some(match servers.play(&run, start, watcher) {
            Err(_) if cancel.load(Ordering::Relaxed) => Ok(RunTable::default()),
            Ok(run) if !run.failures().is_empty() => self.copies.check_space().map(|()| run),
            played => played,
        })
    }

    /// What the user should hear of the batches so far, though no run failed for it.
    pub fn notices(&self) -> Vec<String> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    /// Keeps the first notice of each kind.
    fn notice(&self, kind: &'static str, text: impl FnOnce() -> String) {
        self.notices
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(kind)
            .or_insert_with(text);
    }

    /// The program in the user's folder. One that `prepare` has yet to build counts by its builder.
    fn executable(&self, setting: &KnobValues) -> Result<PathBuf, String> {
        if let Some(executable) = &self.executable {
            return Ok(executable.clone());
        }
        let name = &self.command.run[0];
        let builder = self.command.prepare.first().filter(|_| self.is_local(name, setting));
        self.find(name, setting, &self.dir)
            .or_else(|why| self.find(builder.ok_or(why)?, setting, &self.dir))
    }

    fn executable_in(&self, folder: &JobFolder, setting: &KnobValues) -> Result<PathBuf, String> {
        let name = &self.command.run[0];
        match folder.relocation() {
            Some(relocation) if self.is_local(name, setting) => {
                let copy = relocation.copy.to_string_lossy();
                self.find(name, setting, &relocation.copy)
                    .map_err(|why| why.replace(&*copy, "the copy"))
            }
            Some(relocation) => Ok(relocation.path(&self.executable(setting)?)),
            None => self.executable(setting),
        }
    }

    /// Whether the program is named by a relative path that stays in the working folder.
    fn is_local(&self, name: &Template, setting: &KnobValues) -> bool {
        let name = self.filler(setting).text(name);
        let path = Path::new(&name);
        name.contains(std::path::is_separator) && path.is_relative() && !path.starts_with("..")
    }

    fn find(&self, name: &Template, setting: &KnobValues, dir: &Path) -> Result<PathBuf, String> {
        let filler = self.filler(setting);
        let is_path =
            |name: &str| name == "PATH" || (cfg!(windows) && name.eq_ignore_ascii_case("PATH"));
        let own_path = self.command.env.iter().find(|(name, _)| is_path(name));
        let path = own_path.map(|(_, path)| filler.text(path).into()).or(std::env::var_os("PATH"));
        files::find_program(&filler.text(name), dir, path.as_deref())
            .map_err(|why| self.secrets.mask(&why))
    }

    /// Fills placeholders for no run in particular, so that those of a run name no real file.
    fn filler<'a>(&'a self, setting: &'a KnobValues) -> Filler<'a> {
        let seeds = Seeds::consecutive(u64::MAX, 1);
        Filler {
            command: &self.command,
            setting,
            seeds,
            slot: usize::MAX,
            scratch: Path::new("\0"),
        }
    }

    /// The files and folders that the arguments, the variables and the knobs name.
    fn named_paths(&self, setting: &KnobValues) -> Vec<PathBuf> {
        let filler = self.filler(setting);
        let items = self.command.run.iter().skip(1).chain(self.command.prepare.iter().skip(1));
        let mut words: Vec<_> = items.flat_map(|item| filler.arguments(item)).collect();
        let variables = self.command.env.iter().map(|(name, value)| (name, filler.text(value)));
        let knobs = setting.iter().filter_map(|(n, value)| Some((n, value.as_text()?.to_owned())));
        words.extend(variables.chain(knobs).map(|(name, value)| format!("{name}={value}")));
        files::named_by(&words, &self.dir)
    }
}

fn working_folder(dir: &Path) -> Result<PathBuf, String> {
    (files::absolute(dir).ok().filter(|dir| dir.is_dir()))
        .ok_or_else(|| format!("`command.dir`: there is no folder {}", dir.display()))
}

fn failed(unfinished: &Unfinished) -> RunTable {
    let mut runs = RunTable::default();
    unfinished.seeds.iter().for_each(|&seed| runs.push_failure(seed, unfinished.failure.clone()));
    runs
}
