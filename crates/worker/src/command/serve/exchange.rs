//! One request to a served process, and what comes of it.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use sweepgate_core::text::{list, number, shell_quote};
use sweepgate_core::{Failure, FailureKind, Value};
use sweepgate_ingest::output::{Row, RowReader, Syntax};
use sweepgate_spec::Seeds;
use sweepgate_spec::command::{Format, OutputSource};

use super::framing::{Framing, names_a_seed};
use super::request::{ServedRequest, ServedRun};
use super::server::Server;
use crate::command::capture::{Capture, Seen, Watcher};
use crate::command::error::RunError;
use crate::command::process::{Pipe, Process, ProcessState, signal_name};
use crate::command::tally::Tally;
use crate::command::transcript::normalized;

/// How soon a cancellation is noticed. Output and exits are noticed at once.
const TICK: Duration = Duration::from_millis(50);
/// How long output is still read after an exit or a script error.
const LATE_OUTPUT_WAIT: Duration = Duration::from_millis(500);
/// Start-up may take ten times `timeout`, but no more than this beyond it.
const MOST_EXTRA_START_UP: Duration = Duration::from_secs(60);
/// Enough to empty both pipes, and an end to it if the program never stops printing.
const MOST_READS: usize = 40;
const MOST_ROWS: usize = 100_000;
const LONGEST_PREAMBLE: usize = 1 << 20;

pub(super) enum Reply {
    Rows(Vec<Vec<(String, Value)>>),
    Failed(Failure),
    Cancelled,
    /// The process ended between two runs, which is no failure of this one.
    NotAsked,
    /// A row that names no seed came, and may not be the answer.
    Ambiguous,
}

/// Why waiting ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WaitEnd {
    Answered,
    Exited,
    ScriptError,
    TimedOut,
    NeverRead,
    Cancelled,
}

pub(super) struct Exchange<'a, 'w> {
    server: &'a mut Server,
    request: ServedRequest<'a>,
    framing: Framing,
    reader: RowReader<'a>,
    capture: Capture<'a, 'w>,
    rows: Vec<Row>,
    has_skipped_rows: bool,
}

impl<'a, 'w> Exchange<'a, 'w> {
    pub fn new(
        server: &'a mut Server,
        syntax: &'a Syntax,
        framing: Framing,
        request: ServedRequest<'a>,
        watcher: Option<Watcher<'w>>,
    ) -> Self {
        let capture = Capture::new(request.run.secrets, &request.run.command.ok_errors, watcher);
        let (reader, rows) = (syntax.reader(), Vec::new());
        Self { server, request, framing, reader, capture, rows, has_skipped_rows: false }
    }

    /// Unless the run gave a row, the server is left unusable: its state is unknown.
    pub fn run(mut self) -> Result<(Reply, Framing), RunError> {
        let reply = match self.ask() {
            Err(RunError::Game(why)) => self.failed(why),
            reply => reply?,
        };
        match reply {
            Reply::Rows(_) => self.server.has_answered = true,
            _ => self.server.end_input(),
        }
        Ok((reply, self.framing))
    }

    fn ask(&mut self) -> Result<Reply, RunError> {
        if self.capture.watcher.is_some() && !self.request.is_last {
            self.capture.show(Seen::Command(&self.command_line()));
        }
        if self.server.has_answered {
            self.reader.feed(&self.server.preamble, &mut |_| {})?;
            if self.read_pending()? != ProcessState::Running && self.rows.is_empty() {
                return Ok(Reply::NotAsked);
            }
            if !self.rows.is_empty() {
                return Ok(self.failed(format!("a row came before its request; {ONE_ROW}")));
            }
        }
        self.server.send(&self.request.line);
        let mut end = match self.request.is_last {
            true => self.wait_for_exit()?,
            false => self.wait(|rows| !rows.is_empty())?,
        };
        let is_known = |row| names_a_seed(row) || self.framing.recognises(row);
        if end == WaitEnd::Answered && !self.rows.iter().any(is_known) {
            match self.framing.is_untested() {
                true => end = self.ask_again()?,
                false => self.rows.clear(),
            }
            if self.rows.is_empty() && end != WaitEnd::Cancelled {
                return Ok(Reply::Ambiguous);
            }
        }
        self.conclude(end)
    }

    /// Two equal answers to a request that was read twice show that nothing else was printed as a
    /// row, without the cost of another start. Otherwise no rows are left.
    fn ask_again(&mut self) -> Result<WaitEnd, RunError> {
        let first = std::mem::take(&mut self.rows);
        self.server.send(&self.request.line);
        let end = self.wait(|rows| !rows.is_empty())?;
        if end == WaitEnd::Answered && self.rows == first && !self.server.has_unread_input() {
            self.framing.add_answer(&first);
        } else {
            self.rows.clear();
        }
        Ok(end)
    }

