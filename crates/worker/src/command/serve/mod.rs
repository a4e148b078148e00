//! `serve: true`: a process that lives on, and plays a run for each line of its input.

mod exchange;
mod framing;
mod pipe;
mod request;
mod server;

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use sweepgate_core::{Failure, KnobValues, RunTable, TableBuilder};
use sweepgate_ingest::output::Syntax;
use sweepgate_spec::command::{CommandSpec, Output, Piece};

use super::capture::Watcher;
use super::error::RunError;
use exchange::{Exchange, Reply};
use framing::Framing;
use request::ServedRequest;
pub(super) use request::ServedRun;
pub(super) use server::Server;

/// The processes of one served command, one for each job.
#[derive(Debug)]
pub(super) struct Servers {
    syntax: Syntax,
    framing: Mutex<Framing>,
    /// By slot, each with the knobs that it was started with.
    idle: Mutex<BTreeMap<usize, (KnobValues, Server)>>,
}

impl Servers {
    pub fn new(output: &Output) -> Result<Self, String> {
        // Rows must be recognised as they come, since the output does not end.
        let syntax = Syntax::new(&Output { stop_after_result: true, ..output.clone() })?;
        Ok(Self { syntax, framing: Mutex::default(), idle: Mutex::default() })
    }

    /// Plays a run in the slot's process, which `start` makes if there is none that fits the setting.
    /// The table is empty after a cancellation. An error is the machine's.
    pub fn play(
        &self,
        run: &ServedRun,
        start: impl Fn() -> Result<Server, RunError>,
        mut watcher: Option<Watcher>,
    ) -> Result<RunTable, String> {
        let started_with = knobs_of_start(run.command, run.setting);
        let idle = lock(&self.idle).remove(&run.slot);
        let (mut kept, mut is_last_request) = (None, false);
        match idle {
            Some((knobs, server)) if knobs == started_with => kept = Some(server),
            other => server::close(other.map(|(_, server)| server)),
        }
        loop {
            let reply = kept.take().map_or_else(&start, Ok).and_then(|mut server| {
                let framing = lock(&self.framing).clone();
                let watcher = watcher.as_mut().map(|watcher| &mut **watcher as Watcher);
                let request = ServedRequest {
                    run,
                    line: format!("{{\"seed\": {}, \"knobs\": {}}}\n", run.seed, run.knobs_json),
                    is_last: is_last_request,
                };
                let exchange = Exchange::new(&mut server, &self.syntax, framing, request, watcher);
                let (reply, framing) = exchange.run()?;
                lock(&self.framing).extend(framing);
                if server.is_usable() {
                    lock(&self.idle).insert(run.slot, (started_with.clone(), server));
                }
                Ok(reply)
            });
            let mut table = TableBuilder::default();
            match reply {
                Ok(Reply::Rows(rows)) => rows.into_iter().for_each(|row| table.push(run.seed, row)),
                Ok(Reply::Failed(failure)) => table.push_failure(run.seed, failure),
                Ok(Reply::Cancelled) => {}
                // Neither can happen twice: the next process is new, and its request its last.
                Ok(Reply::NotAsked) => continue,
                Ok(Reply::Ambiguous) => {
                    is_last_request = true;
                    continue;
                }
                Err(RunError::Game(why)) => {
                    table.push_failure(run.seed, Failure::new(run.secrets.mask(&why)));
                }
                Err(RunError::System(why)) => return Err(run.secrets.mask(&why)),
            }
            return Ok(table.finish());
        }
    }

    /// Ends the input of every idle process, and gives them a moment to exit.
    pub fn close(&self) {
        let idle = std::mem::take(&mut *lock(&self.idle));
        server::close(idle.into_values().map(|(_, server)| server));
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        self.close();
    }
}

/// The knobs that a process is told or reads as it starts, so that a change to one needs a new process.
fn knobs_of_start(command: &CommandSpec, setting: &KnobValues) -> KnobValues {
    let has_all = command.is_given(&Piece::Knobs) || command.is_given(&Piece::KnobsFile);
    let is_told = |name: &String| {
        has_all || command.patches.has_knob(name) || command.is_given(&Piece::Knob(name.clone()))
    };
    let told = setting.iter().filter(|(name, _)| is_told(name));
    told.map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
