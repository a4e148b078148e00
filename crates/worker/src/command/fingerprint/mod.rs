//! The fingerprint of a command's game, and changes to its files during a sweep.
//!
//! Files count in one of two ways. *Pinned* files are those that the spec singles out: any change to
//! one is a change to the game. *Watched* files are whatever lies in the game's folders, where the
//! game may also write its saves and logs.

mod hashes;
mod history;
mod kinds;
mod search;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use sweepgate_spec::command::{CommandSpec, Piece, Template};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use hashes::{FileStamp, HashCache, lock};
pub use history::{FileHistory, Snapshot, WrittenFiles, join_fingerprint, split_fingerprint};
pub(super) use kinds::is_history_or_results;
use search::FileSearch;
use watch::FolderWatch;

/// How a game's files differ from those that were fingerprinted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileChange {
    /// A pinned file has changed, or source code that the game does not write.
    Edited(String),
    /// Watched files have changed, and the game may have written them itself.
    Unexplained(Vec<String>),
}

#[derive(Debug)]
pub struct GameFiles {
    search: FileSearch,
    /// What `inputs` matches.
    inputs: BTreeSet<PathBuf>,
    /// The files that knobs lie in, each with the hash of the bytes that are patched.
    patched: Vec<(PathBuf, u128)>,
    /// The hash of the section and the pinned `inputs`.
    shared: u128,
    cache: HashCache,
    pinned: Mutex<BTreeMap<PathBuf, (Option<FileStamp>, u128)>>,
    /// `None` until [`start`](Self::start).
    watch: Option<Mutex<FolderWatch>>,
    revision: AtomicU64,
}

impl GameFiles {
    /// Fails if a glob matches nothing. Reads no file.
    pub(super) fn find(command: &CommandSpec, dir: &Path) -> Result<Self, String> {
        let search = FileSearch::new(command, dir)?;
        let mut inputs = BTreeSet::new();
        for glob in &search.globs {
            let mut found = search.matching(glob)?;
            if found.is_empty() {
                let dir = dir.display();
                return Err(format!("`{glob}` in `command.inputs` matches no file in {dir}"));
            }
            inputs.append(&mut found);
        }
        let (cache, pinned, revision) = Default::default();
        let patched = command.patches.files().iter();
        let patched = patched.map(|file| (dir.join(file.name()), xxh3_128(file.bytes()))).collect();
        Ok(Self { search, inputs, patched, shared: 0, cache, pinned, watch: None, revision })
    }

    /// Fingerprints what all settings share. `named` are the paths in the arguments and variables,
    /// and the program if the spec gives a relative path to it. `masked` tells which secrets are
    /// masked in results.
    pub(super) fn start(
        &mut self,
        command: &CommandSpec,
        named: &[PathBuf],
        masked: &str,
        spec: &Path,
        history: FileHistory,
    ) -> Result<(), String> {
        self.cache = HashCache::new(history.hashes.into_iter().collect());
        self.search.spec = spec.canonicalize().ok();
        let mut hasher = Xxh3::new();
        add_text(&mut hasher, &command.identity);
        hasher.update(masked.as_bytes());
        // The program counts by its content, wherever a variable says that it is.
        for piece in
            command.given().skip(1).chain(command.prepare.iter().skip(1)).flat_map(Template::pieces)
        {
            if let Piece::Env(name) = piece {
                add_text(&mut hasher, &std::env::var(name).unwrap_or_default());
            }
        }
        let mut roots = self.folders(named);
        roots.extend(self.inputs.iter().filter(|file| self.search.is_incidental(file)).cloned());
        self.pin_inputs(&mut hasher)?;
        self.shared = hasher.digest128();
        let FileHistory { snapshots, written, .. } = history;
        let watch = FolderWatch::new(self.search.clone(), roots, snapshots, written, &self.cache);
        self.watch = Some(Mutex::new(watch));
        Ok(())
    }