    fn wait_for_exit(&mut self) -> Result<WaitEnd, RunError> {
        self.server.end_input();
        self.wait(|rows| rows.len() > MOST_ROWS || rows.iter().any(names_a_seed))
    }

    fn wait(&mut self, has_answer: impl Fn(&[Row]) -> bool) -> Result<WaitEnd, RunError> {
        let (timeout, asked) = (self.request.run.command.timeout, Instant::now());
        let (mut run_began, mut exited, mut erred) = (asked, None, None);
        let is_late = |since: &mut Option<Instant>| {
            since.get_or_insert_with(Instant::now).elapsed() >= LATE_OUTPUT_WAIT
        };
        loop {
            let (state, _) = self.read(TICK)?;
            if has_answer(&self.rows) {
                // An error that was logged before the row may still be in the other pipe.
                self.read_pending()?;
                return Ok(WaitEnd::Answered);
            }
            if state == ProcessState::Finished
                || (state == ProcessState::Exited && is_late(&mut exited))
            {
                return Ok(WaitEnd::Exited);
            }
            if self.capture.errors.script_error().is_some() && is_late(&mut erred) {
                return Ok(WaitEnd::ScriptError);
            }
            if self.request.run.cancel.load(Ordering::Relaxed) {
                return Ok(WaitEnd::Cancelled);
            }
            if !self.server.has_answered && self.server.has_unread_input() {
                run_began = Instant::now();
                if asked.elapsed() >= start_up_limit(timeout) {
                    return Ok(WaitEnd::NeverRead);
                }
            } else if state == ProcessState::Running && run_began.elapsed() >= timeout {
                return Ok(WaitEnd::TimedOut);
            }
        }
    }

    /// Reads what has been printed by now.
    fn read_pending(&mut self) -> Result<ProcessState, RunError> {
        for _ in 0..MOST_READS {
            if let (state, false) = self.read(Duration::ZERO)? {
                return Ok(state);
            }
        }
        Ok(ProcessState::Running)
    }

    /// Also says whether anything came.
    fn read(&mut self, timeout: Duration) -> Result<(ProcessState, bool), RunError> {
        let output = &self.request.run.command.output;
        let source = if output.from == OutputSource::Stderr { Pipe::Stderr } else { Pipe::Stdout };
        let needs_header = output.format == Format::Csv && !self.server.has_answered;
        let (mut fed, mut has_come, mut rows) = (Ok(()), false, Vec::new());
        let mut take = |pipe, bytes: &[u8]| {
            has_come = true;
            self.capture.record(pipe, bytes);
            if pipe == source {
                fed = self.reader.feed(bytes, &mut |row| rows.push(row));
                let preamble = &mut self.server.preamble;
                preamble.extend(bytes.iter().filter(|_| needs_header));
                preamble.drain(..preamble.len().saturating_sub(LONGEST_PREAMBLE));
            }
        };
        let state = self.server.process.advance(timeout, &mut take).map_err(RunError::lost)?;
        fed?;
        self.add_rows(rows);
        Ok((state, has_come))
    }

    fn add_rows(&mut self, mut rows: Vec<Row>) {
        if !self.request.run.command.seeded {
            rows.iter_mut().for_each(|row| row.seed = None);
        }
        self.framing.names_seeds |= rows.iter().any(names_a_seed);
        self.rows.append(&mut rows);
        if self.framing.names_seeds {
            self.has_skipped_rows |= !self.rows.iter().all(names_a_seed);
            self.rows.retain(names_a_seed);
        }
    }

    fn conclude(&mut self, end: WaitEnd) -> Result<Reply, RunError> {
        // A scheduler that ends a job signals its children too, and their deaths are not the game's.
        if end != WaitEnd::Answered && self.request.run.cancel.load(Ordering::Relaxed) {
            return Ok(Reply::Cancelled);
        }
        self.capture.finish();
        let command = self.request.run.command;
        let limit = |time: Duration| format!("the limit of {} s", number(time.as_secs_f64()));
        let cause = match end {
            WaitEnd::Cancelled => return Ok(Reply::Cancelled),
            WaitEnd::Exited => return self.conclude_exit(),
            _ if let Some(error) = self.capture.errors.script_error() => {
                let cause = format!("the game logged an error: {}", self.shown(error));
                return Ok(self.failed(cause));
            }
            WaitEnd::Answered | WaitEnd::ScriptError => return Ok(self.judge_rows()),
            WaitEnd::NeverRead => format!(
                "timed out while starting, at {}: the served process never read its standard input",
                limit(start_up_limit(command.timeout))
            ),
            WaitEnd::TimedOut if !self.rows.is_empty() => format!(
                "timed out at {}: the served process did not end with its input, and its row names \
                 no seed; print the seed in each row",
                limit(command.timeout)
            ),
            WaitEnd::TimedOut => format!(
                "timed out at {}: the served process gave no row ({}); it must end each row with a \
                 line end and flush it",
                limit(command.timeout),
                self.why_no_row()
            ),
        };
        let failure = self.failure(cause);
        Ok(Reply::Failed(Failure { kind: FailureKind::Timeout, ..failure }))
    }

