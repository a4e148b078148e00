//! Hashes files, without reading again those that are untouched.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3;

use crate::file_version::{CLOCK_TICK, FileVersion, digest_of};

/// Changes whenever a file is written, even with the same content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FileStamp {
    pub length: u64,
    modified: Option<SystemTime>,
    /// A digest of the [`FileVersion`], where the system has one.
    version: Option<u64>,
}

impl FileStamp {
    pub fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let version = FileVersion::of(&file).map(|version| digest_of(version) as u64);
        Some(Self { length: file.len(), modified: file.modified().ok(), version })
    }
}

/// Content hashes by file version.
#[derive(Debug, Default)]
pub(super) struct HashCache {
    stored: HashMap<u64, u128>,
    /// Those that this command needed, which are the ones worth storing.
    used: Mutex<BTreeMap<u64, u128>>,
}

impl HashCache {
    pub fn new(stored: HashMap<u64, u128>) -> Self {
        Self { stored, used: Mutex::default() }
    }

    pub fn hash(&self, path: &Path) -> io::Result<u128> {
        let is_empty = || fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() == 0);
        let mut file = match File::open(path) {
            // An alias of the Windows Store, such as `python`, is an empty file that can be started
            // but not opened.
            Err(_) if is_empty() => return Ok(Xxh3::new().digest128()),
            opened => opened?,
        };
        let version = FileVersion::of(&file.metadata()?).filter(|v| v.age() > CLOCK_TICK);
        let key = version.map(|version| digest_of(version) as u64);
        let known = |key| self.stored.get(&key).or(lock(&self.used).get(&key)).copied();
        let hash = key.and_then(known).map_or_else(|| read(&mut file), Ok)?;
        lock(&self.used).extend(key.map(|key| (key, hash)));
        Ok(hash)
    }

    pub fn used(&self) -> BTreeMap<u64, u128> {
        lock(&self.used).clone()
    }
}

fn read(file: &mut File) -> io::Result<u128> {
    let (mut hasher, mut buffer) = (Xxh3::new(), vec![0; 64 << 10]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.digest128()),
            length => hasher.update(&buffer[..length]),
        }
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
