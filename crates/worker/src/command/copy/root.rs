//! The temporary folder that holds the copies, and its removal however the sweep ends.
//!
//! It is removed when dropped, by the watchdog if this process is killed, and by the next sweep if
//! the watchdog died too.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::TempDir;

use crate::command::files::absolute;
use crate::command::process::{COPIES_PREFIX, watched_folder_prefix};

/// Locked while the folder is in use.
const OWNER_FILE: &str = "owner";
/// A disk with less room than this counts as full.
const SPARE_BYTES: usize = 256 << 10;

#[derive(Debug)]
pub(super) struct CopiesRoot {
    /// Closed before the folder is removed, which Windows requires.
    _owner: File,
    dir: TempDir,
    places: AtomicUsize,
}

impl CopiesRoot {
    pub fn create() -> Result<Self, String> {
        let create = || {
            let parent = absolute(&std::env::temp_dir())?;
            remove_abandoned(&parent);
            let (prefix, mut builder) = (watched_folder_prefix(), tempfile::Builder::new());
            // The user's folder may be private, and the temporary one is shared.
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let dir = builder.prefix(&prefix).tempdir_in(parent)?;
            let mut owner = File::create_new(dir.path().join(OWNER_FILE))?;
            // Where there are no locks, the file stays empty and nobody else removes the folder.
            if owner.try_lock().is_ok() {
                owner.write_all(&owner_text())?;
            }
            Ok(Self { _owner: owner, dir, places: AtomicUsize::new(0) })
        };
        create().map_err(|error| cannot_write("make a private copy of the game", &error))
    }

    /// A path that no other copy has.
    pub fn new_place(&self) -> PathBuf {
        self.dir.path().join(self.places.fetch_add(1, Ordering::Relaxed).to_string())
    }

    pub fn check_space(&self) -> Result<(), String> {
        let written = tempfile::tempfile_in(self.dir.path())
            .and_then(|mut file| file.write_all(&vec![1; SPARE_BYTES]));
        match written {
            Err(error) if is_out_of_space(&error) => Err(cannot_write("play the game", &error)),
            _ => Ok(()),
        }
    }
}

/// `action` failed in the temporary folder.
pub(super) fn cannot_write(action: &str, error: &io::Error) -> String {
    let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
    let advice = match is_out_of_space(error) {
        true => {
            format!("; each job needs a copy, so lower --jobs, or set {variable} to a larger disk")
        }
        false => String::new(),
    };
    format!("cannot {action} in {}: {error}{advice}", std::env::temp_dir().display())
}

fn is_out_of_space(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

/// Names the host, since a cluster's nodes may share a folder and not its locks.
fn owner_text() -> Vec<u8> {
    [b"sweepgate ".to_vec(), fs::read("/proc/sys/kernel/hostname").unwrap_or_default()].concat()
}

fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let owner = entry.path().join(OWNER_FILE);
        let is_abandoned = entry.file_name().to_string_lossy().starts_with(COPIES_PREFIX)
            && owner.is_file()
            && fs::read(&owner).is_ok_and(|text| text == owner_text())
            && File::open(&owner).is_ok_and(|file| file.try_lock().is_ok());
        if is_abandoned {
            // Another sweep may be removing it too.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
