//! Runs a command line once, and keeps what it wrote.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use sweepgate_core::text::with_slashes;
use sweepgate_core::{Failure, FailureKind, KnobValues};
use sweepgate_spec::Seeds;
use sweepgate_spec::command::CommandSpec;
use sweepgate_worker::command::{NO_RESULT, Pipe, Program, Seen};
use walkdir::WalkDir;

use crate::exit::{Exit, Problem};

/// Results come at the end of a log, so that is the part that is kept.
const MOST_BYTES: usize = 4 << 20;

pub(super) struct OutputSample {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// For each of the paths asked about, its content if the program wrote it.
    pub files: Vec<Option<Vec<u8>>>,
    /// The tables that it wrote in the working folder, named by no argument, with their paths.
    pub other_files: Vec<(String, Vec<u8>)>,
    /// One of these files was there before.
    pub has_rewritten_a_file: bool,
    pub took: Duration,
    /// Why the run would count as failed, as it does when nothing is known of its output.
    pub failure: Failure,
}

impl OutputSample {
    /// Fails if the program cannot be started or crashes.
    pub fn take(
        command: &CommandSpec,
        paths: &[String],
        cancel: &AtomicBool,
    ) -> Result<Self, Problem> {
        let mut command = command.clone();
        // No line starts with a line end, so nothing is taken for a result yet.
        command.output.prefix = Some("\n".to_owned());
        let program = Program::new(&command).map_err(Problem::bad_input)?;
        let dir = &command.dir;
        let paths: Vec<_> = paths.iter().map(|path| dir.join(path)).collect();
        let before: Vec<_> = paths.iter().map(|path| written_at(path)).collect();
        let (tables_before, started) = (tables_in(dir), Instant::now());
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
        let took = started.elapsed();
        let failure = runs.failures().get(&0).filter(|_| !cancel.load(Ordering::SeqCst)).cloned();
        let failure = failure.ok_or_else(|| Problem::new(Exit::Interrupted, "interrupted"))?;
        if failure.kind == FailureKind::Failed && !failure.cause.starts_with(NO_RESULT) {
            return Err(no_spec(&format!("the program failed: {}", failure.cause), &failure));
        }
        let mut has_rewritten_a_file = false;
        let mut read = |path: &Path, before: Option<SystemTime>| {
            let is_small = path.metadata().ok()?.len() <= 16 * MOST_BYTES as u64;
            let content =
                (is_small && written_at(path) != before).then(|| std::fs::read(path).ok())??;
            has_rewritten_a_file |= before.is_some();
            Some(content)
        };
        let files = paths.iter().zip(before).map(|(path, before)| read(path, before)).collect();
        let other = |path: PathBuf| {
            let name = with_slashes(path.strip_prefix(dir).ok()?.to_str()?);
            Some((name, read(&path, tables_before.get(&path).copied())?))
        };
        let other_files = tables_in(dir).into_keys().filter_map(other).collect();
        let [stdout, stderr] = pipes;
        Ok(Self { stdout, stderr, files, other_files, has_rewritten_a_file, took, failure })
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

/// The files near the working folder `dir` that may hold rows, and when each was written.
fn tables_in(dir: &Path) -> BTreeMap<PathBuf, SystemTime> {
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
        WalkDir::new(dir).max_depth(6).sort_by_file_name().into_iter().filter_entry(is_shown);
    entries.take(MOST_ENTRIES).flatten().filter_map(table).collect()
}

fn written_at(path: &Path) -> Option<SystemTime> {
    path.metadata().ok().filter(|metadata| metadata.is_file())?.modified().ok()
}

fn no_spec(why: &str, failure: &Failure) -> Problem {
    const LAST_LINES: usize = 20;
    // The log starts by changing to the copy, which is gone by the time that this is read.
    let log =
        failure.log.split_once(" && ").map_or(failure.log.clone(), |(_, rest)| format!("$ {rest}"));
    let lines: Vec<&str> = log.lines().collect();
    let end = lines[lines.len().saturating_sub(LAST_LINES)..].join("\n");
    Problem::incomplete(format!("no spec was written, because {why}\n{end}"))
}
