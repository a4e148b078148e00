//! Watches folders in which the game's files lie among those that it writes, and tells them apart.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use super::hashes::{FileStamp, HashCache};
use super::history::{Snapshot, WrittenFiles, kind_of};
use super::kinds;
use super::search::{FileSearch, name_under};
use crate::command::files::absolute;

/// Beyond these, a folder is covered only in part.
const MOST_FILES: usize = 100_000;
const MOST_BYTES: u64 = 4 << 30;
/// The depths to which a folder is searched, until one holds few enough files.
const DEPTHS: [usize; 3] = [usize::MAX, 3, 1];
const SNAPSHOTS_KEPT: usize = 4;

#[derive(Debug)]
pub(super) struct FolderWatch {
    search: FileSearch,
    /// Folders and single files.
    roots: Vec<PathBuf>,
    depth: usize,
    /// Longer files count by their length alone.
    longest_read: u64,
    /// As of the last look, by name.
    seen: BTreeMap<String, SeenFile>,
    /// The first is the build that is being played.
    pub snapshots: Vec<Snapshot>,
    pub written: WrittenFiles,
}

#[derive(Debug, PartialEq)]
struct SeenFile {
    path: PathBuf,
    stamp: FileStamp,
}

impl FolderWatch {
    pub fn new(
        search: FileSearch,
        roots: Vec<PathBuf>,
        snapshots: Vec<Snapshot>,
        written: WrittenFiles,
        cache: &HashCache,
    ) -> Self {
        let (depth, longest_read, seen) = (0, u64::MAX, BTreeMap::new());
        let mut watch = Self { search, roots, depth, longest_read, seen, snapshots, written };
        let fits = |depth: &usize| watch.paths(*depth).nth(MOST_FILES).is_none();
        watch.depth = DEPTHS.into_iter().find(fits).unwrap_or(0);
        watch.take_snapshot(cache);
        watch
    }

    /// Takes the files as they are now for the build that is being played.
    pub fn take_snapshot(&mut self, cache: &HashCache) {
        self.seen = self.look();
        // The shell may send our own output to a file in the game's folder.
        let streams = ["/dev/stdout", "/dev/stderr"].map(|stream| Path::new(stream).canonicalize());
        for stream in streams.iter().flatten() {
            let name = self.seen.iter().find(|(_, file)| file.path == *stream).map(|(n, _)| n);
            name.into_iter().for_each(|name| self.written.add_pattern(name));
        }
        let counted: Vec<_> = self.seen.iter().filter(|(n, _)| !self.written.matches(n)).collect();
        self.longest_read = longest_within_budget(counted.iter().map(|(_, f)| f.stamp.length));
        let mut files: BTreeMap<String, u64> = (counted.into_par_iter())
            .filter_map(|(name, file)| Some((name.clone(), self.hash(file, cache)?)))
            .collect();
        self.written.created.retain(|name, left| {
            files.get(name).is_some_and(|hash| left.is_none_or(|left| left == *hash))
        });
        files.retain(|name, _| !self.written.contains(name));
        let now = Snapshot { digest: digest_of_files(&files), files };
        let is_same =
            |earlier: &Snapshot| earlier.differences(&now, &self.written).next().is_none();
        let earlier = self.snapshots.iter().position(is_same);
        let current = earlier.map_or(now, |at| self.snapshots.remove(at));
        self.snapshots.insert(0, current);
        self.snapshots.truncate(SNAPSHOTS_KEPT);
    }

    /// Whether every file under the roots counts by its content.
    pub fn is_complete(&self) -> bool {
        self.depth == usize::MAX && self.longest_read == u64::MAX
    }

    pub fn has_root_of(&self, path: &Path) -> bool {
        absolute(path).is_ok_and(|path| self.roots.iter().any(|root| path.starts_with(root)))
    }

    pub fn covers(&self, path: &Path) -> bool {
        let name = self.search.name(path);
        self.seen.get(&name).is_some_and(|file| file.stamp.length <= self.longest_read)
    }

    /// The files that have changed since the last look, other than by the game's known writing.
    pub fn changes(&mut self, cache: &HashCache) -> Vec<String> {
        let mut changed = Vec::new();
        for name in self.touched() {
            if self.written.matches(&name) || kinds::is_document(&name) {
                continue;
            }
            if let Some(left) = self.written.created.get_mut(&name) {
                *left = None;
                continue;
            }
            let before = self.snapshots[0].files.get(&name).copied();
            if before == self.seen.get(&name).and_then(|file| self.hash(file, cache)) {
                continue;
            }
            if kinds::sounds_like_output(&name) {
                self.written.add_pattern(&name);
            } else if before.is_none() && !self.snapshots[0].may_load(&name) {
                self.written.created.insert(name, None);
            } else {
                changed.push(name);
            }
        }
        changed
    }

