//! One process from start to end: reading it, timing it and saying what became of its seeds.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sweepgate_core::text::{list, number};
use sweepgate_core::{Failure, FailureKind, KnobValues, RunTable};
use sweepgate_spec::Seeds;
use sweepgate_spec::command::{Format, OutputSource};

use super::invocation::Invocation;
use super::output::RowReader;
use super::process::{Native, Pipe, Process, State, signal_name};
use super::tally::{Reading, Tally};
use super::transcript::{Transcript, without_accidents};
use super::{Program, results_file};

/// How the cause starts when a program ends well and has printed no row.
pub const NO_RESULT: &str = "no result";

/// How soon a cancellation is noticed. Output and exits are noticed at once.
const TICK: Duration = Duration::from_millis(50);
/// How long a batch's row waits for a second row of its seed before it is handed on.
const SETTLING: Duration = Duration::from_millis(250);
/// How long the children of a program that has exited may go on writing, as `tee` does.
const LINGERING: Duration = Duration::from_millis(500);

/// What to play, and who hears of it.
pub(super) struct Request<'a> {
    pub setting: &'a KnobValues,
    pub seeds: Seeds,
    pub slot: usize,
    pub cancel: &'a AtomicBool,
    pub emit: &'a mut dyn FnMut(RunTable),
    pub watcher: Option<&'a mut dyn FnMut(Seen)>,
}

