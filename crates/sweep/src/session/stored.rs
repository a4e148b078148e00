//! Gives a session's settings the stored runs that can be trusted.

use std::sync::Arc;

use sweepgate_core::text::count;

use super::{CurrentAttempt, Session};
use crate::failures::{has_success, merge_keeping_failures};
use crate::reuse::{Reuse, interrupted_attempt};
use crate::verify::{HANDED_OUT, Verification, environment_digest, play_unstored};
use crate::{Error, Event, history};

impl Session<'_> {
    /// Gives new entries their stored runs.
    pub(super) fn load(&mut self, work: impl FnOnce(&Self) -> String) -> Result<(), Error> {
        let attempt = match self.attempt {
            Some(attempt) => attempt,
            None => self.begin(&work(self))?,
        };
        self.attempt = Some(attempt);
        let reuses = self.worker()?.is_reusable() && !self.options.fresh;
        let reuse = if reuses { Reuse::Any } else { Reuse::Attempt(attempt.id) };
        let first_new = self.settings.loaded;
        self.settings.load(&mut self.store, reuse, attempt.id)?;
        if let Some(why) = self.verify(first_new, attempt.id)? {
            self.notice(&format!("playing afresh: {why}"));
            let kept: Vec<_> =
                self.settings.entries[..first_new].iter().map(|e| e.series).collect();
            self.store.retire_all_but(&kept)?;
            // The new series must carry today's environment, which a resumed attempt does not.
            let work =
                self.store.reader().last_attempt()?.map(|last| last.work).unwrap_or_default();
            let id = self.start_attempt(&work)?;
            (self.attempt, self.settings.loaded) =
                (Some(CurrentAttempt { id, is_resumed: false }), first_new);
            return self.settings.load(&mut self.store, Reuse::Attempt(id), id);
        }
        if first_new == 0 {
            self.announce_kept_failures();
        }
        Ok(())
    }

    pub(super) fn announce_kept_failures(&mut self) {
        let kept: usize = self.settings.entries.iter().map(|e| e.runs.failures().len()).sum();
        if kept > 0 {
            let runs = count(kept, "earlier failed run");
            self.notice(&format!("keeping {runs} of this build on record; --fresh starts anew"));
        }
    }

    /// Checks the first stored runs of a command that the session meets, those of the entries from
    /// `first_new` on. Returns why they are stale, if they are.
    fn verify(&mut self, first_new: usize, attempt: i64) -> Result<Option<String>, Error> {
        let entries = &mut self.settings.entries[first_new..];
        let stored: Vec<_> =
            entries.iter().filter(|e| has_success(&e.runs)).map(|e| e.series).collect();
        let Some(verifier) = self.verifier.take_if(|_| !stored.is_empty()) else { return Ok(None) };
        let (environment, mut is_same) = (environment_digest(), true);
        for series in stored {
            let then = self.store.reader().environment_of(series)?;
            is_same &= then.is_some_and(|then| then == environment || then == HANDED_OUT);
        }
        let verification = verifier.verify(entries, is_same, attempt as usize, |ids| {
            (self.observer)(Event::Round { runs: ids.len() as u64 });
            let runs = play_unstored(&self.pool, &self.options.cancel, entries, ids)?;
            (self.observer)(Event::Played { runs: ids.len() as u64 });
            Ok(runs)
        })?;
        match verification {
            Verification::Stale(why) => return Ok(Some(why)),
            Verification::Trusted(crashes) => {
                for (at, crash) in crashes {
                    let entry = &mut entries[at];
                    self.store.save([(entry.series, &crash)])?;
                    entry.runs =
                        Arc::new(merge_keeping_failures(vec![(*entry.runs).clone(), crash]));
                }
            }
        }
        // A sweep with nothing left to play has no round in which to see what these runs wrote.
        if verifier.can_replay {
            let first = self.settings.entries.iter().position(|e| has_success(&e.runs));
            let run = first.map(|id| (id, self.settings.entries[id].runs.seeds()[0]));
            run.map_or(Ok(()), |run| self.round()?.check_files(run))?;
        }
        Ok(None)
    }

    fn start_attempt(&mut self, work: &str) -> Result<i64, Error> {
        let id = self.store.start_attempt(work)?;
        if self.worker()?.files().is_some() {
            self.store.set_environment(id, &environment_digest())?;
        }
        Ok(id)
    }

    fn begin(&mut self, work: &str) -> Result<CurrentAttempt, Error> {
        let resumed =
            interrupted_attempt(self.store.reader(), work)?.filter(|_| !self.options.fresh);
        if !self.worker()?.is_reusable() {
            self.notice(
                "the game's folder is too large to fingerprint whole, so only an interrupted sweep \
                 is resumed. List the game's files under `command.inputs` to reuse stored runs",
            );
        }
        if let Some(history) = self.worker()?.files().map(|files| files.history()) {
            history::save(&mut self.store, &history)?;
        }
        let id = resumed.map_or_else(|| self.start_attempt(work), Ok)?;
        Ok(CurrentAttempt { id, is_resumed: resumed.is_some() })
    }
}
