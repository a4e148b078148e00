//! Telling that a file is untouched without reading it.

use std::fs::Metadata;
use std::hash::Hash;
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::Xxh3;

/// The coarsest clock of a file system. A file that is younger could change again unseen.
pub(crate) const CLOCK_TICK: Duration = Duration::from_secs(2);

/// One state of one file. No write leaves it as it was, not even one that sets the file's date back.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct FileVersion {
    device: u64,
    inode: u64,
    length: u64,
    /// The system's own record of the last change, since 1970.
    changed: Duration,
}

impl FileVersion {
    #[cfg(unix)]
    pub fn of(file: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        // An image that was built to be reproducible has one date, in whole seconds, on every file.
        let nanoseconds = file.ctime_nsec().try_into().ok().filter(|&part| part > 0)?;
        let changed = Duration::new(file.ctime().try_into().ok()?, nanoseconds);
        Some(Self { device: file.dev(), inode: file.ino(), length: file.len(), changed })
    }

    /// The dates that are to be had here can be set by any program, so they prove nothing.
    #[cfg(not(unix))]
    pub fn of(_: &Metadata) -> Option<Self> {
        None
    }

    pub fn age(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(self.changed)
    }
}

/// For values that stay on this machine: `Hash` differs between platforms.
pub(crate) fn digest_of(value: impl Hash) -> u128 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.digest128()
}
