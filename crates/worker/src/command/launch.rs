//! Makes a job's folder ready for a process.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use sweepgate_core::KnobValues;
use sweepgate_spec::Seeds;

use super::copy::JobFolder;
use super::invocation::Invocation;
use super::prepare;
use super::program::Program;

impl Program {
    /// A process for `seeds`, and the folder that must be held while it runs. In a copy, the setting
    /// and the first seed are written into the files, and `prepare` has run if it was due.
    ///
    /// `None` if it was cancelled. An error is ours or the machine's, and no run fails for it.
    pub(super) fn launch(
        &self,
        setting: &KnobValues,
        seeds: Seeds,
        slot: usize,
        cancel: &AtomicBool,
    ) -> Result<Option<(Invocation, JobFolder)>, String> {
        let invocation = |dir: &Path| {
            Invocation::new(&self.command, dir, setting, seeds, slot)
                .map_err(|error| format!("cannot make a temporary folder: {error}"))
        };
        if !self.command.plays_in_copies() {
            return Ok(Some((invocation(&self.dir)?, self.copies.no_copy())));
        }
        let mut folder = self.copies.lease(&self.dir, self.files.revision(), slot, cancel)?;
        let Some((relocation, files)) = folder.copy_mut() else { return Ok(None) };
        files.update(&self.command, &relocation.copy, setting, seeds.from)?;
        if files.needs_prepare() && !self.command.prepare.is_empty() {
            if !prepare::run(self, relocation, setting, seeds, slot, cancel)? {
                return Ok(None);
            }
            // A build step may have generated one of the files anew.
            files.restore(&self.command, &relocation.copy)?;
            files.note_prepared();
        }
        Ok(Some((invocation(&relocation.copy)?.relocated(relocation), folder)))
    }
}
