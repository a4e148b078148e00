//! What must be finished or removed before Ctrl-C ends the process.
//!
//! Nothing that only computes has to look out for Ctrl-C: the process is ended under it. Code that
//! leaves something behind says so here, and the handler asks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

static OPEN: Mutex<OpenWork> = Mutex::new(OpenWork { delays: 0, temporary: BTreeSet::new() });
static FINISHED: Condvar = Condvar::new();

struct OpenWork {
    delays: usize,
    temporary: BTreeSet<PathBuf>,
}

/// Ctrl-C does not end the process until this is dropped, so its holder must be brief or cancellable.
#[derive(Debug)]
#[must_use]
pub struct ExitDelay(());

/// A file or folder to remove if Ctrl-C ends the process before this is dropped.
#[derive(Debug)]
#[must_use]
pub struct TemporaryPath(PathBuf);

impl ExitDelay {
    pub fn start() -> Self {
        lock().delays += 1;
        Self(())
    }
}

impl Drop for ExitDelay {
    fn drop(&mut self) {
        lock().delays -= 1;
        FINISHED.notify_all();
    }
}

impl TemporaryPath {
    pub fn new(path: &Path) -> Self {
        lock().temporary.insert(path.to_owned());
        Self(path.to_owned())
    }
}

impl Drop for TemporaryPath {
    fn drop(&mut self) {
        lock().temporary.remove(&self.0);
    }
}

/// Waits until no [`ExitDelay`] is held, and calls `then` with the temporary paths. No delay can
/// start before it returns.
pub fn when_no_delay<T>(then: impl FnOnce(&BTreeSet<PathBuf>) -> T) -> T {
    let open = FINISHED.wait_while(lock(), |open| open.delays > 0);
    then(&open.unwrap_or_else(PoisonError::into_inner).temporary)
}

fn lock() -> MutexGuard<'static, OpenWork> {
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}
