//! Lets one process at a time write a results file, also across sweeps.
//!
//! The lock is a file of its own in the temporary folder: the results file is the user's, and may be
//! absent or be replaced during a run.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_128;

const RETRY_EVERY: Duration = Duration::from_millis(5);

/// Holds a results file until it is dropped. The operating system frees it if the process dies.
pub(super) struct OutputLock {
    path: PathBuf,
    _file: File,
}

impl OutputLock {
    /// Waits until no other run has `output`. Returns `None` on `cancel`.
    pub fn take(output: &Path, cancel: &AtomicBool) -> io::Result<Option<Self>> {
        let path = lock_path(output);
        while !cancel.load(Ordering::Relaxed) {
            // Another user's lock file can be opened only for reading, which is enough to lock it.
            let file = match File::open(&path).or_else(|_| File::create_new(&path)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => None,
                opened => Some(opened?),
            };
            match file.map(|file| (file.try_lock(), file)) {
                Some((Ok(()), file)) if is_at(&file, &path) => {
                    return Ok(Some(Self { path, _file: file }));
                }
                Some((Err(TryLockError::Error(error)), _)) => return Err(error),
                _ => std::thread::sleep(RETRY_EVERY),
            }
        }
        Ok(None)
    }
}

impl Drop for OutputLock {
    fn drop(&mut self) {
        if cfg!(unix) {
            // One that is left behind is used again.
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn lock_path(output: &Path) -> PathBuf {
    // The file, and some of its folders, may not exist before the first run.
    let real = output.ancestors().find_map(|place| {
        let rest = output.strip_prefix(place).ok()?;
        Some(place.canonicalize().ok()?.components().chain(rest.components()).collect::<PathBuf>())
    });
    let digest = xxh3_128(real.as_deref().unwrap_or(output).as_os_str().as_encoded_bytes());
    // `TMPDIR` differs between shells and between a scheduler's jobs.
    let folder = if cfg!(unix) { "/tmp".into() } else { std::env::temp_dir() };
    folder.join(format!("sweepgate-{digest:032x}.lock"))
}

/// False if the last holder removed `file` between its opening and its locking.
#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let inode = |metadata: io::Result<fs::Metadata>| metadata.ok().map(|file| file.ino());
    inode(file.metadata()) == inode(path.metadata())
}

#[cfg(not(unix))]
fn is_at(_: &File, _: &Path) -> bool {
    true
}
