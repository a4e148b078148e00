//! One command's hold on a results folder: it plays what is asked for and is not stored yet.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sweepgate_core::text::count;
use sweepgate_core::{Game, KnobValues, RunTable};
use sweepgate_gates::{Counted, Schedule};
use sweepgate_spec::{CellId, Plan, Player, Seeds};
use sweepgate_store::{SweepRecord, Writer};
use sweepgate_worker::{Pool, Worker};

use crate::counted::{on_seeds, only_counted};
use crate::failures::{has_success, merge_keeping_failures, time_limit};
use crate::ledger::{EntryId, Ledger};
use crate::record::{GameRecord, if_complete, record_of};
use crate::results::with_given;
use crate::reuse::{Reuse, declared, digest, interrupted_attempt, played_cells, plays};
use crate::round::Round;
use crate::verify::{Verification, Verifier, environment_digest, play_unstored};
use crate::{Error, Event, Observer, Shard, history};

/// How often a session starts again because a watched file has changed.
const MOST_RESTARTS: u32 = 5;

#[derive(Clone, Debug)]
pub struct Options {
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
    pub(crate) ledger: Ledger,
    pub(crate) options: Options,
    pub(crate) observer: Observer<'a>,
    /// Known once something has been asked for.
    pub(crate) attempt: Option<Attempt>,
    pub(crate) played: u64,
    /// A call ended in an error, so the attempt is still to be resumed.
    cut_short: bool,
    /// Present until a command's stored runs have been checked.
    pub(crate) verifier: Option<Verifier>,
    /// The file for whose change the last call failed, if starting again may help.
    restart_for: Option<String>,
    restarts: u32,
}

impl<'a> Session<'a> {
    /// Prepares the plan's cells, then creates and locks the folder. `game` is the plan's model.
    pub fn open(
        dir: &Path,
        plan: &Plan,
        game: Option<Game>,
        options: Options,
        observer: Observer<'a>,
    ) -> Result<Self, Error> {
        let has_game = !matches!(plan.player, Player::Data(_));
        let worker = has_game
            .then(|| history::worker_for(dir, plan, game, &options.spec, options.fresh))
            .transpose()?;
        let jobs = options.jobs.min(worker.as_ref().map_or(1, Worker::max_jobs));
        let pool = Pool::new(jobs).map_err(Error::BadInput)?;
        let mut ledger = Ledger::default();
        if let Some(worker) = &worker {
            ledger.enter(named_settings(plan), worker, &pool)?;
        }
        let mut store = Writer::open(dir)?;
        store.time_limit = time_limit(plan);
        Ok(Self {
            verifier: matches!(plan.player, Player::Command(_)).then(|| Verifier::new(plan)),
            dir: dir.to_owned(),
            attempt: None,
            played: 0,
            cut_short: false,
            restart_for: None,
            restarts: 0,
            worker,
            pool,
            store,
            ledger,
            options,
            observer,
        })
    }

    /// Plays the plan, and returns each cell's runs that count. `given` has the tables of the cells
    /// that are not played. If the first few runs all fail, the others are left missing.
    pub fn sweep(
        &mut self,
        plan: &Plan,
        given: impl IntoIterator<Item = (CellId, Arc<RunTable>)>,
    ) -> Result<Vec<Arc<RunTable>>, Error> {
        let given = with_given(plan, given);
        if self.worker.is_none() {
            return Ok(given);
        }
        self.restarting(|session| {
            let mut runs = given.clone();
            if let Some(entries) = session.finished_sweep(plan, &mut runs)? {
                return session.end_sweep(plan, &entries, runs);
            }
            let entries = session.start_sweep(plan, None)?;
            let mut schedule = Schedule::new(plan);
            loop {
                session.update(&mut runs, &entries);
                let requests = schedule.next_round(&runs);
                if requests.is_empty() {
                    break;
                }
                let wanted =
                    requests.iter().filter_map(|r| Some((*entries.get(&r.cell)?, r.seeds)));
                if !session.round()?.play(wanted)? {
                    session.notice(&format!(
                        "{}, so the others were not played",
                        session.all_failed()
                    ));
                    break;
                }
            }
            session.end_sweep(plan, &entries, runs)
        })
    }

