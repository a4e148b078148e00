//! A user's program: where it is, what it reads, and what is known of it so far.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock, PoisonError};

use sweepgate_core::KnobValues;
use sweepgate_ingest::output::Syntax;
use sweepgate_spec::Seeds;
use sweepgate_spec::command::{CommandSpec, Piece, Template};

use super::copy::{JobFolder, PrivateCopies};
use super::fingerprint::{FileHistory, GameFiles};
use super::invocation::Filler;
use super::results_file::Appends;
use super::secrets::Secrets;
use super::serve::Servers;
use super::{files, process};

/// A `command:` section whose program and inputs have been found.
///
/// A `setting` holds only the knobs that the spec sets. Every error is one of bad input.
#[derive(Debug)]
pub struct Program {
    pub(super) command: CommandSpec,
    /// The absolute working folder.
    pub(super) dir: PathBuf,
    /// `None` where a knob names the program.
    executable: Option<PathBuf>,
    pub(super) files: GameFiles,
    pub(super) syntax: Syntax,
    pub(super) secrets: Secrets,
    /// With `serve: true`.
    pub(super) servers: Option<Servers>,
    /// After the servers, which run in them.
    pub(super) copies: PrivateCopies,
    /// Set once the program is seen to keep the rows that its results file has.
    pub(super) appends: OnceLock<Appends>,
    /// Some run has given a result.
    pub(super) has_worked: AtomicBool,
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

    /// Ends the served processes, so that the next run starts from the game's files as they are.
    pub fn close_servers(&self) {
        self.servers.iter().for_each(Servers::close);
    }

    /// Whether it costs a job time to go from one setting to another.
    pub fn is_slow_to_switch(&self) -> bool {
        self.command.serve || (!self.command.prepare.is_empty() && !self.command.builds_seed())
    }

    /// What the user should hear of the batches so far, though no run failed for it.
    pub fn notices(&self) -> Vec<String> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    /// Keeps the first notice of each kind.
    pub(super) fn notice(&self, kind: &'static str, text: impl FnOnce() -> String) {
        self.notices
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(kind)
            .or_insert_with(text);
    }

    /// The program in the user's folder. One that `prepare` has yet to build counts by its builder.
    pub(super) fn executable(&self, setting: &KnobValues) -> Result<PathBuf, String> {
        if let Some(executable) = &self.executable {
            return Ok(executable.clone());
        }
        let name = &self.command.run[0];
        let builder = self.command.prepare.first().filter(|_| self.is_local(name, setting));
        self.find(name, setting, &self.dir)
            .or_else(|why| self.find(builder.ok_or(why)?, setting, &self.dir))
    }

    pub(super) fn executable_in(
        &self,
        folder: &JobFolder,
        setting: &KnobValues,
    ) -> Result<PathBuf, String> {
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

    pub(super) fn find(
        &self,
        name: &Template,
        setting: &KnobValues,
        dir: &Path,
    ) -> Result<PathBuf, String> {
        let filler = self.filler(setting);
        let is_path =
            |name: &str| name == "PATH" || (cfg!(windows) && name.eq_ignore_ascii_case("PATH"));
        let own_path = self.command.env.iter().find(|(name, _)| is_path(name));
        let path = own_path.map(|(_, path)| filler.text(path).into()).or(std::env::var_os("PATH"));
        files::find_program(&filler.text(name), dir, path.as_deref())
            .map_err(|why| self.secrets.mask(&why))
    }

    /// Fills placeholders for no run in particular, so that those of a run name no real file.
    pub(super) fn filler<'a>(&'a self, setting: &'a KnobValues) -> Filler<'a> {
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
