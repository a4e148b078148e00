//! Child processes. Everything that depends on the operating system is behind [`Process`].

#[cfg(unix)]
mod descendants;
#[cfg(any(windows, test))]
mod portable;
#[cfg(all(test, unix))]
mod tests;
#[cfg(unix)]
mod unix;
mod version;
#[cfg(unix)]
mod watchdog;
#[cfg(windows)]
mod windows;

use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

#[cfg(windows)]
pub(super) use portable::Threaded as Native;
#[cfg(unix)]
pub(super) use unix::{EXTENSIONS, HOW_TO_EXECUTE, Polled as Native, is_executable, signal_name};
pub(crate) use version::FileVersion;
#[cfg(windows)]
pub(super) use windows::{EXTENSIONS, HOW_TO_EXECUTE, is_executable, signal_name};

/// Makes a write past a limit on file size fail with an error, on systems where it would not.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    unix::survive_file_size_limit();
}

/// The most processes that can be watched at once within the limit on open files.
pub(super) fn most_at_once() -> usize {
    #[cfg(unix)]
    return unix::most_at_once();
    #[cfg(not(unix))]
    usize::MAX
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pipe {
    Stdout,
    Stderr,
}

/// A running program and whatever it has started. Dropping it ends them all.
pub(super) trait Process: Sized {
    /// Starts `command` with no input and with both outputs piped.
    fn spawn(command: Command) -> io::Result<Self>;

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
pub(super) enum ProcessState {
    Running,
    /// The program has exited, but a pipe is open: there is more to read, or its children hold it.
    Exited,
    Finished,
}

impl ProcessState {
    fn of(has_exited: bool, has_open_pipe: bool) -> Self {
        match (has_exited, has_open_pipe) {
            (false, _) => Self::Running,
            (true, true) => Self::Exited,
            (true, false) => Self::Finished,
        }
    }
}

/// What a pipe holds on Linux, so that one read empties it.
const CHUNK_BYTES: usize = 64 << 10;
