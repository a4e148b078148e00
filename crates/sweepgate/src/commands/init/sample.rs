//! Runs the user's command line once, as it was typed, and keeps what it wrote.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use sweepgate_core::{Failure, FailureKind, KnobValues};
use sweepgate_spec::Seeds;
use sweepgate_spec::command::CommandSpec;
use sweepgate_worker::command::{NO_RESULT, Pipe, Program, Seen};

use crate::exit::{Exit, Problem};

/// Results come at the end of a log, so that is the part that is kept.
const MOST_BYTES: usize = 4 << 20;

pub(super) struct Sample {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// For each of the paths asked about, its content if the program wrote it.
    pub files: Vec<Option<Vec<u8>>>,
    /// Why the run would count as failed, as it does when nothing is known of its output.
    pub failure: Failure,
}

impl Sample {
    /// Fails if the program cannot be started or crashes.
    pub fn take(
        words: &[String],
        paths: &[&str],
        timeout: Duration,
        cancel: &AtomicBool,
    ) -> Result<Self, Problem> {
        let mut command = CommandSpec::literal(words, timeout);
        // No line starts with a line end, so nothing is taken for a result yet.
        command.output.prefix = Some("\n".to_owned());
        let program = Program::new(&command).map_err(Problem::bad_input)?;
        let before: Vec<_> = paths.iter().map(|path| written_at(path)).collect();
        let mut pipes = [Vec::new(), Vec::new()];
        let mut keep = |seen: Seen| {
            if let Seen::Output(pipe, bytes) = seen {
                let kept: &mut Vec<u8> = &mut pipes[usize::from(pipe == Pipe::Stderr)];
                if kept.len() > 2 * MOST_BYTES {
                    kept.drain(..MOST_BYTES);
                }
                kept.extend_from_slice(bytes);
            }
        };
        let runs = program.replay(&KnobValues::new(), Seeds::consecutive(0, 1), cancel, &mut keep);
        let failure = runs.failures().get(&0).filter(|_| !cancel.load(Ordering::SeqCst)).cloned();
        let failure = failure.ok_or_else(|| Problem::new(Exit::Interrupted, "interrupted"))?;
        if failure.kind == FailureKind::Failed && !failure.cause.starts_with(NO_RESULT) {
            return Err(no_spec(&format!("the program failed: {}", failure.cause), &failure));
        }
        let read = |(path, before): (&&str, Option<SystemTime>)| {
            let is_small = Path::new(path).metadata().ok()?.len() <= 16 * MOST_BYTES as u64;
            (is_small && written_at(path) != before).then(|| std::fs::read(path).ok())?
        };
        let [stdout, stderr] = pipes;
        Ok(Self { files: paths.iter().zip(before).map(read).collect(), stdout, stderr, failure })
    }

    pub fn never_quit(&self) -> bool {
        self.failure.kind == FailureKind::Timeout
    }

    pub fn no_result(&self) -> Problem {
        const EXAMPLE: &str = r#"{"won": true, "score": 12}"#;
        let why = match self.never_quit() {
            true => format!("the program {}; --timeout gives it longer", self.failure.cause),
            false => {
                format!("the program printed no result; have it print a line such as {EXAMPLE}")
            }
        };
        no_spec(&why, &self.failure)
    }
}

fn written_at(path: &str) -> Option<SystemTime> {
    Path::new(path).metadata().ok().filter(|metadata| metadata.is_file())?.modified().ok()
}

fn no_spec(why: &str, failure: &Failure) -> Problem {
    const LAST_LINES: usize = 20;
    let lines: Vec<&str> = failure.log.lines().collect();
    let end = lines[lines.len().saturating_sub(LAST_LINES)..].join("\n");
    Problem::incomplete(format!("no spec was written, because {why}\n{end}"))
}
