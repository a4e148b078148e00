//! What is asked of a child process on every system.

use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

/// How the name of each temporary folder starts that holds the children's working folders.
pub(crate) const COPIES_PREFIX: &str = "sweepgate-copies-";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pipe {
    Stdout,
    Stderr,
}

/// A running program and whatever it has started. Dropping it ends them all.
pub(crate) trait Process: Sized {
    /// Starts `command` with no input and with both outputs piped.
    fn spawn(command: Command) -> io::Result<Self> {
        Self::spawn_with_input(command, Stdio::null())
    }

    fn spawn_with_input(command: Command, input: Stdio) -> io::Result<Self>;

    /// Waits at most `timeout` for output or the program's exit, and hands over what came.
    fn advance(
        &mut self,
        timeout: Duration,
        take: &mut dyn FnMut(Pipe, &[u8]),
    ) -> io::Result<ProcessState>;

    /// Ends whatever still runs, and returns the program's exit status.
    fn end(&mut self) -> io::Result<ExitStatus>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProcessState {
    Running,
    /// The program has exited, but a pipe is open: there is more to read, or its children hold it.
    Exited,
    Finished,
}

impl ProcessState {
    pub(super) fn of(has_exited: bool, has_open_pipe: bool) -> Self {
        match (has_exited, has_open_pipe) {
            (false, _) => Self::Running,
            (true, true) => Self::Exited,
            (true, false) => Self::Finished,
        }
    }
}

/// What a pipe holds on Linux, so that one read empties it.
pub(super) const CHUNK_BYTES: usize = 64 << 10;
