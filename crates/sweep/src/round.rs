//! One round: plays the seeds that are lacking, and saves runs as they come in.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sweepgate_core::RunTable;
use sweepgate_core::text::count;
use sweepgate_spec::Seeds;
use sweepgate_store::Writer;
use sweepgate_worker::{Ending, Played, Pool, Task, Worker};

use crate::gaps::gaps;
use crate::ledger::{EntryId, Ledger};
use crate::{Error, Event};

/// With the time that a save takes, this must stay under the second that a crash may lose.
const SAVE_EVERY: Duration = Duration::from_millis(400);

/// How often the game's files are checked while there is nothing to save.
const CHECK_EVERY: Duration = Duration::from_secs(2);

pub(crate) struct Round<'a> {
    pub worker: &'a Worker,
    pub pool: &'a Pool,
    pub store: &'a mut Writer,
    pub ledger: &'a mut Ledger,
    pub cancel: &'a AtomicBool,
    pub observer: &'a mut dyn FnMut(Event<'_>),
    /// The session's count of runs played.
    pub played: &'a mut u64,
    /// Plays on even if the first few runs all fail.
    pub is_patient: bool,
}

type Tables = BTreeMap<EntryId, Vec<RunTable>>;

impl Round<'_> {
    /// Sees to it that each entry has a run on each of its seeds. Returns false, with some runs
    /// missing, if it gave up because the first few runs all failed.
    pub fn play(
        mut self,
        wanted: impl IntoIterator<Item = (EntryId, Seeds)>,
    ) -> Result<bool, Error> {
        self.check_cancel()?;
        let (owners, tasks): (Vec<EntryId>, Vec<Task>) = self.tasks(wanted).into_iter().unzip();
        if tasks.is_empty() {
            return Ok(true);
        }
        self.announce(&owners, &tasks);
        let works = self.is_patient
            || self.ledger.entries.iter().any(|e| e.runs.len() > e.runs.failures().len());
        let played_before = *self.played;
        let (mut unsaved, mut saved) = (Tables::new(), Tables::new());
        let (mut last_save, mut saving) = (Instant::now(), Ok(()));
        let ending = self.pool.play(&tasks, works, |played| {
            self.receive(played, &owners, &mut unsaved);
            let interval = if unsaved.is_empty() { CHECK_EVERY } else { SAVE_EVERY };
            if saving.is_ok() && last_save.elapsed() >= interval {
                last_save = Instant::now();
                saving = self.save(&mut unsaved, &mut saved);
            }
            match saving.is_ok() && self.check_cancel().is_ok() {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        });
        saving?;
        self.save(&mut unsaved, &mut saved)?;
        *self.played = played_before;
        for (id, mut tables) in saved {
            let runs = &mut self.ledger.entries[id].runs;
            let known = runs.len();
            tables.push(Arc::unwrap_or_clone(std::mem::take(runs)));
            *runs = Arc::new(join(tables));
            // Counted anew, since a run may have come in twice.
            *self.played += (runs.len() - known) as u64;
        }
        self.check_cancel()?;
        let stopped = |why| format!("{why}; finished runs are kept, and the same command resumes");
        Ok(ending.map_err(|why| Error::CouldNotWrite(stopped(why)))? == Ending::Finished)
    }

    fn tasks(&self, wanted: impl IntoIterator<Item = (EntryId, Seeds)>) -> Vec<(EntryId, Task)> {
        let mut by_entry: BTreeMap<EntryId, Vec<Seeds>> = BTreeMap::new();
        wanted.into_iter().for_each(|(id, seeds)| by_entry.entry(id).or_default().push(seeds));
        let tasks_of = |(id, wanted): (EntryId, Vec<Seeds>)| {
            let entry = &self.ledger.entries[id];
            let gaps = gaps(wanted, entry.runs.seeds(), self.worker.batch_size()).into_iter();
            gaps.map(move |seeds| (id, Task { setting: Arc::clone(&entry.setting), seeds }))
        };
        by_entry.into_iter().flat_map(tasks_of).collect()
    }

    fn announce(&mut self, owners: &[EntryId], tasks: &[Task]) {
        let retries = |(&id, task): (&EntryId, &Task)| {
            let failed = &self.ledger.entries[id].failed_before;
            let failed = &failed[failed.partition_point(|&seed| seed < task.seeds.from)..];
            let within = failed.iter().take_while(|&&seed| seed <= task.seeds.last());
            within.filter(|&&seed| task.seeds.contains(seed)).count()
        };
        let retries: usize = owners.iter().zip(tasks).map(retries).sum();
        if retries > 0 {
            (self.observer)(Event::Notice(&format!(
                "trying {} again",
                count(retries, "failed run")
            )));
        }
        (self.observer)(Event::Round { runs: tasks.iter().map(|task| task.seeds.count).sum() });
    }

    fn receive(&mut self, played: Vec<Played>, owners: &[EntryId], unsaved: &mut Tables) {
        let runs = played.iter().map(|played| played.runs.len() as u64).sum();
        for Played { task, runs } in played {
            let entry = &self.ledger.entries[owners[task]];
            for (&seed, failure) in runs.failures() {
                let (cell, setting) = (entry.cell.as_deref(), &entry.knobs);
                (self.observer)(Event::Failed { cell, setting, seed, failure });
            }
            (self.observer)(Event::Results(&runs));
            unsaved.entry(owners[task]).or_default().push(runs);
        }
        *self.played += runs;
        (self.observer)(Event::Played { runs });
    }

    fn save(&mut self, unsaved: &mut Tables, saved: &mut Tables) -> Result<(), Error> {
        // Checked after the runs ended and before they are stored: whatever happens next, the
        // store never holds a run of one game under the fingerprint of another.
        if let Some(file) = self.worker.changed() {
            return Err(Error::GameChanged(format!(
                "{} changed while the game was being played, so the latest runs were not stored. \
                 Run again once it has stopped changing; if the game writes it, add its path with a `!` \
                 in front to `command.inputs`",
                file.display()
            )));
        }
        if unsaved.is_empty() {
            return Ok(());
        }
        let joined: Vec<_> =
            std::mem::take(unsaved).into_iter().map(|(id, t)| (id, join(t))).collect();
        self.store.save(joined.iter().map(|(id, runs)| (self.ledger.entries[*id].series, runs)))?;
        joined.into_iter().for_each(|(id, runs)| saved.entry(id).or_default().push(runs));
        Ok(())
    }

    fn check_cancel(&self) -> Result<(), Error> {
        if self.cancel.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }
}

/// Merges one session's runs of a setting. Of two runs of one seed, the failure stands.
fn join(mut tables: Vec<RunTable>) -> RunTable {
    let failures: BTreeMap<_, _> = tables.iter().flat_map(|t| t.failures().clone()).collect();
    // Tables that are in order are only appended, and their rows need no sorting.
    tables.sort_by_key(|table| table.seeds().first().copied());
    let merged = RunTable::merge(tables);
    if merged.failures().len() == failures.len() {
        return merged;
    }
    let mut failed = RunTable::default();
    failures.into_iter().for_each(|(seed, failure)| failed.push_failure(seed, failure));
    RunTable::merge([merged, failed])
}