/// What a visible run shows.
pub enum Seen<'a> {
    /// A line that a POSIX shell would run the same way.
    Command(&'a str),
    Output(Pipe, &'a [u8]),
    /// A piece of the file that the results are read from.
    File(&'a [u8]),
}

/// The seeds that a process left without a run, and why.
pub(super) struct Unfinished {
    pub seeds: Vec<u64>,
    pub failure: Failure,
    /// The process ended well and gave rows, but they do not fit its seeds.
    pub has_stray_rows: bool,
}

/// Plays one process. Returns `None` if every seed was emitted, or if it was cancelled.
pub(super) fn play(program: &Program, request: Request) -> Option<Unfinished> {
    let Request { setting, seeds, slot, .. } = request;
    let invocation = match Invocation::new(&program.command, &program.dir, setting, seeds, slot) {
        Ok(invocation) => invocation,
        Err(error) => {
            let failure = Failure::new(format!("cannot make a temporary folder: {}", error.kind()));
            return Some(Unfinished {
                seeds: seeds.iter().collect(),
                failure,
                has_stray_rows: false,
            });
        }
    };
    let mut attempt = Attempt {
        reader: program.syntax.reader(),
        tally: Tally::new(&program.command, setting, seeds),
        transcript: Transcript::default(),
        emitted: BTreeSet::new(),
        invocation: &invocation,
        program,
        request,
    };
    let ending = attempt.run().unwrap_or_else(Ending::Refused);
    attempt.conclude(ending)
}

struct Attempt<'a, 'r: 'a> {
    program: &'a Program,
    invocation: &'a Invocation,
    request: Request<'r>,
    reader: RowReader<'a>,
    tally: Tally<'a>,
    transcript: Transcript,
    emitted: BTreeSet<u64>,
}

enum Ending {
    /// A good exit, or the end that `stop_after_result` asks for.
    Well,
    Crashed(ExitStatus),
    TimedOut,
    Cancelled,
    /// It could not be started, or its output could not be read.
    Refused(String),
}

impl<'a, 'r: 'a> Attempt<'a, 'r> {
    fn run(&mut self) -> Result<Ending, String> {
        let (command, invocation) = (&self.program.command, self.invocation);
        if let Some(watcher) = &mut self.request.watcher {
            watcher(Seen::Command(&invocation.command_line()));
        }
        if let Some(path) = &invocation.output_file {
            results_file::mark_as_stale(path);
        }
        let executable = self.program.executable(self.request.setting)?;
        let mut process = Native::spawn(invocation.command(&executable))
            .map_err(|error| why_not_started(&invocation.words[0], &error))?;
        let cut_short = self.follow(&mut process)?;
        let status = process.end().map_err(lost)?;
        if let (Some(path), Some(watcher)) = (&invocation.output_file, &mut self.request.watcher) {
            // What is wrong with the file is told when it is read for its rows.
            let _ = results_file::read(path, &mut |bytes| {
                watcher(Seen::File(bytes));
                Ok(())
            });
        }
        let ending = match (cut_short, status.code()) {
            (Some(Ending::Well), _) => return Ok(Ending::Well),
            (Some(ending), _) => ending,
            (None, Some(code)) if command.ok_exit_codes.contains(&code) => Ending::Well,
            (None, _) => Ending::Crashed(status),
        };
        let is_whole = matches!(ending, Ending::Well);
        if let Some(path) = &invocation.output_file {
            // Of a program that died, the death says more than the missing file.
            self.read_file(path).or_else(|why| if is_whole { Err(why) } else { Ok(()) })?;
        }
        if is_whole {
            self.reader.finish(&mut |row| self.tally.add(row));
        }
        let has_result = command.output.stop_after_result && self.tally.is_complete();
        Ok(if has_result { Ending::Well } else { ending })
    }

    /// Reads until the process is over, or until there is a reason to end it.
    fn follow(&mut self, process: &mut Native) -> Result<Option<Ending>, String> {
        let command = &self.program.command;
        let source = match command.output.from {
            OutputSource::Stdout => Some(Pipe::Stdout),
            OutputSource::Stderr => Some(Pipe::Stderr),
            OutputSource::File(_) => None,
        };
        let started = Instant::now();
        let (mut exited, mut looked) = (None, started);
        loop {
            let mut fed = Ok(());
            let mut take = |pipe, bytes: &[u8]| {
                self.transcript.record(pipe, bytes);
                self.request.watcher.iter_mut().for_each(|see| see(Seen::Output(pipe, bytes)));
                if source == Some(pipe) {
                    fed = self.reader.feed(bytes, &mut |row| self.tally.add(row));
                }
            };
            let state = process.advance(TICK, &mut take).map_err(lost)?;
            fed?;
            let now = Instant::now();
            if now - looked >= SETTLING {
                looked = now;
                self.look_in();
            }
            match state {
                _ if command.output.stop_after_result && self.tally.is_complete() => {
                    return Ok(Some(Ending::Well));
                }
                State::Finished => return Ok(None),
                State::Exited if now - *exited.get_or_insert(now) >= LINGERING => return Ok(None),
                _ if self.is_cancelled() => return Ok(Some(Ending::Cancelled)),
                State::Running if now - started >= command.timeout => {
                    return Ok(Some(Ending::TimedOut));
                }
                _ => {}
            }
        }
    }

    /// What is done a few times a second while a process runs.
    fn look_in(&mut self) {
        let output = &self.program.command.output;
        match &self.invocation.output_file {
            Some(path) if output.stop_after_result => {
                // An error means that the file is not there yet. JSON shows by itself that it is
                // whole, and is often written without a line end.
                if self.read_file(path).is_ok() && matches!(output.format, Format::Json { .. }) {
                    self.reader.finish(&mut |row| self.tally.add(row));
                }
            }
            Some(_) => {}
            None => {
                let settled = self.tally.take_settled(SETTLING);
                self.emit(settled);
            }
        }
    }

    /// Reads the results file from its start.
    fn read_file(&mut self, path: &Path) -> Result<(), String> {
        self.reader = self.program.syntax.reader();
        self.tally = Tally::new(&self.program.command, self.request.setting, self.request.seeds);
        results_file::read(path, &mut |bytes| {
            self.reader.feed(bytes, &mut |row| self.tally.add(row))
        })
    }

    fn conclude(mut self, ending: Ending) -> Option<Unfinished> {
        let ended_well = matches!(ending, Ending::Well);
        let finished = match ended_well {
            true => self.tally.take_rest(),
            false => self.tally.take_settled(Duration::ZERO),
        };
        self.emit(finished);
        let seeds = self.request.seeds.iter().filter(|seed| !self.emitted.contains(seed));
        let seeds: Vec<u64> = seeds.collect();
        if seeds.is_empty() && !self.tally.foreign().is_empty() {
            self.program.notice("foreign", || {
                let seeds = list(self.tally.foreign());
                format!("rows for seeds that were not asked for, such as {seeds}, were left out")
            });
        }
        // A scheduler that ends a job signals its children too, and their deaths are not the game's.
        if seeds.is_empty() || self.is_cancelled() {
            return None;
        }
        let mut failure = self.failure(self.cause(&ending)?);
        if matches!(ending, Ending::TimedOut) {
            failure.kind = FailureKind::Timeout;
        }
        Some(Unfinished { seeds, failure, has_stray_rows: ended_well && self.tally.has_rows() })
    }

    fn cause(&self, ending: &Ending) -> Option<String> {
        let what = match ending {
            Ending::Cancelled => return None,
            Ending::Well if self.tally.has_rows() => return Some(self.tally.mismatch()),
            Ending::Well => NO_RESULT.to_owned(),
            Ending::Refused(why) => why.clone(),
            Ending::Crashed(status) => match signal_name(*status) {
                Some(signal) => format!("ended by {signal}"),
                None => format!("exit code {}", status.code().unwrap_or(-1)),
            },
            Ending::TimedOut => {
                let limit = number(self.program.command.timeout.as_secs_f64());
                let advice = match self.tally.is_complete() {
                    true => " with its result printed; try `output.stop_after_result: true`",
                    false => "",
                };
                format!("timed out at the limit of {limit} s{advice}")
            }
        };
        let telling = (self.transcript.telling_line(matches!(ending, Ending::Crashed(_))))
            .map(|line| without_accidents(&self.invocation.without_paths(&line)));
        let looked_for = matches!(ending, Ending::Well).then(|| self.reader.why_no_rows());
        let cause = match (telling, looked_for) {
            (Some(line), Some(looked_for)) => format!("{what}: {line} ({looked_for})"),
            (Some(detail), None) | (None, Some(detail)) => format!("{what}: {detail}"),
            (None, None) => what,
        };
        Some(self.invocation.without_paths(&cause))
    }

    fn failure(&self, cause: String) -> Failure {
        Failure { log: self.transcript.log(&self.invocation.command_line()), ..Failure::new(cause) }
    }

    fn emit(&mut self, readings: Vec<(u64, Reading)>) {
        let mut runs = RunTable::default();
        for (seed, reading) in readings {
            self.emitted.insert(seed);
            match reading {
                Ok(metrics) => runs.push(seed, metrics),
                Err(cause) => runs.push_failure(seed, self.failure(cause)),
            }
        }
        if !runs.is_empty() {
            (self.request.emit)(runs);
        }
    }

    fn is_cancelled(&self) -> bool {
        self.request.cancel.load(Ordering::Relaxed)
    }
}

fn why_not_started(name: &str, error: &io::Error) -> String {
    match error.kind() {
        // The program itself was found a moment ago.
        io::ErrorKind::NotFound => {
            format!("cannot start `{name}`: its interpreter is missing; check its `#!` line")
        }
        _ => format!("cannot start `{name}`: {error}"),
    }
}

fn lost(error: io::Error) -> String {
    format!("lost track of the process: {error}")
}
