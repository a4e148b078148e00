//! Runs the user's command line once, as it was typed, and keeps what it wrote.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use sweepgate_core::text::with_slashes;
use sweepgate_core::{Failure, FailureKind, KnobValues};
use sweepgate_spec::Seeds;
use sweepgate_spec::command::CommandSpec;
use sweepgate_worker::command::{NO_RESULT, Pipe, Program, Seen};
use walkdir::WalkDir;

use crate::exit::{Exit, Problem};

/// Results come at the end of a log, so that is the part that is kept.
const MOST_BYTES: usize = 4 << 20;

pub(super) struct FirstRun {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// For each of the paths asked about, its content if the program wrote it.
    pub files: Vec<Option<Vec<u8>>>,
    /// The tables that it wrote in the working folder, named by no argument, with their paths.
    pub other_files: Vec<(String, Vec<u8>)>,
    /// Why the run would count as failed, as it does when nothing is known of its output.
    pub failure: Failure,
}

impl FirstRun {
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
        let tables_before = tables_here();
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
        let other = |path: PathBuf| {
            let name = with_slashes(path.strip_prefix(".").ok()?.to_str()?);
            let content = read((&name.as_str(), tables_before.get(&path).copied()))?;
            Some((name, content))
        };
        let other_files = tables_here().into_keys().filter_map(other).collect();
        let [stdout, stderr] = pipes;
        Ok(Self {
            files: paths.iter().zip(before).map(read).collect(),
            other_files,
            stdout,
            stderr,
            failure,
        })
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

/// The files near the working folder that may hold rows, and when each was written.
fn tables_here() -> BTreeMap<PathBuf, SystemTime> {
    const MOST_ENTRIES: usize = 50_000;
    let is_shown = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules" || name == "target")
    };
    let table = |entry: walkdir::DirEntry| {
        let extension = entry.path().extension()?.to_str()?.to_lowercase();
        ["csv", "tsv", "json", "jsonl", "ndjson"].contains(&&*extension).then_some(())?;
        Some((entry.path().to_owned(), entry.metadata().ok()?.modified().ok()?))
    };
    let entries =
        WalkDir::new(".").max_depth(3).sort_by_file_name().into_iter().filter_entry(is_shown);
    entries.take(MOST_ENTRIES).flatten().filter_map(table).collect()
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