    /// Finds out which of `suspects` the game writes, by whether `play` writes them again. Returns
    /// the others, with any new changes.
    pub fn changes_after_test<E>(
        &mut self,
        suspects: &[String],
        cache: &HashCache,
        mut play: impl FnMut() -> Result<(), E>,
    ) -> Result<Vec<String>, E> {
        let mut changed = suspects.to_vec();
        // The second pass is for files that the game first wrote during the test.
        for _ in 0..2 {
            self.learn_from_test(&changed, &mut play)?;
            let later = self.changes(cache);
            let is_settled = later.iter().all(|name| changed.contains(name));
            changed.extend(later);
            changed.retain(|name| !self.written.matches(name));
            if is_settled {
                break;
            }
        }
        Ok(changed)
    }

    fn learn_from_test<E>(
        &mut self,
        suspects: &[String],
        play: &mut impl FnMut() -> Result<(), E>,
    ) -> Result<(), E> {
        let mut rewritten: Vec<&String> = suspects.iter().collect();
        // A person may save a file while a test runs. Source code must not be dropped for that.
        let tests = if suspects.iter().any(|name| kinds::is_source(name)) { 3 } else { 1 };
        for _ in 0..tests {
            if rewritten.is_empty() {
                break;
            }
            let before = self.look();
            play()?;
            let after = self.look();
            rewritten.retain(|name| before.get(*name) != after.get(*name));
            // Files under ever new names, such as a replay with a random id.
            let added = after.keys().filter(|name| !before.contains_key(*name));
            let is_suspect =
                |kind: &String| suspects.iter().any(|s| kind_of(s).as_ref() == Some(kind));
            self.written.patterns.extend(added.filter_map(|name| kind_of(name)).filter(is_suspect));
        }
        rewritten.into_iter().for_each(|name| self.written.add_pattern(name));
        Ok(())
    }

    /// Notes how the files that appeared during play were left.
    pub fn finish(&mut self, cache: &HashCache) {
        let created = std::mem::take(&mut self.written.created).into_iter();
        let left = |(name, left): (String, Option<u64>)| {
            let hash = left.or_else(|| self.hash(self.seen.get(&name)?, cache))?;
            Some((name, Some(hash)))
        };
        self.written.created = created.filter_map(left).collect();
    }

    /// Looks again, and names the files that were written, added or removed since the last look.
    fn touched(&mut self) -> BTreeSet<String> {
        let now = self.look();
        let before = std::mem::replace(&mut self.seen, now);
        let names = before.keys().chain(self.seen.keys());
        names.filter(|name| before.get(*name) != self.seen.get(*name)).cloned().collect()
    }

    fn look(&self) -> BTreeMap<String, SeenFile> {
        let stamped = |(name, path): (String, PathBuf)| {
            Some((name, SeenFile { stamp: FileStamp::of(&path)?, path }))
        };
        self.paths(self.depth).filter_map(stamped).collect()
    }

    /// A root outside the working folder goes by its number, as its path differs between machines
    /// and may be the value of `{env.NAME}`.
    fn paths(&self, depth: usize) -> impl Iterator<Item = (String, PathBuf)> {
        let under_roots = self.roots.iter().enumerate().flat_map(move |(index, root)| {
            let named = move |path: PathBuf| match root.starts_with(&self.search.dir) {
                true => (self.search.name(&path), path),
                false => (format!("(folder {})/{}", index + 1, name_under(root, &path)), path),
            };
            self.search.under(root, depth).map(named)
        });
        under_roots.chain(self.search.incidental_inputs().map(|p| (self.search.name(&p), p)))
    }

    /// `None` for a file that does not count.
    fn hash(&self, SeenFile { path, stamp }: &SeenFile, cache: &HashCache) -> Option<u64> {
        if stamp.length > self.longest_read {
            return Some(stamp.length);
        }
        (!self.search.is_spec(path)).then(|| cache.hash(path).ok().map(|hash| hash as u64))?
    }
}

fn digest_of_files(files: &BTreeMap<String, u64>) -> String {
    let text: String = files.iter().map(|(name, hash)| format!("{name}\0{hash:x}\0")).collect();
    if files.is_empty() { String::new() } else { format!("{:032x}", xxh3_128(text.as_bytes())) }
}

/// The greatest length such that all files up to it can be read within [`MOST_BYTES`].
fn longest_within_budget(lengths: impl Iterator<Item = u64>) -> u64 {
    let mut lengths: Vec<u64> = lengths.collect();
    lengths.sort_unstable();
    let mut total = 0_u64;
    let first_beyond = lengths.into_iter().find(|length| {
        total = total.saturating_add(*length);
        total > MOST_BYTES
    });
    first_beyond.map_or(u64::MAX, |length| length - 1)
}
