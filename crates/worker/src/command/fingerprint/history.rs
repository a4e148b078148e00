//! What a results folder remembers of a game's files. These types are stored as JSON.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::kinds;

/// The watched files of one build.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Ends the fingerprint of every setting of the build. Empty if no file is watched.
    pub digest: String,
    /// Content hashes, by name.
    pub files: BTreeMap<String, u64>,
}

/// The files that the game has been seen to write.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WrittenFiles {
    /// Patterns, in which `#` stands for digits and `*` for a stem, of files that never count.
    pub(super) patterns: BTreeSet<String>,
    /// Files that appeared during play, with the hash that the sweep left them with. A person may
    /// have made one, so it counts once it is edited. `None` until the sweep ends.
    pub(super) created: BTreeMap<String, Option<u64>>,
}

#[derive(Clone, Debug, Default)]
pub struct FileHistory {
    /// Of the latest builds, newest first.
    pub snapshots: Vec<Snapshot>,
    pub written: WrittenFiles,
    /// Content hashes, by a digest of a file's device, inode, length and change time.
    pub hashes: BTreeMap<u64, u128>,
}

impl Snapshot {
    /// The files that differ between the two, less those that the game writes.
    pub fn differences<'a>(
        &'a self,
        other: &'a Self,
        written: &'a WrittenFiles,
    ) -> impl Iterator<Item = &'a String> {
        let changed = self.files.iter().filter(|(name, hash)| other.files.get(*name) != Some(hash));
        let added = other.files.keys().filter(|name| !self.files.contains_key(*name));
        changed.map(|(name, _)| name).chain(added).filter(|name| !written.contains(name))
    }

    /// Whether a file that appears beside these may change the game: it is source code, or one more
    /// of a kind that its subfolder holds.
    pub fn may_load(&self, name: &str) -> bool {
        let is_alike = |(folder, file): (&str, &str)| {
            let (start, extension) = (format!("{folder}/"), file.rfind('.').map(|at| &file[at..]));
            let mut beside =
                self.files.range(start.clone()..).take_while(|(n, _)| n.starts_with(&start));
            extension.is_some_and(|extension| beside.any(|(other, _)| other.ends_with(extension)))
        };
        kinds::is_source(name) || name.rsplit_once('/').is_some_and(is_alike)
    }
}

impl WrittenFiles {
    pub fn extend(&mut self, other: Self) {
        self.patterns.extend(other.patterns);
        self.created.extend(other.created);
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.created.contains_key(name) || self.matches(name)
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        !self.patterns.is_empty()
            && [Some(pattern_of(name)), kind_of(name)]
                .iter()
                .flatten()
                .any(|p| self.patterns.contains(p))
    }

    pub(super) fn add_pattern(&mut self, name: &str) {
        self.patterns.insert(pattern_of(name));
    }
}

/// The inverse of [`split_fingerprint`].
pub fn join_fingerprint(pinned: &str, snapshot: &str) -> String {
    if snapshot.is_empty() { pinned.to_owned() } else { format!("{pinned}-{snapshot}") }
}

/// `FOLDER/*.EXTENSION`, for a file in a subfolder that is not source code.
pub(super) fn kind_of(name: &str) -> Option<String> {
    let (folder, file) = name.rsplit_once('/').filter(|_| !kinds::is_source(name))?;
    Some(format!("{folder}/*.{}", file.rsplit_once('.')?.1))
}

/// Games number their files by seed, process or time.
fn pattern_of(name: &str) -> String {
    let mut pattern: Vec<_> =
        name.chars().map(|c| if c.is_ascii_digit() { '#' } else { c }).collect();
    pattern.dedup_by(|a, b| (*a, *b) == ('#', '#'));
    pattern.into_iter().collect()
}

/// A setting's fingerprint in two parts: that which must be equal for equal games, and the digest
/// of its [`Snapshot`], which may also differ by files that the game writes.
pub fn split_fingerprint(fingerprint: &str) -> (&str, &str) {
    fingerprint.split_once('-').unwrap_or((fingerprint, ""))
}
