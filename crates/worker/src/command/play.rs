//! Plays a program's seeds: singly, in batches, or in a served process.

use std::sync::atomic::{AtomicBool, Ordering};

use sweepgate_core::{Failure, KnobValues, RunTable};
use sweepgate_spec::Seeds;

use super::attempt::{self, AttemptRequest, Unfinished};
use super::capture::{Seen, Watcher};
use super::error::RunError;
use super::program::Program;
use super::serve::{ServedRun, Server};

impl Program {
    /// Plays the first batch of `seeds` on the calling thread, and emits runs as soon as they can be
    /// trusted. `slot` is the worker's number. On `cancel` the process group is ended, and
    /// unfinished seeds get no run.
    ///
    /// Returns how many of the seeds it is done with; the caller asks again for the others. Of a
    /// batch that gives nothing, only one seed is tried singly until the program has given a result,
    /// so that a game that always hangs costs a few timeouts and not one for each seed.
    ///
    /// A seed is emitted again in one case, and the later run must win: when a batch prints a second
    /// row for it long after the first, which turns its run into a failure.
    ///
    /// An error is the machine's, such as too many open files, and no run fails for it.
    pub fn play(
        &self,
        setting: &KnobValues,
        seeds: Seeds,
        slot: usize,
        cancel: &AtomicBool,
        emit: &mut dyn FnMut(RunTable),
    ) -> Result<u64, String> {
        if let Some(run) = self.serve(setting, seeds.from, slot, cancel, None) {
            emit(run?);
            return Ok(1);
        }
        let mut emit = |runs: RunTable| {
            self.has_worked.fetch_or(runs.len() > runs.failures().len(), Ordering::Relaxed);
            emit(runs);
        };
        let mut attempt = |seeds: Seeds| -> Result<_, String> {
            if cancel.load(Ordering::Relaxed) {
                return Ok(None);
            }
            let request =
                AttemptRequest { setting, seeds, slot, cancel, emit: &mut emit, watcher: None };
            let mut unfinished = attempt::play(self, request)?;
            if let Some(alone) = unfinished.take_if(|_| seeds.count == 1) {
                emit(failed(&alone));
            }
            Ok(unfinished)
        };
        // A first seed and a count cannot describe seeds that are spaced.
        let batch = seeds.slice(0, if seeds.step == 1 { self.command.batch } else { 1 });
        let Some(unfinished) = attempt(batch)? else { return Ok(batch.count) };
        if unfinished.has_stray_rows {
            let cause = &unfinished.failure.cause;
            self.notice("missing", || format!("some seeds were played again singly: {cause}"));
        }
        let gave_nothing = unfinished.seeds.len() as u64 == batch.count;
        for seed in unfinished.seeds {
            attempt(Seeds::consecutive(seed, 1))?;
            if gave_nothing && !self.has_worked.load(Ordering::Relaxed) {
                return Ok(1);
            }
        }
        Ok(batch.count)
    }

    /// Plays `seeds` in one process, whose command line and output go to `watcher` as they come.
    /// Nothing is tried twice. The table lacks the seeds that `cancel` cut off.
    pub fn replay(
        &self,
        setting: &KnobValues,
        seeds: Seeds,
        cancel: &AtomicBool,
        watcher: &mut dyn FnMut(Seen),
    ) -> RunTable {
        if self.command.serve {
            let runs: Vec<_> = seeds.iter().map(|seed| (setting, seed)).collect();
            return RunTable::merge(self.replay_in_turn(&runs, cancel, watcher));
        }
        let mut tables = Vec::new();
        let emit = &mut |runs| tables.push(runs);
        let request =
            AttemptRequest { setting, seeds, slot: 0, cancel, emit, watcher: Some(watcher) };
        let unfinished = attempt::play(self, request).unwrap_or_else(|why| {
            let (seeds, failure) = (seeds.iter().collect(), Failure::new(why));
            Some(Unfinished { seeds, failure, has_stray_rows: false })
        });
        RunTable::merge(tables.into_iter().chain(unfinished.as_ref().map(failed)))
    }

    /// Plays `runs` one after another in a new served process, and returns a table for each.
    pub fn replay_in_turn(
        &self,
        runs: &[(&KnobValues, u64)],
        cancel: &AtomicBool,
        watcher: &mut dyn FnMut(Seen),
    ) -> Vec<RunTable> {
        let play = |&(setting, seed): &(&KnobValues, u64)| {
            let run = self.serve(setting, seed, 0, cancel, Some(&mut *watcher))?;
            Some(run.unwrap_or_else(|why| {
                let (seeds, failure) = (vec![seed], Failure::new(why));
                failed(&Unfinished { seeds, failure, has_stray_rows: false })
            }))
        };
        let tables = runs.iter().filter_map(play).collect();
        self.close_servers();
        tables
    }

    /// `None` unless the command is served.
    fn serve(
        &self,
        setting: &KnobValues,
        seed: u64,
        slot: usize,
        cancel: &AtomicBool,
        watcher: Option<Watcher>,
    ) -> Option<Result<RunTable, String>> {
        let (servers, command, secrets) = (self.servers.as_ref()?, &self.command, &self.secrets);
        let start = || {
            let seeds = Seeds::consecutive(seed, 1);
            let launched = self.launch(setting, seeds, slot, cancel).map_err(RunError::System)?;
            let (invocation, folder) = launched.ok_or(RunError::System("cancelled".to_owned()))?;
            Server::start(invocation, &self.executable_in(&folder, setting)?, folder)
        };
        let knobs_json = self.filler(setting).knobs_json();
        let run = ServedRun { command, secrets, setting, seed, knobs_json, slot, cancel };
        Some(match servers.play(&run, start, watcher) {
            Err(_) if cancel.load(Ordering::Relaxed) => Ok(RunTable::default()),
            Ok(run) if !run.failures().is_empty() => self.copies.check_space().map(|()| run),
            played => played,
        })
    }
}

fn failed(unfinished: &Unfinished) -> RunTable {
    let mut runs = RunTable::default();
    unfinished.seeds.iter().for_each(|&seed| runs.push_failure(seed, unfinished.failure.clone()));
    runs
}
