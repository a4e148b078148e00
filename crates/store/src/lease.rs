//! A folder's lock on a file system without locks: a file that its holder keeps growing.
//!
//! No clocks are compared, since those of a cluster's machines differ.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use sweepgate_core::interruption::TemporaryPath;

use crate::Error;

const FILE_NAME: &str = ".lock-lease";
const RENEW_EVERY: Duration = Duration::from_millis(if cfg!(test) { 100 } else { 1000 });
/// A holder that misses this many renewals is taken to be dead.
const MISSED_RENEWALS: u32 = 10;

#[derive(Debug)]
pub(crate) struct FolderLease {
    dir: PathBuf,
    /// The start of the file, for as long as it is ours.
    token: String,
    /// Dropping this ends the thread that renews the lease.
    _renewing: mpsc::Sender<()>,
    _file: TemporaryPath,
}

impl FolderLease {
    pub fn take(dir: &Path) -> Result<Self, Error> {
        let path = dir.join(FILE_NAME);
        if let Ok(before) = fs::read(&path) {
            for _ in 0..MISSED_RENEWALS {
                thread::sleep(RENEW_EVERY);
                if fs::read(&path).is_ok_and(|now| now != before) {
                    return Err(Error::InUse(dir.to_owned()));
                }
            }
            // If it cannot be removed, making it anew fails below.
            let _ = fs::remove_file(&path);
        }
        let token = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        let made =
            File::create_new(&path).and_then(|mut f| f.write_all(token.as_bytes()).map(|()| f));
        let mut file = made.map_err(|why| match why.kind() {
            ErrorKind::AlreadyExists => Error::InUse(dir.to_owned()),
            _ => Error::write(&path, why),
        })?;
        let (renewing, dropped) = mpsc::channel();
        thread::spawn(move || {
            while dropped.recv_timeout(RENEW_EVERY) == Err(RecvTimeoutError::Timeout) {
                // A lease that is not renewed may be taken over, which `check` then finds.
                let _ = file.write_all(b".").and_then(|()| file.sync_data());
            }
        });
        Ok(Self {
            dir: dir.to_owned(),
            token,
            _renewing: renewing,
            _file: TemporaryPath::new(&path),
        })
    }

    /// Fails if another sweep took over, as it may while this process is suspended.
    pub fn check(&self) -> Result<(), Error> {
        let content = fs::read(self.dir.join(FILE_NAME)).unwrap_or_default();
        let is_ours = content.starts_with(self.token.as_bytes());
        if is_ours { Ok(()) } else { Err(Error::InUse(self.dir.clone())) }
    }
}

impl Drop for FolderLease {
    fn drop(&mut self) {
        if self.check().is_ok() {
            // One that is left behind only makes the next sweep wait.
            let _ = fs::remove_file(self.dir.join(FILE_NAME));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_live_lease_holds_and_a_dead_one_is_taken_over() {
        let dir = tempfile::tempdir().unwrap();
        let first = FolderLease::take(dir.path()).unwrap();
        assert!(matches!(FolderLease::take(dir.path()), Err(Error::InUse(_))));
        let path = dir.path().join(FILE_NAME);
        fs::remove_file(&path).unwrap();
        fs::write(&path, "a dead sweep's").unwrap();
        let second = FolderLease::take(dir.path()).unwrap();
        assert!(first.check().is_err());
        drop(first);
        second.check().unwrap();
        drop(second);
        assert!(!path.exists());
    }
}
