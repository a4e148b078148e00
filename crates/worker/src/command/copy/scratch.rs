//! One private copy of a folder, in which different commands can be tried.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use sweepgate_core::KnobValues;
use sweepgate_patch::Patches;

use super::patched::write_patched;
use super::root::CopiesRoot;
use super::tree::FileTree;
use crate::command::files::absolute;
use crate::command::relocation::Relocation;

/// Removed when dropped.
pub struct ScratchCopy {
    relocation: Relocation,
    /// The files that were last patched, with their own bytes.
    originals: Vec<(String, Vec<u8>)>,
    _root: CopiesRoot,
}

impl ScratchCopy {
    /// `None` if it was cancelled.
    pub fn new(dir: &Path, cancel: &AtomicBool) -> Result<Option<Self>, String> {
        let dir = absolute(dir).map_err(|why| format!("cannot read {}: {why}", dir.display()))?;
        let (tree, root) = (FileTree::list(&dir)?, CopiesRoot::create()?);
        let copy = root.new_place().join(dir.file_name().unwrap_or("game".as_ref()));
        let relocation = Relocation::new(&dir, copy);
        let is_whole = tree.copy(&relocation, cancel)?;
        Ok(is_whole.then(|| Self { relocation, originals: Vec::new(), _root: root }))
    }

    pub fn dir(&self) -> &Path {
        &self.relocation.copy
    }

    /// An argument whose paths into the original lead into the copy.
    pub fn relocated(&self, text: &str) -> String {
        self.relocation.text(text)
    }

    /// Writes a setting into the files, and undoes any earlier one. Returns whether a file changed.
    pub fn patch(
        &mut self,
        patches: &Patches,
        setting: &KnobValues,
        seed: Option<u64>,
    ) -> Result<bool, String> {
        let names = || patches.files().iter().map(|file| file.name().to_owned());
        let originals = names().zip(patches.files().iter().map(|file| file.bytes().to_vec()));
        let mut wanted = std::mem::replace(&mut self.originals, originals.collect());
        wanted.retain(|(name, _)| names().all(|patched| patched != *name));
        wanted.extend(names().zip(patches.render(setting, seed)?));
        let mut written = wanted.iter().map(|(name, bytes)| write_patched(self.dir(), name, bytes));
        written.try_fold(false, |has_changed, written| Ok(written? || has_changed))
    }

    /// Removes a file, if it is there and no link leads to it from outside the copy.
    pub fn remove(&self, name: &str) {
        let file = absolute(&self.dir().join(self.relocated(name)));
        if let Some(file) = file.ok().filter(|file| file.starts_with(self.dir())) {
            // A file that stays only has more rows than the run's own.
            let _ = std::fs::remove_file(file);
        }
    }
}
