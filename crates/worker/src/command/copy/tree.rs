//! Lists the user's folder once, and copies it for each job.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use super::root::cannot_write;
use crate::command::files::absolute;
use crate::command::fingerprint::is_history_or_results;
use crate::command::process::COPIES_PREFIX;
use crate::command::relocation::Relocation;

const MOST_ENTRIES: usize = 500_000;
const MOST_THREADS: usize = 4;
/// Threads take this many files at a time, so that they seldom write into one folder.
const FILES_PER_TURN: usize = 64;

/// Paths are relative to the root.
#[derive(Debug, Default)]
pub(super) struct FileTree {
    root: PathBuf,
    /// A parent comes before its children.
    folders: Vec<PathBuf>,
    files: Vec<(PathBuf, SystemTime)>,
    /// Each with its absolute target.
    links: Vec<(PathBuf, PathBuf)>,
}

impl FileTree {
    /// What cannot be read is passed over, since the game cannot read it either.
    pub fn list(root: &Path) -> Result<Self, String> {
        let mut tree = Self { root: root.to_owned(), ..Self::default() };
        let is_kept = |entry: &DirEntry| {
            !entry.file_name().to_string_lossy().starts_with(COPIES_PREFIX)
                && !is_history_or_results(entry.path(), entry.file_type().is_dir())
        };
        let entries = WalkDir::new(root).min_depth(1).into_iter().filter_entry(is_kept);
        for (index, entry) in entries.flatten().enumerate() {
            if index == MOST_ENTRIES {
                return Err(format!(
                    "{} holds over {MOST_ENTRIES} files, too many to copy for each job; set \
                     `command.dir` to the game's own folder",
                    root.display()
                ));
            }
            let name = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_owned();
            if entry.file_type().is_dir() {
                tree.folders.push(name);
            } else if entry.file_type().is_symlink() {
                tree.links.extend(target_of(entry.path(), root).map(|target| (name, target)));
            } else if entry.file_type().is_file() {
                let modified = entry.metadata().ok().and_then(|file| file.modified().ok());
                tree.files.extend(modified.map(|modified| (name, modified)));
            }
        }
        Ok(tree)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Returns false if it was cancelled. Files keep their times, so that builds stay incremental.
    pub fn copy(&self, relocation: &Relocation, cancel: &AtomicBool) -> Result<bool, String> {
        let to = &relocation.copy;
        let fail = |name: &Path, error: io::Error| {
            cannot_write(
                &format!("make a private copy of {}", self.root.join(name).display()),
                &error,
            )
        };
        fs::create_dir_all(to).map_err(|error| fail(Path::new(""), error))?;
        for name in &self.folders {
            fs::create_dir(to.join(name)).map_err(|error| fail(name, error))?;
        }
        for (name, target) in &self.links {
            link(&relocation.path(target), &to.join(name), target.is_dir())
                .map_err(|error| fail(name, error))?;
        }
        let next_turn = AtomicUsize::new(0);
        let take_turns = || {
            let turn = || next_turn.fetch_add(1, Ordering::Relaxed);
            let turns = std::iter::from_fn(|| self.files.chunks(FILES_PER_TURN).nth(turn()));
            let mut files = turns.flatten().take_while(|_| !cancel.load(Ordering::Relaxed));
            files.try_for_each(|(name, modified)| {
                copy_file(&self.root.join(name), &to.join(name), *modified)
                    .map_err(|error| fail(name, error))
            })
        };
        std::thread::scope(|scope| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let helpers = (cores.min(MOST_THREADS) - 1).min(self.files.len() / FILES_PER_TURN);
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, take_turns).ok();
            let helpers: Vec<_> = (0..helpers).filter_map(spawn).collect();
            take_turns()?;
            helpers.into_iter().try_for_each(|helper| {
                helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })?;
        Ok(!cancel.load(Ordering::Relaxed))
    }
}

/// `None` for a link to a folder above `root`, through which the game would reach the originals.
fn target_of(link: &Path, root: &Path) -> Option<PathBuf> {
    let written = link.parent()?.join(fs::read_link(link).ok()?);
    let Ok(real) = absolute(&written) else { return Some(written) };
    if real.starts_with(root) {
        return Some(real);
    }
    (!root.starts_with(&real)).then_some(written)
}

fn copy_file(from: &Path, to: &Path, modified: SystemTime) -> io::Result<()> {
    match reflink_copy::reflink_or_copy(from, to) {
        // It was removed since it was listed, or the game cannot read it either.
        Err(error)
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied)
                && File::open(from).is_err() =>
        {
            Ok(())
        }
        Err(error) => Err(error),
        // Windows keeps the time by itself.
        Ok(_) if cfg!(windows) => Ok(()),
        Ok(_) => File::open(to)?.set_modified(modified),
    }
}

#[cfg(unix)]
fn link(target: &Path, link: &Path, _is_dir: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn link(target: &Path, link: &Path, is_dir: bool) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if is_dir { symlink_dir(target, link) } else { symlink_file(target, link) }
}
