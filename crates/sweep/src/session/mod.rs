//! One command's hold on a results folder: it plays what is asked for and is not stored yet.

mod share;
mod stored;
mod sweep;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sweepgate_core::text::count;
use sweepgate_core::{Game, KnobValues};
use sweepgate_spec::{Plan, RunSource, Seeds};
use sweepgate_store::{SeriesId, Writer};
use sweepgate_worker::{Pool, Worker};

use crate::failures::time_limit;
use crate::reuse::{digest, played_cells};
use crate::round::Round;
use crate::setting_runs::{EntryId, RunsBySetting};
use crate::verify::Verifier;
use crate::{Error, Event, Observer, Shard, history};

/// How often a session starts again because a watched file has changed.
const MOST_RESTARTS: u32 = 5;

#[derive(Clone, Debug)]
pub struct SessionOptions {
    /// The spec's file, which is no part of the game.
    pub spec: PathBuf,
    /// How many runs are played at once.
    pub jobs: usize,
    /// Play every run anew. Older runs stay in the store, unused.
    pub fresh: bool,
    /// Set it to stop; the call in progress then fails with [`Error::Interrupted`].
    pub cancel: Arc<AtomicBool>,
}

pub struct Session<'a> {
    /// `None` for a plan that reads `data`.
    worker: Option<Worker>,
    pub(crate) pool: Pool,
    pub(crate) dir: PathBuf,
    pub(crate) store: Writer,
    pub(crate) settings: RunsBySetting,
    pub(crate) options: SessionOptions,
    pub(crate) observer: Observer<'a>,
    /// Known once something has been asked for.
    pub(crate) attempt: Option<CurrentAttempt>,
    pub(crate) played: u64,
    /// A call ended in an error or at its deadline, so the attempt is still to be resumed.
    pub(crate) cut_short: bool,
    /// Present until a command's stored runs have been checked.
    pub(crate) verifier: Option<Verifier>,
    /// The file for whose change the last call failed, if starting again may help.
    restart_for: Option<String>,
    restarts: u32,
    is_served: bool,
}

impl<'a> Session<'a> {
    /// Prepares the plan's cells, then creates and locks the folder. `game` is the plan's model.
    pub fn open(
        dir: &Path,
        plan: &Plan,
        game: Option<Game>,
        options: SessionOptions,
        observer: Observer<'a>,
    ) -> Result<Self, Error> {
        let has_game = !matches!(plan.player, RunSource::Data(_));
        let worker = has_game
            .then(|| history::worker_for(dir, plan, game, &options.spec, options.fresh))
            .transpose()?;
        let jobs = options.jobs.min(worker.as_ref().map_or(1, Worker::max_jobs));
        let pool = Pool::new(jobs).map_err(Error::BadInput)?;
        let mut settings = RunsBySetting::default();
        if let Some(worker) = &worker {
            settings.enter(named_settings(plan), worker, &pool)?;
        }
        let mut store = Writer::open(dir)?;
        store.time_limit = time_limit(plan);
        Ok(Self {
            verifier: matches!(plan.player, RunSource::Command(_)).then(|| Verifier::new(plan)),
            dir: dir.to_owned(),
            attempt: None,
            played: 0,
            cut_short: false,
            restart_for: None,
            restarts: 0,
            is_served: matches!(&plan.player, RunSource::Command(command) if command.serve),
            worker,
            pool,
            store,
            settings,
            options,
            observer,
        })
    }

    /// If the last call failed because a watched file changed, takes the game as it is now and
    /// returns true. Whatever was made of earlier runs must then be made again.
    pub fn restart(&mut self) -> bool {
        let Some(file) = self.restart_for.take().filter(|_| self.restarts < MOST_RESTARTS) else {
            return false;
        };
        self.notice(&format!("{file} changed while the game was being played; starting again"));
        self.worker.iter().for_each(Worker::close_servers);
        self.worker.iter().filter_map(Worker::files).for_each(|files| files.accept_changes());
        (self.settings, self.attempt, self.cut_short) = (RunsBySetting::default(), None, false);
        self.restarts += 1;
        true
    }

    /// How many runs this session has played to store them.
    pub fn played(&self) -> u64 {
        self.played
    }

