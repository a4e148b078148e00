//! Private copies of the working folder, for a game whose knobs lie in its own files.
//!
//! A job leases a [`JobFolder`] that is ready for a setting and a seed, plays in it, and drops it.
//! The copy then waits for the next lease, so no more are made than play at once.

mod patched;
mod root;
mod scratch;
mod tree;

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::relocation::Relocation;
use patched::PatchedFiles;
use root::CopiesRoot;
pub use scratch::ScratchCopy;
use tree::FileTree;

/// The copies of one program. They are removed once this and every lease is dropped.
#[derive(Debug, Default)]
pub(super) struct PrivateCopies(Arc<Mutex<CopyPool>>);

#[derive(Debug, Default)]
struct CopyPool {
    idle: Vec<PrivateCopy>,
    /// What new copies are made from. `None` until the first is needed.
    source: Option<Arc<CopySource>>,
}

/// One build of the game.
#[derive(Debug)]
struct CopySource {
    /// Changes when a sweep starts again after an edit.
    revision: u64,
    tree: FileTree,
    root: CopiesRoot,
}

#[derive(Debug)]
struct PrivateCopy {
    relocation: Relocation,
    files: PatchedFiles,
    /// The job that last had it.
    slot: usize,
    source: Arc<CopySource>,
}

/// Where one job plays: a private copy, or the user's folder for a game that needs none.
#[derive(Debug)]
pub(super) struct JobFolder {
    copy: Option<PrivateCopy>,
    pool: Arc<Mutex<CopyPool>>,
}

impl PrivateCopies {
    /// For a game that plays in the user's folder.
    pub fn no_copy(&self) -> JobFolder {
        JobFolder { copy: None, pool: Arc::clone(&self.0) }
    }

    /// The folder holds no copy if it was cancelled.
    pub fn lease(
        &self,
        original: &Path,
        revision: u64,
        slot: usize,
        cancel: &AtomicBool,
    ) -> Result<JobFolder, String> {
        Ok(JobFolder {
            copy: self.take(original, revision, slot, cancel)?,
            pool: Arc::clone(&self.0),
        })
    }

    /// The job's own copy if it is idle, since that is likely to hold the setting already.
    fn take(
        &self,
        original: &Path,
        revision: u64,
        slot: usize,
        cancel: &AtomicBool,
    ) -> Result<Option<PrivateCopy>, String> {
        let mut pool = lock(&self.0);
        let source = match pool.source.clone().filter(|source| source.revision == revision) {
            Some(source) => source,
            // Other jobs wait while the first lists the files.
            None => {
                let (tree, root) = (FileTree::list(original)?, CopiesRoot::create()?);
                Arc::clone(pool.source.insert(Arc::new(CopySource { revision, tree, root })))
            }
        };
        pool.idle.retain(|copy| Arc::ptr_eq(&copy.source, &source));
        let own = pool.idle.iter().position(|copy| copy.slot == slot);
        let idle = own.map(|at| pool.idle.swap_remove(at)).or_else(|| pool.idle.pop());
        drop(pool);
        let copy = idle.map_or_else(|| PrivateCopy::make(source, cancel), |copy| Ok(Some(copy)))?;
        Ok(copy.map(|copy| PrivateCopy { slot, ..copy }))
    }

    /// Fails if the copies' disk is full, which is then the likely cause of a failed run.
    pub fn check_space(&self) -> Result<(), String> {
        let source = lock(&self.0).source.clone();
        source.map_or(Ok(()), |source| source.root.check_space())
    }
}

impl JobFolder {
    pub fn copy_mut(&mut self) -> Option<(&Relocation, &mut PatchedFiles)> {
        self.copy.as_mut().map(|copy| (&copy.relocation, &mut copy.files))
    }

    /// `None` for the user's own folder.
    pub fn relocation(&self) -> Option<&Relocation> {
        self.copy.as_ref().map(|copy| &copy.relocation)
    }
}

impl Drop for JobFolder {
    fn drop(&mut self) {
        lock(&self.pool).idle.extend(self.copy.take());
    }
}

impl PrivateCopy {
    /// `None` if it was cancelled.
    fn make(source: Arc<CopySource>, cancel: &AtomicBool) -> Result<Option<Self>, String> {
        let original = source.tree.root();
        // Some tools name a project after its folder.
        let dir = source.root.new_place().join(original.file_name().unwrap_or("game".as_ref()));
        let relocation = Relocation::new(original, dir);
        let is_whole = source.tree.copy(&relocation, cancel)?;
        Ok(is_whole.then(|| Self { relocation, files: PatchedFiles::default(), slot: 0, source }))
    }
}

fn lock(pool: &Mutex<CopyPool>) -> MutexGuard<'_, CopyPool> {
    pool.lock().unwrap_or_else(PoisonError::into_inner)
}
