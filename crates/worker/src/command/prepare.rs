//! Runs `command.prepare` in a copy.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sweepgate_core::KnobValues;
use sweepgate_core::text::number;
use sweepgate_spec::Seeds;

use super::capture::Capture;
use super::invocation::Invocation;
use super::process::{Native, Pipe, Process, ProcessState, signal_name};
use super::program::Program;
use super::relocation::Relocation;

const TICK: Duration = Duration::from_millis(50);
/// `timeout` is sized for a run, and a build may take far longer.
const LEAST_TIMEOUT: Duration = Duration::from_secs(600);
/// How long output is still read after the exit. A compiler's server may hold the pipes for good.
const LATE_OUTPUT_WAIT: Duration = Duration::from_millis(500);
const LINES_SHOWN: usize = 10;

/// Returns false if it was cancelled. A failure stops the sweep: the game was never played, so
/// there is no run to blame.
pub(super) fn run(
    program: &Program,
    relocation: &Relocation,
    setting: &KnobValues,
    seeds: Seeds,
    slot: usize,
    cancel: &AtomicBool,
) -> Result<bool, String> {
    let command = program.command.preparation();
    let cannot_run = |error: std::io::Error| format!("cannot run `command.prepare`: {error}");
    let invocation = Invocation::new(&command, &relocation.copy, setting, seeds, slot)
        .map_err(cannot_run)?
        .relocated(relocation);
    let executable = relocation.path(&program.find(&command.run[0], setting, &program.dir)?);
    let mut process = Native::spawn(invocation.command(&executable)).map_err(cannot_run)?;
    let mut capture = Capture::new(&program.secrets, &command.ok_errors, None);
    let (started, mut exited, limit) = (Instant::now(), None, command.timeout.max(LEAST_TIMEOUT));
    let has_timed_out = loop {
        let take = &mut |pipe, bytes: &[u8]| capture.record(pipe, bytes);
        match process.advance(TICK, take).map_err(cannot_run)? {
            _ if cancel.load(Ordering::Relaxed) => return Ok(false),
            ProcessState::Finished => break false,
            ProcessState::Exited => {
                if exited.get_or_insert_with(Instant::now).elapsed() >= LATE_OUTPUT_WAIT {
                    break false;
                }
            }
            ProcessState::Running if started.elapsed() >= limit => break true,
            ProcessState::Running => {}
        }
    };
    let status = process.end().map_err(cannot_run)?;
    let how = match signal_name(status) {
        _ if has_timed_out => format!("timed out after {} s", number(limit.as_secs_f64())),
        _ if status.success() => return Ok(true),
        Some(signal) => format!("was ended by {signal}"),
        None => format!("failed with exit code {}", status.code().unwrap_or(-1)),
    };
    capture.finish();
    let patched = setting.iter().filter(|(name, _)| command.patches.has_knob(name));
    let values: Vec<_> = patched.map(|(name, value)| format!("{name}={value}")).collect();
    let at = if values.is_empty() { String::new() } else { format!(" at {}", values.join(", ")) };
    let mut message = format!("`command.prepare` {how}{at}");
    for text in [Pipe::Stdout, Pipe::Stderr].map(|pipe| capture.transcript.text(pipe)) {
        let text = invocation.without_paths(&text, &program.secrets);
        let lines = text.lines().skip(text.lines().count().saturating_sub(LINES_SHOWN));
        message.extend(lines.map(|line| format!("\n  {line}")));
    }
    Err(message)
}
