//! One sweep at a time in a folder.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use crate::Error;
use crate::lease::FolderLease;

/// Holds a results folder until it is dropped. The operating system frees it if the process dies.
#[derive(Debug)]
pub struct FolderLock {
    _file: File,
    /// Takes the place of the lock on a file system that has none, as on some clusters.
    lease: Option<FolderLease>,
}

impl FolderLock {
    /// Creates the folder if need be, and takes it.
    pub fn take(dir: &Path) -> Result<Self, Error> {
        fs::create_dir_all(dir).map_err(|why| Error::write(dir, why))?;
        // The file is never removed: two sweeps could then each lock a file of that name.
        // Windows refuses to lock a file that is open only for appending.
        let file = File::options().create(true).read(true).append(true).open(dir.join(".lock"));
        let file = file.map_err(|why| Error::write(dir, why))?;
        let lease = match file.try_lock() {
            Ok(()) => None,
            Err(TryLockError::WouldBlock) => return Err(Error::InUse(dir.to_owned())),
            Err(TryLockError::Error(_)) => Some(FolderLease::take(dir)?),
        };
        Ok(Self { _file: file, lease })
    }

    /// Whether the file system has locks.
    pub(crate) fn is_native(&self) -> bool {
        self.lease.is_none()
    }

    /// Fails if the folder is no longer held.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.lease.as_ref().map_or(Ok(()), FolderLease::check)
    }
}

/// Whether `file` can be locked. On Windows it is not tried: a lock there would make writes fail.
pub(crate) fn is_supported(file: &Path) -> bool {
    let attempt = || File::open(file).map(|file| file.try_lock_shared());
    cfg!(windows) || !matches!(attempt(), Ok(Err(TryLockError::Error(_))))
}