    /// Plays settings from [`Plan::setting`] for a search, and returns exactly the seeds asked for.
    /// The runs are stored and reused like a sweep's, but the folder's last sweep stays as it was.
    pub fn play(&mut self, trials: &[(KnobValues, Seeds)]) -> Result<Vec<RunTable>, Error> {
        self.guarded(|session| {
            let ids = session.enter(trials.iter().map(|(knobs, _)| (None, knobs.clone())))?;
            let seeds = || trials.iter().map(|(_, seeds)| *seeds);
            session.load(|session| session.work(&ids, seeds(), None))?;
            if !session.round()?.play(ids.iter().copied().zip(seeds()))? {
                return Err(Error::Incomplete(format!(
                    "{}, so the search stopped",
                    session.all_failed()
                )));
            }
            let model = session.worker()?.model();
            let runs_of = |(&id, seeds): (&EntryId, _)| {
                on_seeds(&session.ledger.entries[id].runs, [seeds], model)
            };
            Ok(ids.iter().zip(seeds()).map(runs_of).collect())
        })
    }

    /// If the last call failed because a watched file changed, takes the game as it is now and
    /// returns true. Whatever was made of earlier runs must then be made again.
    pub fn restart(&mut self) -> bool {
        let Some(file) = self.restart_for.take().filter(|_| self.restarts < MOST_RESTARTS) else {
            return false;
        };
        self.notice(&format!("{file} changed while the game was being played; starting again"));
        self.worker.iter().filter_map(Worker::files).for_each(|files| files.accept_changes());
        (self.ledger, self.attempt, self.cut_short) = (Ledger::default(), None, false);
        self.restarts += 1;
        true
    }

    /// How many runs this session has played to store them.
    pub fn played(&self) -> u64 {
        self.played
    }

