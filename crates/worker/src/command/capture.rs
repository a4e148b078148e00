//! Where a process's output goes besides its reader: the transcript and a watcher, both masked.

use super::engine_errors::EngineErrors;
use super::process::Pipe;
use super::secrets::{MaskedStream, Secrets};
use super::transcript::Transcript;

/// What a visible run shows.
pub enum Seen<'a> {
    /// A line that a POSIX shell would run the same way.
    Command(&'a str),
    Output(Pipe, &'a [u8]),
    /// A piece of the file that the results are read from.
    File(&'a [u8]),
}

pub(super) type Watcher<'w> = &'w mut dyn FnMut(Seen);

pub(super) struct Capture<'a, 'w> {
    pub transcript: Transcript,
    /// Reads the output unmasked, since a variable may hold a word such as `ERROR`.
    pub errors: EngineErrors<'a>,
    pub watcher: Option<Watcher<'w>>,
    pipes: [MaskedStream<'a>; 2],
}

impl<'a, 'w> Capture<'a, 'w> {
    pub fn new(
        secrets: &'a Secrets,
        ok_errors: &'a [String],
        watcher: Option<Watcher<'w>>,
    ) -> Self {
        Self {
            transcript: Transcript::default(),
            errors: EngineErrors::new(ok_errors),
            pipes: [secrets.stream(), secrets.stream()],
            watcher,
        }
    }

    pub fn record(&mut self, pipe: Pipe, bytes: &[u8]) {
        self.errors.record(pipe, bytes);
        let masked = self.pipes[pipe as usize].push(bytes);
        self.pass_on(pipe, &masked);
    }

    pub fn finish(&mut self) {
        self.errors.finish();
        for pipe in [Pipe::Stdout, Pipe::Stderr] {
            let masked = self.pipes[pipe as usize].finish();
            self.pass_on(pipe, &masked);
        }
    }

    pub fn show(&mut self, seen: Seen) {
        if let Some(watcher) = &mut self.watcher {
            watcher(seen);
        }
    }

    fn pass_on(&mut self, pipe: Pipe, masked: &[u8]) {
        self.transcript.record(pipe, masked);
        self.show(Seen::Output(pipe, masked));
    }
}
