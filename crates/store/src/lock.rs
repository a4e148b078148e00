//! One sweep at a time in a folder.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use crate::Error;

/// Holds a results folder until it is dropped. The operating system frees it if the process dies.
#[derive(Debug)]
pub struct FolderLock {
    _file: File,
}

impl FolderLock {
    /// Creates the folder if need be, and takes it.
    pub fn take(dir: &Path) -> Result<Self, Error> {
        fs::create_dir_all(dir).map_err(|why| Error::write(dir, why))?;
        // The file is never removed: two sweeps could then each lock a file of that name.
        // Windows refuses to lock a file that is open only for appending.
        let file = File::options().create(true).read(true).append(true).open(dir.join(".lock"));
        let file = file.map_err(|why| Error::write(dir, why))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::InUse(dir.to_owned())),
            // Some cluster file systems have no such locks, and sweeps must still run there.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self { _file: file }),
        }
    }
}
