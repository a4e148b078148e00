//! One command's hold on a results folder: it plays what is asked for and is not stored yet.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use sweepgate_core::text::count;
use sweepgate_core::{Game, KnobValues, RunTable};
use sweepgate_gates::Schedule;
use sweepgate_spec::{CellId, Plan, Player, Seeds};
use sweepgate_store::Writer;
use sweepgate_worker::{Pool, Worker};

use crate::counted::{on_seeds, only_counted};
use crate::ledger::{EntryId, Ledger};
use crate::record::record_of;
use crate::results::with_given;
use crate::reuse::{Reuse, declared, digest, interrupted_attempt, played_cells, plays};
use crate::round::Round;
use crate::{Error, Event, Observer};

#[derive(Clone, Debug)]
pub struct Options {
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
    pool: Pool,
    store: Writer,
    ledger: Ledger,
    options: Options,
    observer: Observer<'a>,
    /// Known once something has been asked for.
    attempt: Option<i64>,
    played: u64,
    /// A call ended in an error, so the attempt is still to be resumed.
    cut_short: bool,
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
        let worker =
            has_game.then(|| Worker::new(plan, game)).transpose().map_err(Error::BadInput)?;
        let jobs = options.jobs.min(worker.as_ref().map_or(1, Worker::max_jobs));
        let pool = Pool::new(jobs).map_err(Error::BadInput)?;
        let mut ledger = Ledger::default();
        if let Some(worker) = &worker {
            ledger.enter(named_settings(plan), worker, &pool)?;
        }
        let store = Writer::open(dir)?;
        let (attempt, played, cut_short) = (None, 0, false);
        Ok(Self { worker, pool, store, ledger, options, observer, attempt, played, cut_short })
    }

    /// Plays the plan, and returns each cell's runs that count. `given` has the tables of the cells
    /// that are not played. If the first few runs all fail, the others are left missing.
    pub fn sweep(
        &mut self,
        plan: &Plan,
        given: impl IntoIterator<Item = (CellId, Arc<RunTable>)>,
    ) -> Result<Vec<Arc<RunTable>>, Error> {
        let mut runs = with_given(plan, given);
        if self.worker.is_none() {
            return Ok(runs);
        }
        self.guarded(|session| {
            let entries = session.enter_cells(plan)?;
            let mut record = record_of(plan, session.worker()?, &entries, &session.ledger);
            session.store.set_last_sweep(&record)?;
            let mut schedule = Schedule::new(plan);
            let mut goes_on = true;
            loop {
                for (&cell, &entry) in &entries {
                    runs[cell] = Arc::clone(&session.ledger.entries[entry].runs);
                }
                let requests = schedule.next_round(&runs);
                if requests.is_empty() || !goes_on {
                    break;
                }
                let wanted =
                    requests.iter().filter_map(|r| Some((*entries.get(&r.cell)?, r.seeds)));
                goes_on = session.round()?.play(wanted)?;
            }
            let counted = Schedule::counted(plan, &runs);
            if goes_on {
                record.finished = true;
                for (cell, &id) in record.cells.iter_mut().zip(entries.keys()) {
                    cell.counted =
                        counted[id].blocks.iter().map(|rows| rows.len() as u64).collect();
                }
                session.store.set_last_sweep(&record)?;
            } else {
                let notice = format!("{}, so the others were not played", session.all_failed());
                (session.observer)(Event::Notice(&notice));
            }
            Ok(only_counted(plan, record.model.as_ref(), runs, &counted))
        })
    }

    /// Plays settings from [`Plan::setting`] for a search, and returns exactly the seeds asked for.
    /// The runs are stored and reused like a sweep's, but the folder's last sweep stays as it was.
    pub fn play(&mut self, trials: &[(KnobValues, Seeds)]) -> Result<Vec<RunTable>, Error> {
        self.guarded(|session| {
            let ids = session.enter(trials.iter().map(|(knobs, _)| (None, knobs.clone())))?;
            let seeds = || trials.iter().map(|(_, seeds)| *seeds);
            session.load(&ids, seeds())?;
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

    /// How many runs this session has really played.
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
        for notice in self.worker.iter().flat_map(Worker::notices) {
            (self.observer)(Event::Notice(&notice));
        }
        match self.attempt {
            Some(attempt) if !self.cut_short => Ok(self.store.finish_attempt(attempt)?),
            _ => Ok(()),
        }
    }

    fn guarded<T>(&mut self, call: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let result = call(self);
        // A game that failed will have been mended by the next time, so that is not for resuming.
        self.cut_short |=
            result.as_ref().is_err_and(|error| !matches!(error, Error::Incomplete(_)));
        result
    }

    /// The entry of each played cell, with its stored runs loaded.
    fn enter_cells(&mut self, plan: &Plan) -> Result<CellEntries, Error> {
        let ids = self.enter(named_settings(plan))?;
        self.load(&ids, declared(plan))?;
        Ok((0..plan.cells.len()).filter(|&id| plays(plan, &plan.cells[id])).zip(ids).collect())
    }

    fn enter<'n>(
        &mut self,
        settings: impl IntoIterator<Item = (Option<&'n str>, KnobValues)>,
    ) -> Result<Vec<EntryId>, Error> {
        let worker = self.worker.as_ref().ok_or_else(no_game)?;
        self.ledger.enter(settings, worker, &self.pool)
    }

    /// Loads new entries. The first thing asked for is what tells one attempt from another.
    fn load(&mut self, ids: &[EntryId], seeds: impl Iterator<Item = Seeds>) -> Result<(), Error> {
        let attempt = match self.attempt {
            Some(attempt) => attempt,
            None => {
                let work = digest(ids.iter().map(|&id| self.ledger.entries[id].identity()), seeds);
                self.begin(&work)?
            }
        };
        self.attempt = Some(attempt);
        let reuses = self.worker()?.is_reusable() && !self.options.fresh;
        let reuse = if reuses { Reuse::Any } else { Reuse::Attempt(attempt) };
        self.ledger.load(&mut self.store, reuse, attempt)
    }

    fn begin(&mut self, work: &str) -> Result<i64, Error> {
        if !self.worker()?.is_reusable() && !self.options.fresh {
            if let Some(attempt) = interrupted_attempt(self.store.reader(), work)? {
                (self.observer)(Event::Notice(
                    "resuming where this was interrupted. Without `inputs` a change to the game \
                     goes unseen; if there was one, use --fresh",
                ));
                return Ok(attempt);
            }
            if self.store.reader().last_attempt()?.is_some() {
                (self.observer)(Event::Notice(
                    "playing afresh: without `inputs` there is no telling whether the game has \
                     changed. List its files under `command.inputs` to reuse stored runs",
                ));
            }
        }
        Ok(self.store.start_attempt(work)?)
    }

    fn round(&mut self) -> Result<Round<'_>, Error> {
        Ok(Round {
            worker: self.worker.as_ref().ok_or_else(no_game)?,
            pool: &self.pool,
            store: &mut self.store,
            ledger: &mut self.ledger,
            cancel: &self.options.cancel,
            observer: &mut *self.observer,
            played: &mut self.played,
        })
    }

    fn worker(&self) -> Result<&Worker, Error> {
        self.worker.as_ref().ok_or_else(no_game)
    }

    fn all_failed(&self) -> String {
        format!("the first {} all failed", count(self.played as usize, "run"))
    }
}

pub(crate) type CellEntries = std::collections::BTreeMap<CellId, EntryId>;

fn named_settings(plan: &Plan) -> impl Iterator<Item = (Option<&str>, KnobValues)> {
    played_cells(plan).map(|cell| (Some(cell.name.as_str()), plan.setting(cell)))
}

fn no_game() -> Error {
    Error::BadInput("a spec with `data` has no game to play".to_owned())
}
