//! One process from start to end: reading it, timing it and saying what became of its seeds.

use std::collections::BTreeSet;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sweepgate_core::text::{list, number};
use sweepgate_core::{Failure, FailureKind, KnobValues, RunTable, TableBuilder};
use sweepgate_ingest::output::RowReader;
use sweepgate_spec::Seeds;
use sweepgate_spec::command::{Format, OutputSource, Piece};

use super::capture::{Capture, Seen, Watcher};
use super::copy::JobFolder;
use super::error::RunError;
use super::invocation::Invocation;
use super::output_lock::OutputLock;
use super::process::{Native, Pipe, Process, ProcessState, signal_name};
use super::program::Program;
use super::results_file::{Appends, NewRows, ResultsFile};
use super::tally::{SeedResult, Tally};
use super::transcript::normalized;

/// How the cause starts when a program ends well and has printed no row.
pub const NO_RESULT: &str = "no result";

/// How soon a cancellation is noticed. Output and exits are noticed at once.
const TICK: Duration = Duration::from_millis(50);
/// How long a batch's row waits for a second row of its seed before it is handed on.
const DUPLICATE_ROW_WAIT: Duration = Duration::from_millis(250);
/// How long output is still read after an exit, for children such as `tee`, or after a script error.
const LATE_OUTPUT_WAIT: Duration = Duration::from_millis(500);
/// How often in a row an unseeded program must extend its file to count as appending to it. Runs of
/// random length that replace the file do so less than once in 7! times.
const UNSEEDED_REPEATS: u32 = 6;

/// What to play, and where its runs and output go.
pub(super) struct AttemptRequest<'a> {
    pub setting: &'a KnobValues,
    pub seeds: Seeds,
    pub slot: usize,
    pub cancel: &'a AtomicBool,
    pub emit: &'a mut dyn FnMut(RunTable),
    pub watcher: Option<Watcher<'a>>,
}

/// The seeds that a process left without a run, and why.
pub(super) struct Unfinished {
    pub seeds: Vec<u64>,
    pub failure: Failure,
    /// The process ended well and gave rows, but they do not fit its seeds.
    pub has_stray_rows: bool,
}

/// Plays one process. Returns `None` if every seed was emitted, or if it was cancelled. An error is
/// the machine's, such as too many open files, and says nothing about the game.
pub(super) fn play(
    program: &Program,
    mut request: AttemptRequest,
) -> Result<Option<Unfinished>, String> {
    let (command, AttemptRequest { setting, seeds, slot, .. }) = (&program.command, &request);
    let (setting, seeds, slot) = (*setting, *seeds, *slot);
    let mut repeats_left = if command.seeded { 1 } else { UNSEEDED_REPEATS };
    loop {
        let launched = program.launch(setting, seeds, slot, request.cancel);
        let Some((invocation, folder)) = launched.map_err(|why| program.secrets.mask(&why))? else {
            return Ok(None);
        };
        let mut attempt = Execution {
            reader: program.syntax.reader(),
            tally: Tally::new(command, setting, seeds),
            capture: Capture::new(&program.secrets, &command.ok_errors, request.watcher.take()),
            new_rows: NewRows::All,
            emitted: BTreeSet::new(),
            invocation: &invocation,
            folder: &folder,
            program,
            request,
        };
        let outcome = attempt.run();
        attempt.capture.finish();
        let exit = match outcome {
            Ok(exit) => exit,
            Err(RunError::Game(why)) => ProcessEnd::Refused(why),
            Err(RunError::System(why)) => return Err(program.secrets.mask(&why)),
        };
        if !attempt.tally.is_complete() || !matches!(exit, ProcessEnd::Well) {
            program.copies.check_space()?;
        }
        if !matches!(exit, ProcessEnd::Well) || attempt.knows_own_rows(repeats_left == 0) {
            return Ok(attempt.conclude(exit));
        }
        request = AttemptRequest { watcher: attempt.capture.watcher, ..attempt.request };
        repeats_left -= 1;
    }
}