    fn conclude_exit(&mut self) -> Result<Reply, RunError> {
        let status = self.server.process.end().map_err(RunError::lost)?;
        let was_read = !self.server.has_unread_input();
        self.server.end_input();
        let codes = &self.request.run.command.ok_exit_codes;
        let ended_well = status.code().is_some_and(|code| codes.contains(&code));
        if ended_well && self.capture.errors.script_error().is_none() {
            let mut last = Vec::new();
            self.reader.finish(&mut |row| last.push(row));
            self.add_rows(last);
            if !self.rows.is_empty() {
                if !self.has_too_many_rows() {
                    self.framing.add_answer(&self.rows);
                }
                return Ok(self.judge_rows());
            }
        }
        let errors = &self.capture.errors;
        if self.server.has_answered && errors.script_error().is_none() && (ended_well || !was_read)
        {
            return Ok(Reply::NotAsked);
        }
        let what = match (errors.crash(), signal_name(status)) {
            (Some(crash), _) => return Ok(self.failed(self.shown(&crash))),
            (_, Some(signal)) => format!("ended by {signal}"),
            _ if ended_well => {
                format!("the served process ended with no row ({})", self.why_no_row())
            }
            _ => format!("exit code {}", status.code().unwrap_or(-1)),
        };
        let line = (errors.script_error().map(str::to_owned))
            .or_else(|| self.capture.transcript.error_line(!ended_well));
        let cause = line.map_or(what.clone(), |line| format!("{what}: {}", self.shown(&line)));
        Ok(self.failed(cause))
    }

    fn judge_rows(&mut self) -> Reply {
        let &ServedRun { command, setting, seed, secrets, .. } = self.request.run;
        if self.has_too_many_rows() {
            return self.failed(format!("several rows came for one request; {ONE_ROW}"));
        }
        let mut tally = Tally::new(command, setting, Seeds::consecutive(seed, 1));
        self.rows.drain(..).for_each(|row| tally.add(row));
        if !tally.foreign().is_empty() {
            return self.failed(format!(
                "the served process was asked for seed {seed}, and answered for seed {}; {ONE_ROW}",
                list(tally.foreign())
            ));
        }
        match tally.take_rest().pop() {
            Some((_, Ok(mut rows))) => {
                rows.iter_mut().for_each(|metrics| secrets.mask_results(metrics));
                Reply::Rows(rows)
            }
            Some((_, Err(cause))) => self.failed(cause),
            None => self.failed(tally.mismatch()),
        }
    }

    fn has_too_many_rows(&self) -> bool {
        self.rows.len() > 1 && self.request.run.command.output.per_seed.is_none()
    }

    fn why_no_row(&self) -> String {
        match self.has_skipped_rows {
            true => "what it printed names no seed, as its other rows do".to_owned(),
            false => self.request.run.secrets.mask_fragments(&self.reader.why_no_rows()),
        }
    }

    /// A line of the output, as a part of a cause.
    fn shown(&self, line: &str) -> String {
        normalized(&self.server.invocation.without_paths(line, self.request.run.secrets))
    }

    fn failed(&mut self, cause: String) -> Reply {
        Reply::Failed(self.failure(cause))
    }

    fn failure(&mut self, cause: String) -> Failure {
        self.capture.finish();
        let log = self.capture.transcript.log(&self.command_line());
        Failure { log, ..Failure::new(self.request.run.secrets.mask(&cause)) }
    }

    /// Plays this run alone, in a POSIX shell.
    fn command_line(&self) -> String {
        let request = shell_quote(self.request.line.trim_end());
        format!("printf '%s\\n' {request} | ({})", self.server.invocation.command_line())
    }
}

const ONE_ROW: &str = "it must print one row for each line that it reads, with that line's seed";

fn start_up_limit(timeout: Duration) -> Duration {
    timeout + (9 * timeout).min(MOST_EXTRA_START_UP)
}