    /// The fingerprint of a setting that runs `executable` and names these files and folders.
    pub(super) fn fingerprint(
        &self,
        executable: &Path,
        named: &[PathBuf],
    ) -> Result<String, String> {
        let watch = self.watch.as_ref().map(lock);
        let is_watched = |file: &Path| {
            watch.as_ref().is_some_and(|watch| watch.covers(file)) && !kinds::is_spec(file)
        };
        let mut hasher = Xxh3::new();
        match watch {
            Some(_) => hasher.update(&self.shared.to_le_bytes()),
            None => self.pin_inputs(&mut hasher)?,
        }
        hasher.update(&self.pin(executable)?.to_le_bytes());
        for path in named.iter().filter(|path| !self.search.excludes(path)) {
            if path.is_file() && !is_watched(path) {
                hasher.update(&self.pin(path)?.to_le_bytes());
            } else if path.is_dir() && watch.as_ref().is_some_and(|watch| !watch.has_root_of(path))
            {
                let files: BTreeSet<_> = self.search.under(path, usize::MAX).collect();
                for file in files.iter().filter(|f| f.is_file() && !self.search.is_spec(f)) {
                    add_text(&mut hasher, &search::name_under(path, file));
                    hasher.update(&self.pin(file)?.to_le_bytes());
                }
            }
        }
        let snapshot = watch.as_ref().map_or("", |watch| &watch.snapshots[0].digest);
        Ok(join_fingerprint(&format!("{:032x}", hasher.digest128()), snapshot))
    }

    /// The pinned part of the fingerprint that every setting shares.
    pub(super) fn build(&self, executable: Option<&Path>) -> String {
        let executable = executable.and_then(|file| self.pin(file).ok());
        format!("{:032x}", self.shared ^ executable.unwrap_or_default())
    }

    /// How often changes have been accepted.
    pub(super) fn revision(&self) -> u64 {
        self.revision.load(Ordering::Relaxed)
    }

    /// False for a folder that is too large to fingerprint whole.
    pub fn is_complete(&self) -> bool {
        self.watch.as_ref().is_none_or(|watch| lock(watch).is_complete())
    }

    /// What has changed since the last call. A file that was only saved again has not.
    pub fn change(&self) -> Option<FileChange> {
        if let Some(name) = self.edited_pinned_file() {
            return Some(FileChange::Edited(name));
        }
        let changed = lock(self.watch.as_ref()?).changes(&self.cache);
        (!changed.is_empty()).then_some(FileChange::Unexplained(changed))
    }

    /// What remains of a change to `suspects`, once `play` has shown which of them the game writes.
    pub fn change_after_test<E>(
        &self,
        suspects: &[String],
        play: impl FnMut() -> Result<(), E>,
    ) -> Result<Option<FileChange>, E> {
        let Some(watch) = &self.watch else { return Ok(None) };
        let changed = lock(watch).changes_after_test(suspects, &self.cache, play)?;
        let source = changed.iter().find(|name| kinds::is_source(name)).cloned();
        Ok(match source.or_else(|| self.edited_pinned_file()) {
            Some(name) => Some(FileChange::Edited(name)),
            None => (!changed.is_empty()).then_some(FileChange::Unexplained(changed)),
        })
    }

    /// Whether there is a game here at all: a pinned file in the working folder, or source code.
    pub fn is_present(&self) -> bool {
        let has_source = |watch: &Mutex<FolderWatch>| {
            lock(watch).snapshots[0].files.keys().any(|name| kinds::is_source(name))
        };
        let is_local = |file: &PathBuf| file.starts_with(&self.search.dir);
        lock(&self.pinned).keys().any(is_local) || self.watch.as_ref().is_some_and(has_source)
    }

    /// Takes the watched files as they are now for the game. Fingerprints change with them.
    pub fn accept_changes(&self) {
        self.revision.fetch_add(1, Ordering::Relaxed);
        self.watch.iter().for_each(|watch| lock(watch).take_snapshot(&self.cache));
    }

    /// To be called once nothing more is played.
    pub fn finish(&self) {
        self.watch.iter().for_each(|watch| lock(watch).finish(&self.cache));
    }

