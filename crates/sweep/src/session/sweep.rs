//! Plays a plan round by round, or a search's settings, and records which runs count.

use std::sync::Arc;
use std::time::Instant;

use sweepgate_core::{KnobValues, RunTable};
use sweepgate_gates::{Counted, Request, Schedule};
use sweepgate_spec::{CellId, Plan, Seeds};
use sweepgate_store::SweepRecord;

use super::{Session, named_settings};
use crate::counted::{on_seeds, only_counted};
use crate::record::{GameRecord, if_complete, record_of};
use crate::results::with_given;
use crate::reuse::{Reuse, declared, plays};
use crate::round::Round;
use crate::setting_runs::{CellEntries, EntryId};
use crate::{Error, Shard};

const PARTS_OF_A_TIMED_ROUND: u64 = 5;

impl Session<'_> {
    /// Plays the plan, and returns each cell's runs that count. `given` has the tables of the cells
    /// that are not played. If the first few runs all fail, the others are left missing, and so are
    /// those that have not ended by `deadline`.
    pub fn sweep(
        &mut self,
        plan: &Plan,
        given: impl IntoIterator<Item = (CellId, Arc<RunTable>)>,
        deadline: Option<Instant>,
    ) -> Result<Vec<Arc<RunTable>>, Error> {
        let given = with_given(plan, given);
        if self.worker.is_none() {
            return Ok(given);
        }
        self.restarting(|session| {
            let mut runs = given.clone();
            if let Some(entries) = session.finished_sweep(plan, &mut runs)? {
                session.announce_kept_failures();
                return session.end_sweep(plan, &entries, runs);
            }
            let entries = session.start_sweep(plan, None)?;
            if !session.play_rounds(plan, &entries, &mut runs, deadline)? {
                session.notice(&format!("{}, so the others were not played", session.all_failed()));
            }
            session.end_sweep(plan, &entries, runs)
        })
    }

    /// Like [`sweep`](Self::sweep), but the folder's last sweep stays as it was. `None` if the first
    /// few runs all failed.
    pub fn sweep_aside(
        &mut self,
        plan: &Plan,
        given: impl IntoIterator<Item = (CellId, Arc<RunTable>)>,
        deadline: Option<Instant>,
    ) -> Result<Option<Vec<Arc<RunTable>>>, Error> {
        let given = with_given(plan, given);
        self.restarting(|session| {
            let (mut runs, entries) = (given.clone(), session.load_cells(plan, None)?);
            if !session.play_rounds(plan, &entries, &mut runs, deadline)? {
                return Ok(None);
            }
            let counted = Schedule::counted(plan, &runs);
            Ok(Some(only_counted(plan, session.worker()?.model(), runs, &counted)))
        })
    }

    /// Plays what the plan's schedule asks for into `runs`. Returns false if the first few all failed.
    fn play_rounds(
        &mut self,
        plan: &Plan,
        entries: &CellEntries,
        runs: &mut [Arc<RunTable>],
        deadline: Option<Instant>,
    ) -> Result<bool, Error> {
        let mut schedule = Schedule::new(plan);
        loop {
            self.update(runs, entries);
            let requests = schedule.next_round(runs);
            if requests.is_empty() {
                return Ok(true);
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                self.cut_short = true;
                return Ok(true);
            }
            // A round plays cell after cell. In parts, a deadline leaves them all with about as many runs.
            let parts =
                if deadline.is_some() && plan.batch() == 1 { PARTS_OF_A_TIMED_ROUND } else { 1 };
            let part_of = |request: &Request, part: u64| {
                let Request { cell, seeds } = *request;
                let played = seeds.iter().take_while(|&seed| runs[cell].row_of(seed).is_some());
                let played = if parts > 1 { played.count() as u64 } else { 0 };
                let end = played + ((seeds.count - played) * part).div_ceil(parts);
                Some((*entries.get(&cell)?, seeds.slice(0, end)))
            };
            for part in 1..=parts {
                let wanted = requests.iter().filter_map(|request| part_of(request, part));
                if !(Round { deadline, ..self.round()? }).play(wanted)? {
                    self.update(runs, entries);
                    return Ok(false);
                }
            }
        }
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
                on_seeds(&session.settings.entries[id].runs, [seeds], model)
            };
            Ok(ids.iter().zip(seeds()).map(runs_of).collect())
        })
    }

    /// Loads each played cell's stored runs, and makes this the folder's last sweep.
    pub(crate) fn start_sweep(
        &mut self,
        plan: &Plan,
        shard: Option<Shard>,
    ) -> Result<CellEntries, Error> {
        let entries = self.load_cells(plan, shard)?;
        let record =
            SweepRecord { shard: shard.map(Into::into), ..self.record(plan, &entries, None)? };
        self.store.set_last_sweep(&record)?;
        Ok(entries)
    }

    fn load_cells(&mut self, plan: &Plan, shard: Option<Shard>) -> Result<CellEntries, Error> {
        let ids = self.enter(named_settings(plan))?;
        self.load(|session| session.work(&ids, declared(plan), shard))?;
        Ok(by_cell(plan, ids))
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
            runs[cell] = Arc::clone(&self.settings.entries[entry].runs);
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
        let series = entries.iter().map(|(&cell, &id)| (cell, self.settings.entries[id].series));
        Ok(record_of(
            plan,
            &self.dir,
            GameRecord { model, build, reusable },
            &series.collect(),
            counted,
        ))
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
        self.settings.load(&mut self.store, Reuse::Any, last.id)?;
        let entries = by_cell(plan, ids);
        self.update(runs, &entries);
        Ok(Schedule::new(plan).next_round(runs).is_empty().then_some(entries))
    }
}

/// `ids` has one entry for each of [`named_settings`].
fn by_cell(plan: &Plan, ids: Vec<EntryId>) -> CellEntries {
    (0..plan.cells.len()).filter(|&id| plays(plan, &plan.cells[id])).zip(ids).collect()
}