    /// The game's fingerprints, sorted. Settings that read different files have different ones.
    pub fn fingerprints(&self) -> Vec<String> {
        let all = self.settings.entries.iter().map(|entry| &entry.setting.fingerprint);
        all.collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    /// The series of the settings that this session has loaded.
    pub fn series(&self) -> Vec<SeriesId> {
        let loaded = self.settings.entries[..self.settings.loaded].iter();
        loaded.map(|entry| entry.series).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn store(&mut self) -> &mut Writer {
        &mut self.store
    }

    /// Frees the folder. A session that is only dropped counts as interrupted.
    pub fn close(mut self) -> Result<(), Error> {
        self.finish()
    }

    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        let Some(attempt) = self.attempt.take() else { return Ok(()) };
        self.worker()?.close_servers();
        for notice in self.worker()?.notices() {
            self.notice(&notice);
        }
        if let Some(files) = self.worker.as_ref().and_then(Worker::files) {
            if self.is_served {
                // Only to learn what the processes wrote as they ended. No run is left to store.
                files.change();
            }
            files.finish();
            history::save(&mut self.store, &files.history())?;
        }
        if self.cut_short { Ok(()) } else { Ok(self.store.finish_attempt(attempt.id)?) }
    }

    /// Like [`guarded`](Self::guarded), and calls again after a [`restart`](Self::restart).
    pub(crate) fn restarting<T>(
        &mut self,
        mut call: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        loop {
            let result = self.guarded(&mut call);
            if !self.restart() {
                return result;
            }
        }
    }

    pub(crate) fn guarded<T>(
        &mut self,
        call: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result = call(self);
        // A game that failed will have been mended by the next time, so that is not for resuming.
        self.cut_short |=
            result.as_ref().is_err_and(|error| !matches!(error, Error::Incomplete(_)));
        result
    }

    /// What tells one attempt from another: the first thing that it asks for.
    pub(crate) fn work(
        &self,
        ids: &[EntryId],
        seeds: impl Iterator<Item = Seeds>,
        shard: Option<Shard>,
    ) -> String {
        let work = digest(ids.iter().map(|&id| self.settings.entries[id].identity()), seeds);
        shard.map_or_else(|| work.clone(), |shard| shard.work(&work))
    }

    pub(crate) fn round(&mut self) -> Result<Round<'_>, Error> {
        Ok(Round {
            worker: self.worker.as_ref().ok_or_else(no_game)?,
            pool: &self.pool,
            store: &mut self.store,
            settings: &mut self.settings,
            cancel: &self.options.cancel,
            deadline: None,
            observer: &mut *self.observer,
            played: &mut self.played,
            plays_past_failures: false,
            restart_for: &mut self.restart_for,
        })
    }

    pub(crate) fn worker(&self) -> Result<&Worker, Error> {
        self.worker.as_ref().ok_or_else(no_game)
    }

    /// Sleeps for `pause`, unless the session is cancelled first.
    pub(crate) fn wait_for_cancel(&self, pause: Duration) -> Result<(), Error> {
        let started = Instant::now();
        while !self.options.cancel.load(Ordering::Relaxed) {
            let Some(left) = pause.checked_sub(started.elapsed()) else { return Ok(()) };
            std::thread::sleep(left.min(Duration::from_millis(50)));
        }
        Err(Error::Interrupted)
    }

    pub(crate) fn notice(&mut self, text: &str) {
        (self.observer)(Event::Notice(text));
    }

    pub(crate) fn all_failed(&self) -> String {
        format!("the first {} all failed", count(self.played as usize, "run"))
    }

    fn enter<'n>(
        &mut self,
        settings: impl IntoIterator<Item = (Option<&'n str>, KnobValues)>,
    ) -> Result<Vec<EntryId>, Error> {
        let worker = self.worker.as_ref().ok_or_else(no_game)?;
        self.settings.enter(settings, worker, &self.pool)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CurrentAttempt {
    pub id: i64,
    pub is_resumed: bool,
}

fn named_settings(plan: &Plan) -> impl Iterator<Item = (Option<&str>, KnobValues)> {
    played_cells(plan).map(|cell| (Some(cell.name.as_str()), plan.setting(cell)))
}

fn no_game() -> Error {
    Error::BadInput("a spec with `data` has no game to play".to_owned())
}