    pub fn written(&self) -> WrittenFiles {
        self.watch.as_ref().map(|watch| lock(watch).written.clone()).unwrap_or_default()
    }

    /// Adds what another process has learnt of the same game.
    pub fn add_written(&self, written: WrittenFiles) {
        if let Some(watch) = &self.watch {
            lock(watch).written.extend(written);
        }
    }

    /// Whether a snapshot that was taken during this sweep shows the same game. Other processes may
    /// have been playing by then, so it may hold their output.
    pub fn is_same_build(&self, later: &Snapshot) -> bool {
        let Some(watch) = self.watch.as_ref().map(lock) else { return true };
        let own = &watch.snapshots[0];
        let is_output = |name: &String| {
            kinds::sounds_like_output(name)
                || kinds::is_document(name)
                || !(own.files.contains_key(name) || own.may_load(name))
        };
        own.differences(later, &watch.written).all(is_output)
    }

    pub fn history(&self) -> FileHistory {
        let snapshots = self.watch.as_ref().map(|watch| lock(watch).snapshots.clone());
        FileHistory {
            snapshots: snapshots.unwrap_or_default(),
            written: self.written(),
            hashes: self.cache.used(),
        }
    }

    pub(super) fn edited_pinned_file(&self) -> Option<String> {
        lock(&self.pinned).iter_mut().find_map(|(path, (stamp, hash))| {
            let is_touched = std::mem::replace(stamp, FileStamp::of(path)) != *stamp;
            (is_touched && self.cache.hash(path).ok() != Some(*hash))
                .then(|| self.search.name(path))
        })
    }

    /// The folders to watch: those that are named and, without `inputs`, the working folder and
    /// that of each script or program which lies outside it. A named log is watched too.
    fn folders(&self, named: &[PathBuf]) -> Vec<PathBuf> {
        let is_default = self.search.globs.is_empty();
        let mut roots = Vec::from_iter(is_default.then(|| self.search.dir.clone()));
        for path in named.iter().filter(|path| !self.search.excludes(path)) {
            let name = path.to_string_lossy();
            let is_code = kinds::is_source(&name) || super::process::is_executable(path);
            let root = if path.is_dir() || name.ends_with(".log") {
                Some(path.as_path())
            } else {
                path.parent().filter(|_| is_default && is_code && !is_installed(path))
            };
            let root = root.and_then(|root| super::files::absolute(root).ok());
            roots.extend(root.filter(|root| !roots.iter().any(|outer| root.starts_with(outer))));
        }
        roots
    }

    fn pin_inputs(&self, hasher: &mut Xxh3) -> Result<(), String> {
        for (file, hash) in &self.patched {
            if self.pin(file)? != *hash {
                return Err(format!("{} changed just now; try again", self.search.name(file)));
            }
            hasher.update(&hash.to_le_bytes());
        }
        for file in &self.inputs {
            if !self.search.is_incidental(file) && !self.search.is_spec(file) {
                add_text(hasher, &self.search.name(file));
                hasher.update(&self.pin(file)?.to_le_bytes());
            }
        }
        Ok(())
    }

    /// The file's hash, as it was when it was first asked for.
    fn pin(&self, path: &Path) -> Result<u128, String> {
        let mut pinned = lock(&self.pinned);
        if let Some((_, hash)) = pinned.get(path) {
            return Ok(*hash);
        }
        let stamp = FileStamp::of(path);
        let hash = self.cache.hash(path);
        let hash = hash.map_err(|why| format!("cannot read {}: {why}", self.search.name(path)))?;
        pinned.insert(path.to_owned(), (stamp, hash));
        Ok(hash)
    }
}

/// Whether a program lies among unrelated ones, as in `/usr/bin`.
fn is_installed(program: &Path) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| program.parent() == Some(&folder))
}

fn add_text(hasher: &mut Xxh3, text: &str) {
    hasher.update(&(text.len() as u64).to_le_bytes());
    hasher.update(text.as_bytes());
}