    /// The game's fingerprints, sorted. Settings that read different files have different ones.
    pub fn fingerprints(&self) -> Vec<String> {
        let all = self.ledger.entries.iter().map(|entry| &entry.setting.fingerprint);
        all.collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    /// Frees the folder. A session that is only dropped counts as interrupted.
    pub fn close(mut self) -> Result<(), Error> {
        self.finish()
    }

    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        let Some(attempt) = self.attempt.take() else { return Ok(()) };
        for notice in self.worker()?.notices() {
            self.notice(&notice);
        }
        if let Some(files) = self.worker.as_ref().and_then(Worker::files) {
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

    /// Loads each played cell's stored runs, and makes this the folder's last sweep.
    pub(crate) fn start_sweep(
        &mut self,
        plan: &Plan,
        shard: Option<Shard>,
    ) -> Result<CellEntries, Error> {
        let ids = self.enter(named_settings(plan))?;
        self.load(|session| session.work(&ids, declared(plan), shard))?;
        let entries = by_cell(plan, ids);
        let record =
            SweepRecord { shard: shard.map(Into::into), ..self.record(plan, &entries, None)? };
        self.store.set_last_sweep(&record)?;
        Ok(entries)
    }

    /// Records which runs count, and returns them.
    pub(crate) fn end_sweep(
        &mut self,
        plan: &Plan,
        entries: &CellEntries,
        mut runs: Vec<Arc<RunTable>>,
    ) -> Result<Vec<Arc<RunTable>>, Error> {
        self.update(&mut runs, entries);
        let counted = Schedule::counted(plan, &runs);
        let record = self.record(plan, entries, if_complete(plan, &counted))?;
        self.store.set_last_sweep(&record)?;
        Ok(only_counted(plan, record.model.as_ref(), runs, &counted))
    }

    /// Gives each played cell the runs that its setting has by now.
    pub(crate) fn update(&self, runs: &mut [Arc<RunTable>], entries: &CellEntries) {
        for (&cell, &entry) in entries {
            runs[cell] = Arc::clone(&self.ledger.entries[entry].runs);
        }
    }

    pub(crate) fn record(
        &self,
        plan: &Plan,
        entries: &CellEntries,
        counted: Option<&[Counted]>,
    ) -> Result<SweepRecord, Error> {
        let worker = self.worker()?;
        let (model, build, reusable) =
            (worker.model().cloned(), worker.build(), worker.is_reusable());
        let series = entries.iter().map(|(&cell, &id)| (cell, self.ledger.entries[id].series));
        Ok(record_of(
            plan,
            &self.dir,
            GameRecord { model, build, reusable },
            &series.collect(),
            counted,
        ))
    }

    /// What tells one attempt from another: the first thing that it asks for.
    pub(crate) fn work(
        &self,
        ids: &[EntryId],
        seeds: impl Iterator<Item = Seeds>,
        shard: Option<Shard>,
    ) -> String {
        let work = digest(ids.iter().map(|&id| self.ledger.entries[id].identity()), seeds);
        shard.map_or_else(|| work.clone(), |shard| shard.work(&work))
    }

    pub(crate) fn round(&mut self) -> Result<Round<'_>, Error> {
        Ok(Round {
            worker: self.worker.as_ref().ok_or_else(no_game)?,
            pool: &self.pool,
            store: &mut self.store,
            ledger: &mut self.ledger,
            cancel: &self.options.cancel,
            observer: &mut *self.observer,
            played: &mut self.played,
            is_patient: false,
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

    /// A model's entries, if the folder's last attempt did the same work and left nothing to play.
    /// No new attempt is then needed, which spares a sweep that is run again every wait for the disk.
    fn finished_sweep(
        &mut self,
        plan: &Plan,
        runs: &mut [Arc<RunTable>],
    ) -> Result<Option<CellEntries>, Error> {
        let reuses = self.worker()?.model().is_some() && !self.options.fresh;
        let last = self.store.reader().last_attempt()?;
        let Some(last) = last.filter(|last| reuses && last.finished) else { return Ok(None) };
        let ids = self.enter(named_settings(plan))?;
        if last.work != self.work(&ids, declared(plan), None) {
            return Ok(None);
        }
        self.ledger.load(&mut self.store, Reuse::Any, last.id)?;
        let entries = by_cell(plan, ids);
        self.update(runs, &entries);
        Ok(Schedule::new(plan).next_round(runs).is_empty().then_some(entries))
    }

    fn enter<'n>(
        &mut self,
        settings: impl IntoIterator<Item = (Option<&'n str>, KnobValues)>,
    ) -> Result<Vec<EntryId>, Error> {
        let worker = self.worker.as_ref().ok_or_else(no_game)?;
        self.ledger.enter(settings, worker, &self.pool)
    }

    /// Gives new entries their stored runs.
    fn load(&mut self, work: impl FnOnce(&Self) -> String) -> Result<(), Error> {
        let attempt = match self.attempt {
            Some(attempt) => attempt,
            None => self.begin(&work(self))?,
        };
        self.attempt = Some(attempt);
        let reuses = self.worker()?.is_reusable() && !self.options.fresh;
        let reuse = if reuses { Reuse::Any } else { Reuse::Attempt(attempt.id) };
        let first_new = self.ledger.loaded;
        self.ledger.load(&mut self.store, reuse, attempt.id)?;
        if let Some(why) = self.verify(first_new, attempt.id)? {
            self.notice(&format!("playing afresh: {why}"));
            let kept: Vec<_> = self.ledger.entries[..first_new].iter().map(|e| e.series).collect();
            self.store.retire_all_but(&kept)?;
            // The new series must carry today's environment, which a resumed attempt does not.
            let work =
                self.store.reader().last_attempt()?.map(|last| last.work).unwrap_or_default();
            let id = self.start_attempt(&work)?;
            (self.attempt, self.ledger.loaded) =
                (Some(Attempt { id, is_resumed: false }), first_new);
            return self.ledger.load(&mut self.store, Reuse::Attempt(id), id);
        }
        let kept: usize =
            self.ledger.entries[first_new..].iter().map(|e| e.runs.failures().len()).sum();
        if kept > 0 && first_new == 0 {
            let runs = count(kept, "earlier failed run");
            self.notice(&format!("keeping {runs} of this build on record; --fresh starts anew"));
        }
        Ok(())
    }

    /// Checks the first stored runs of a command that the session meets, those of the entries from
    /// `first_new` on. Returns why they are stale, if they are.
    fn verify(&mut self, first_new: usize, attempt: i64) -> Result<Option<String>, Error> {
        let entries = &mut self.ledger.entries[first_new..];
        let stored: Vec<_> =
            entries.iter().filter(|e| has_success(&e.runs)).map(|e| e.series).collect();
        let Some(verifier) = self.verifier.take_if(|_| !stored.is_empty()) else { return Ok(None) };
        let (environment, mut is_same) = (Some(environment_digest()), true);
        for series in stored {
            is_same &= self.store.reader().environment_of(series)? == environment;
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
            let first = self.ledger.entries.iter().position(|e| has_success(&e.runs));
            let run = first.map(|id| (id, self.ledger.entries[id].runs.seeds()[0]));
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

    fn begin(&mut self, work: &str) -> Result<Attempt, Error> {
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
        Ok(Attempt { id, is_resumed: resumed.is_some() })
    }
}

/// The entry of each played cell.
pub(crate) type CellEntries = BTreeMap<CellId, EntryId>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Attempt {
    pub id: i64,
    pub is_resumed: bool,
}

/// `ids` has one entry for each of [`named_settings`].
fn by_cell(plan: &Plan, ids: Vec<EntryId>) -> CellEntries {
    (0..plan.cells.len()).filter(|&id| plays(plan, &plan.cells[id])).zip(ids).collect()
}

fn named_settings(plan: &Plan) -> impl Iterator<Item = (Option<&str>, KnobValues)> {
    played_cells(plan).map(|cell| (Some(cell.name.as_str()), plan.setting(cell)))
}

fn no_game() -> Error {
    Error::BadInput("a spec with `data` has no game to play".to_owned())
}