struct Execution<'a, 'r: 'a> {
    program: &'a Program,
    invocation: &'a Invocation,
    folder: &'a JobFolder,
    request: AttemptRequest<'r>,
    reader: RowReader<'a>,
    tally: Tally<'a>,
    capture: Capture<'a, 'r>,
    /// The part of the results file that was last read.
    new_rows: NewRows,
    emitted: BTreeSet<u64>,
}

enum ProcessEnd {
    /// A good exit, or the end that `stop_after_result` asks for.
    Well,
    Crashed(ExitStatus),
    /// The engine logged an error in the game's code, and exited well or was ended for it.
    ScriptError,
    TimedOut,
    Cancelled,
    /// It could not be started, or its output could not be read.
    Refused(String),
}

impl<'a, 'r: 'a> Execution<'a, 'r> {
    fn run(&mut self) -> Result<ProcessEnd, RunError> {
        let (program, invocation) = (self.program, self.invocation);
        let command = &program.command;
        if self.capture.watcher.is_some() {
            self.capture.show(Seen::Command(&invocation.command_line()));
        }
        let is_temporary = command.output.file().is_some_and(|path| {
            path.has(&Piece::Out)
                || path.has(&Piece::Tmp)
                || (command.plays_in_copies()
                    && !command.shares_results_file()
                    && !path.has(&Piece::Slot))
        });
        let shared_file = invocation.output_file.as_deref().filter(|_| !is_temporary);
        let lock = shared_file.map(|path| OutputLock::take(path, self.request.cancel)).transpose();
        let _lock =
            match lock.map_err(|why| RunError::system("cannot lock the results file", &why))? {
                Some(None) => return Ok(ProcessEnd::Cancelled),
                lock => lock,
            };
        let appends = program.appends.get().copied();
        let file = (invocation.output_file.as_deref())
            .map(|path| ResultsFile::before_run(path, &program.syntax, appends))
            .transpose()?;
        let executable = program.executable_in(self.folder, self.request.setting)?;
        let mut process = Native::spawn(invocation.command(&executable))
            .map_err(|error| RunError::not_started(&invocation.words[0], &error))?;
        let cut_short = self.follow(&mut process, file.as_ref())?;
        let status = process.end().map_err(RunError::lost)?;
        if matches!(cut_short, Some(ProcessEnd::Well)) {
            self.drain(&mut process)?;
        }
        self.capture.finish();
        file.iter().for_each(|file| self.show_file(file));
        let has_script_error = self.capture.errors.script_error().is_some();
        let exit = match (cut_short, status.code()) {
            (Some(ProcessEnd::Well), _) if !has_script_error => return Ok(ProcessEnd::Well),
            (Some(exit), _) => exit,
            (None, Some(code)) if command.ok_exit_codes.contains(&code) => ProcessEnd::Well,
            (None, _) => ProcessEnd::Crashed(status),
        };
        if has_script_error {
            let says_more = matches!(exit, ProcessEnd::Crashed(_) | ProcessEnd::Cancelled);
            return Ok(if says_more { exit } else { ProcessEnd::ScriptError });
        }
        let is_whole = matches!(exit, ProcessEnd::Well);
        match file.map(|file| self.read_file(&file, is_whole)) {
            // After a crash, the crash is the better cause than a missing file.
            Some(Err(RunError::Game(_))) if !is_whole => {}
            Some(read) => read?,
            None if is_whole => self.reader.finish(&mut |row| self.tally.add(row)),
            None => {}
        }
        let has_result = command.output.stop_after_result && self.tally.is_complete();
        Ok(if has_result { ProcessEnd::Well } else { exit })
    }

    /// Reads until the process is over, or until there is a reason to end it.
    fn follow(
        &mut self,
        process: &mut Native,
        file: Option<&ResultsFile>,
    ) -> Result<Option<ProcessEnd>, RunError> {
        let command = &self.program.command;
        let source = match command.output.from {
            OutputSource::Stdout => Some(Pipe::Stdout),
            OutputSource::Stderr => Some(Pipe::Stderr),
            OutputSource::File(_) => None,
        };
        let started = Instant::now();
        let (mut exited, mut erred, mut checked) = (None, None, started);
        loop {
            let mut fed = Ok(());
            let mut take = |pipe, bytes: &[u8]| {
                self.capture.record(pipe, bytes);
                if source == Some(pipe) {
                    fed = self.reader.feed(bytes, &mut |row| self.tally.add(row));
                }
            };
            let state = process.advance(TICK, &mut take).map_err(RunError::lost)?;
            fed?;
            let now = Instant::now();
            if self.capture.errors.script_error().is_some() {
                // Godot never quits if the error has cut off the script's call to `quit`.
                if now - *erred.get_or_insert(now) >= LATE_OUTPUT_WAIT {
                    return Ok(Some(ProcessEnd::ScriptError));
                }
            } else if now - checked >= DUPLICATE_ROW_WAIT {
                checked = now;
                self.collect_early_rows(file);
            }
            match state {
                _ if command.output.stop_after_result && self.tally.is_complete() => {
                    return Ok(Some(ProcessEnd::Well));
                }
                ProcessState::Finished => return Ok(None),
                ProcessState::Exited if now - *exited.get_or_insert(now) >= LATE_OUTPUT_WAIT => {
                    return Ok(None);
                }
                _ if self.is_cancelled() => return Ok(Some(ProcessEnd::Cancelled)),
                ProcessState::Running if now - started >= command.timeout => {
                    return Ok(Some(ProcessEnd::TimedOut));
                }
                _ => {}
            }
        }
    }

    /// Reads what a program that was ended at its result left in its pipes, which may be an error.
    fn drain(&mut self, process: &mut Native) -> Result<(), RunError> {
        let started = Instant::now();
        let mut take = |pipe, bytes: &[u8]| self.capture.record(pipe, bytes);
        while process.advance(TICK, &mut take).map_err(RunError::lost)? != ProcessState::Finished
            && started.elapsed() < LATE_OUTPUT_WAIT
        {}
        Ok(())
    }

    fn collect_early_rows(&mut self, file: Option<&ResultsFile>) {
        let output = &self.program.command.output;
        match file {
            // An error means that the file is not there yet. JSON shows by itself that it is
            // whole, and is often written without a line end.
            Some(file) if output.stop_after_result => {
                let _ = self.read_file(file, matches!(output.format, Format::Json { .. }));
            }
            Some(_) => {}
            None => {
                let settled = self.tally.take_settled(DUPLICATE_ROW_WAIT);
                self.emit(settled);
            }
        }
    }

    fn read_file(&mut self, file: &ResultsFile, is_whole: bool) -> Result<(), RunError> {
        self.reader = self.program.syntax.reader();
        self.tally = Tally::new(&self.program.command, self.request.setting, self.request.seeds);
        self.new_rows = file.new_rows()?;
        file.read(self.new_rows, &mut self.reader, is_whole, &mut |row| self.tally.add(row))
    }

    /// What is wrong with the file is told when it is read for its rows.
    fn show_file(&mut self, file: &ResultsFile) {
        let Some(watcher) = &mut self.capture.watcher else { return };
        let Ok(new_rows) = file.new_rows() else { return };
        let mut masked = self.program.secrets.stream();
        let _ = file.read_text(new_rows, &mut |bytes| {
            watcher(Seen::File(&masked.push(bytes)));
            Ok(())
        });
        watcher(Seen::File(&masked.finish()));
    }

    /// False if the results file starts with what it held before, and the program may have either
    /// appended to it or written the same rows again. Playing the seeds once more tells which: only
    /// a program that appends makes the file longer again.
    fn knows_own_rows(&self, was_repeated: bool) -> bool {
        let appends = match self.new_rows {
            NewRows::All => return true,
            NewRows::FromByte(_) => Appends::Bytes,
            NewRows::FromRow(_) => Appends::Rows,
        };
        let fits = self.program.command.output.per_seed.is_none() && self.tally.is_complete();
        if fits || was_repeated {
            self.program.appends.get_or_init(|| appends);
        }
        self.program.appends.get().is_some()
    }

    fn conclude(mut self, exit: ProcessEnd) -> Option<Unfinished> {
        let ended_well = matches!(exit, ProcessEnd::Well);
        let finished = match ended_well {
            true => self.tally.take_rest(),
            // Rows and errors come on separate pipes, so any row may be the one that it spoiled.
            false if self.capture.errors.script_error().is_some() => Vec::new(),
            false => self.tally.take_settled(Duration::ZERO),
        };
        self.emit(finished);
        let seeds = self.request.seeds.iter().filter(|seed| !self.emitted.contains(seed));
        let seeds: Vec<u64> = seeds.collect();
        let command = &self.program.command;
        let may_play_more = command.patches.seed_file().is_some() && !command.is_told_count();
        if seeds.is_empty() && !self.tally.foreign().is_empty() && !may_play_more {
            self.program.notice("foreign", || {
                let seeds = self.program.secrets.mask(&list(self.tally.foreign()));
                format!("rows for seeds that were not asked for, such as {seeds}, were left out")
            });
        }
        // A scheduler that ends a job signals its children too, and their deaths are not the game's.
        if seeds.is_empty() || self.is_cancelled() {
            return None;
        }
        let mut failure = self.failure(self.cause(&exit)?);
        if matches!(exit, ProcessEnd::TimedOut) {
            failure.kind = FailureKind::Timeout;
        }
        Some(Unfinished { seeds, failure, has_stray_rows: ended_well && self.tally.has_rows() })
    }

    fn cause(&self, exit: &ProcessEnd) -> Option<String> {
        let mask = |text: &str| self.invocation.without_paths(text, &self.program.secrets);
        let errors = &self.capture.errors;
        let what = match exit {
            ProcessEnd::Cancelled => return None,
            ProcessEnd::Well if self.tally.has_rows() => return Some(mask(&self.tally.mismatch())),
            ProcessEnd::Well => NO_RESULT.to_owned(),
            ProcessEnd::Refused(why) => mask(why),
            ProcessEnd::ScriptError => "the game logged an error".to_owned(),
            ProcessEnd::Crashed(_) if let Some(crash) = errors.crash() => {
                return Some(normalized(&mask(&crash)));
            }
            ProcessEnd::Crashed(status) => match signal_name(*status) {
                Some(signal) => format!("ended by {signal}"),
                None => format!("exit code {}", status.code().unwrap_or(-1)),
            },
            ProcessEnd::TimedOut => {
                let limit = number(self.program.command.timeout.as_secs_f64());
                let advice = match self.tally.is_complete() {
                    true => " with its result printed; try `output.stop_after_result: true`",
                    false => "",
                };
                format!("timed out at the limit of {limit} s{advice}")
            }
        };
        let has_crashed = matches!(exit, ProcessEnd::Crashed(_));
        let error_line = (errors.script_error().map(str::to_owned))
            .or_else(|| self.capture.transcript.error_line(has_crashed))
            .map(|line| normalized(&mask(&line)));
        let looked_for = matches!(exit, ProcessEnd::Well)
            .then(|| mask(&self.program.secrets.mask_fragments(&self.reader.why_no_rows())));
        Some(match (error_line, looked_for) {
            (Some(line), Some(looked_for)) => format!("{what}: {line} ({looked_for})"),
            (Some(detail), None) | (None, Some(detail)) => format!("{what}: {detail}"),
            (None, None) => what,
        })
    }

    fn failure(&self, cause: String) -> Failure {
        let log = self.capture.transcript.log(&self.invocation.command_line());
        Failure { log, ..Failure::new(cause) }
    }

    fn emit(&mut self, readings: Vec<(u64, SeedResult)>) {
        let mut runs = TableBuilder::default();
        for (seed, reading) in readings {
            self.emitted.insert(seed);
            match reading {
                Ok(rows) => {
                    for mut metrics in rows {
                        self.program.secrets.mask_results(&mut metrics);
                        runs.push(seed, metrics);
                    }
                }
                Err(cause) => {
                    runs.push_failure(seed, self.failure(self.program.secrets.mask(&cause)))
                }
            }
        }
        let runs = runs.finish();
        if !runs.is_empty() {
            (self.request.emit)(runs);
        }
    }

    fn is_cancelled(&self) -> bool {
        self.request.cancel.load(Ordering::Relaxed)
    }
}
