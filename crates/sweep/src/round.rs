//! One round: plays the seeds that are lacking, and saves runs as they come in.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sweepgate_core::RunTable;
use sweepgate_core::interruption::ExitDelay;
use sweepgate_core::text::count;
use sweepgate_spec::Seeds;
use sweepgate_store::Writer;
use sweepgate_worker::command::FileChange;
use sweepgate_worker::{Ending, Played, Pool, Task, Worker};

use crate::failures::{has_success, merge_keeping_failures};
use crate::gaps::gaps;
use crate::setting_runs::{EntryId, RunsBySetting};
use crate::verify::{RunId, play_unstored};
use crate::{Error, Event, history};

/// With the time that a save takes, this must stay under the second that a crash may lose.
const SAVE_EVERY: Duration = Duration::from_millis(400);

/// How often the game's files are checked while there is nothing to save.
const CHECK_EVERY: Duration = Duration::from_secs(2);

/// In a very large folder, checking its files takes at most one part in this many of the time.
const CHECK_SHARE: u32 = 4;

/// How many of the latest runs are played again to see which files the game writes.
const TEST_RUNS: usize = 2;

pub(crate) struct Round<'a> {
    pub worker: &'a Worker,
    pub pool: &'a Pool,
    pub store: &'a mut Writer,
    pub settings: &'a mut RunsBySetting,
    pub cancel: &'a AtomicBool,
    /// Playing stops at this time, and runs that have not ended are left missing.
    pub deadline: Option<Instant>,
    pub observer: &'a mut dyn FnMut(Event<'_>),
    /// The session's count of runs played.
    pub played: &'a mut u64,
    /// Plays on even if the first few runs all fail.
    pub plays_past_failures: bool,
    /// Set to a file's name if the round failed for a change that a new start may get past.
    pub restart_for: &'a mut Option<String>,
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
        let wanted: Vec<_> = wanted.into_iter().collect();
        // Playing stops to test a changed file, and then goes on with the runs that are left.
        for pass in 0.. {
            let (owners, tasks): (Vec<EntryId>, Vec<Task>) =
                self.tasks(wanted.iter().copied()).into_iter().unzip();
            if tasks.is_empty() || self.is_late() {
                break;
            }
            if pass == 0 {
                self.announce(&owners, &tasks);
            }
            match self.play_tasks(&owners, &tasks)? {
                Ending::Stopped => {}
                ending => return Ok(ending == Ending::Finished),
            }
        }
        Ok(true)
    }

    fn play_tasks(&mut self, owners: &[EntryId], tasks: &[Task]) -> Result<Ending, Error> {
        let works =
            self.plays_past_failures || self.settings.entries.iter().any(|e| has_success(&e.runs));
        let played_before = *self.played;
        let until_saved = ExitDelay::start();
        let (mut unsaved, mut saved) = (Tables::new(), Tables::new());
        let (mut last_check, mut check_took) = (Instant::now(), Duration::ZERO);
        let (mut saving, mut change) = (Ok(()), None);
        let ending = self.pool.play(tasks, works, |played| {
            self.receive(played, owners, &mut unsaved);
            let interval = if unsaved.is_empty() { CHECK_EVERY } else { SAVE_EVERY };
            let is_due = last_check.elapsed() >= interval.max(CHECK_SHARE * check_took);
            if is_due && saving.is_ok() && change.is_none() {
                last_check = Instant::now();
                // Checked after the runs ended and before they are stored, so the store never holds
                // a run of one build under the fingerprint of another.
                change = self.worker.files().and_then(|files| files.change());
                check_took = last_check.elapsed();
                if change.is_none() {
                    saving = self.save(&mut unsaved, &mut saved);
                }
            }
            match saving.is_ok()
                && change.is_none()
                && self.check_cancel().is_ok()
                && !self.is_late()
            {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        });
        saving?;
        if let Some(change) = change.or_else(|| self.worker.files()?.change()) {
            self.explain(change, &unsaved, (owners[0], tasks[0].seeds.from))?;
        }
        self.save(&mut unsaved, &mut saved)?;
        drop(until_saved);
        *self.played = played_before;
        for (id, mut tables) in saved {
            let runs = &mut self.settings.entries[id].runs;
            let known = runs.run_count();
            tables.push(Arc::unwrap_or_clone(std::mem::take(runs)));
            *runs = Arc::new(merge_keeping_failures(tables));
            // Counted anew, since a run may have come in twice.
            *self.played += (runs.run_count() - known) as u64;
        }
        self.check_cancel()?;
        let stopped = |why| format!("{why}; finished runs are kept, and the same command resumes");
        ending.map_err(|why| Error::CouldNotWrite(stopped(why)))
    }

    /// Fails if the game's files have changed, other than by playing a run such as `any_run`.
    pub fn check_files(mut self, any_run: RunId) -> Result<(), Error> {
        let change = self.worker.files().and_then(|files| files.change());
        change.map_or(Ok(()), |change| self.explain(change, &Tables::new(), any_run))
    }

    /// Fails unless the game itself made the change, which shows when it plays the `latest` runs
    /// again, or else `any_run`.
    fn explain(
        &mut self,
        change: FileChange,
        latest: &Tables,
        any_run: RunId,
    ) -> Result<(), Error> {
        let change = match (change, self.worker.files()) {
            (FileChange::Unexplained(suspects), Some(files)) => {
                let runs = latest.iter().flat_map(|(&id, tables)| {
                    tables.iter().flat_map(RunTable::distinct_seeds).map(move |seed| (id, seed))
                });
                let ids: Vec<RunId> = runs.rev().chain([any_run]).take(TEST_RUNS).collect();
                files.change_after_test(&suspects, || {
                    // A served process may write only as it starts or ends.
                    self.worker.close_servers();
                    let played =
                        play_unstored(self.pool, self.cancel, &self.settings.entries, &ids);
                    self.worker.close_servers();
                    played.map(drop)
                })?
            }
            (change, _) => Some(change),
        };
        let file = match change {
            None => return Ok(()),
            Some(FileChange::Edited(file)) => file,
            Some(FileChange::Unexplained(files)) => {
                self.restart_for.insert(self.worker.mask(&files[0])).clone()
            }
        };
        let file = self.worker.mask(&file);
        Err(Error::GameChanged(format!(
            "{file} changed while the game was being played, so the latest runs were not stored. \
             Run again once it has stopped changing; if it is no part of the game, add its path \
             with a `!` in front to `command.inputs`"
        )))
    }

    fn tasks(&self, wanted: impl IntoIterator<Item = (EntryId, Seeds)>) -> Vec<(EntryId, Task)> {
        let mut by_entry: BTreeMap<EntryId, Vec<Seeds>> = BTreeMap::new();
        wanted.into_iter().for_each(|(id, seeds)| by_entry.entry(id).or_default().push(seeds));
        let tasks_of = |(id, wanted): (EntryId, Vec<Seeds>)| {
            let entry = &self.settings.entries[id];
            let gaps = gaps(wanted, entry.runs.seeds(), self.worker.batch_size()).into_iter();
            gaps.map(move |seeds| (id, Task { setting: Arc::clone(&entry.setting), seeds }))
        };
        by_entry.into_iter().flat_map(tasks_of).collect()
    }

    fn announce(&mut self, owners: &[EntryId], tasks: &[Task]) {
        let retries = |(&id, task): (&EntryId, &Task)| {
            let failed = &self.settings.entries[id].failed_before;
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
        let runs = played.iter().map(|played| played.runs.run_count() as u64).sum();
        for Played { task, runs } in played {
            let entry = &self.settings.entries[owners[task]];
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
        if let Some(files) = self.worker.files() {
            history::save_written(self.store, &files.written())?;
        }
        if unsaved.is_empty() {
            return Ok(());
        }
        let joined: Vec<_> = std::mem::take(unsaved)
            .into_iter()
            .map(|(id, t)| (id, merge_keeping_failures(t)))
            .collect();
        self.store
            .save(joined.iter().map(|(id, runs)| (self.settings.entries[*id].series, runs)))?;
        joined.into_iter().for_each(|(id, runs)| saved.entry(id).or_default().push(runs));
        Ok(())
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn check_cancel(&self) -> Result<(), Error> {
        if self.cancel.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }
}
