//! One served process and its input.

use std::fmt;
use std::io::{self, PipeReader, Write};
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use super::pipe;
use crate::command::copy::JobFolder;
use crate::command::error::RunError;
use crate::command::invocation::Invocation;
use crate::command::process::{Native, Process, ProcessState};

/// How long a process whose input has ended gets to save and exit.
const EXIT_WAIT: Duration = Duration::from_secs(2);

/// Dropping it ends the process at once.
pub(crate) struct Server {
    pub(super) process: Native,
    /// Feeds a thread, since a write blocks if the process does not read. `None` once closed.
    input: Option<Sender<String>>,
    /// The process's own end of its input, which shows whether it has read a request.
    input_end: PipeReader,
    pub(super) has_answered: bool,
    /// For CSV: the output up to the first row, which has the header.
    pub(super) preamble: Vec<u8>,
    /// These come last, so that their files outlive the process.
    pub(super) invocation: Invocation,
    _folder: JobFolder,
}

impl Server {
    pub(in crate::command) fn start(
        invocation: Invocation,
        executable: &Path,
        folder: JobFolder,
    ) -> Result<Self, RunError> {
        let cannot_pipe = |error| RunError::system("cannot make a pipe", &error);
        let (input_end, mut writer) = io::pipe().map_err(cannot_pipe)?;
        let mut command = invocation.command(executable);
        // Python holds back what it prints into a pipe, so a row would never arrive.
        if command.get_envs().all(|(name, _)| name != "PYTHONUNBUFFERED") {
            command.env("PYTHONUNBUFFERED", "1");
        }
        let stdin = input_end.try_clone().map_err(cannot_pipe)?.into();
        let process = Native::spawn_with_input(command, stdin)
            .map_err(|error| RunError::not_started(&invocation.words[0], &error))?;
        let (input, lines) = mpsc::channel::<String>();
        let write = move || lines.iter().try_for_each(|line| writer.write_all(line.as_bytes()));
        (std::thread::Builder::new().spawn(write))
            .map_err(|error| RunError::system("cannot start a thread", &error))?;
        let (input, preamble) = (Some(input), Vec::new());
        Ok(Self {
            process,
            input,
            input_end,
            has_answered: false,
            preamble,
            invocation,
            _folder: folder,
        })
    }

    pub(super) fn send(&self, line: &str) {
        // A process that has died shows that by its exit.
        let _ = self.input.as_ref().map(|input| input.send(line.to_owned()));
    }

    /// It gets no more requests.
    pub(super) fn end_input(&mut self) {
        self.input = None;
    }

    pub(super) fn is_usable(&self) -> bool {
        self.input.is_some()
    }

    /// False where the system cannot tell.
    pub(super) fn has_unread_input(&self) -> bool {
        pipe::has_bytes(&self.input_end)
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").finish_non_exhaustive()
    }
}

/// Ends the servers' input, and then those that do not exit by themselves.
pub(super) fn close(servers: impl IntoIterator<Item = Server>) {
    let mut servers: Vec<Server> = servers.into_iter().collect();
    servers.iter_mut().for_each(Server::end_input);
    let started = Instant::now();
    while !servers.is_empty() && started.elapsed() < EXIT_WAIT {
        servers.retain_mut(|server| {
            let state = server.process.advance(Duration::from_millis(5), &mut |_, _| {});
            state.is_ok_and(|state| state == ProcessState::Running)
        });
    }
}
