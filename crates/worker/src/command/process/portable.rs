//! A process watched with a thread for each pipe, for Windows, which has no `poll`. It builds on
//! Unix too, so that it is tested there.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::child::{CHUNK_BYTES, Pipe, Process, ProcessState};

pub(crate) struct Threaded {
    child: Box<dyn ChildWrapper>,
    /// `None` once both pipes have closed. Bounded, so that a noisy program waits for its reader.
    chunks: Option<Receiver<(Pipe, Vec<u8>)>>,
    status: Option<ExitStatus>,
}

impl Process for Threaded {
    fn spawn_with_input(mut command: Command, input: Stdio) -> io::Result<Self> {
        command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(windows)]
        super::windows::contain(&mut command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        let (sender, chunks) = sync_channel(4);
        let mut process = Self { child: command.spawn()?, chunks: Some(chunks), status: None };
        forward(process.child.stdout().take(), Pipe::Stdout, sender.clone())?;
        forward(process.child.stderr().take(), Pipe::Stderr, sender)?;
        Ok(process)
    }

    fn advance(
        &mut self,
        timeout: Duration,
        take: &mut dyn FnMut(Pipe, &[u8]),
    ) -> io::Result<ProcessState> {
        match self.chunks.as_ref().map(|chunks| chunks.recv_timeout(timeout)) {
            Some(Ok((pipe, bytes))) => take(pipe, &bytes),
            Some(Err(RecvTimeoutError::Timeout)) => {}
            Some(Err(RecvTimeoutError::Disconnected)) => self.chunks = None,
            None => std::thread::sleep(timeout.min(Duration::from_millis(1))),
        }
        // The wrapper would wait for the whole job, and the inner child is the program alone.
        let has_exited = self.child.inner_mut().try_wait()?.is_some();
        Ok(ProcessState::of(has_exited, self.chunks.is_some()))
    }

    fn end(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        // This fails when nothing is left to end.
        if self.child.start_kill().is_ok() && cfg!(windows) {
            // A job dies in its own time, and its files cannot be removed until then.
            self.child.wait()?;
        }
        Ok(*self.status.insert(self.child.inner_mut().wait()?))
    }
}

impl Drop for Threaded {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

fn forward(
    source: Option<impl Read + Send + 'static>,
    pipe: Pipe,
    sender: SyncSender<(Pipe, Vec<u8>)>,
) -> io::Result<()> {
    let Some(mut source) = source else { return Ok(()) };
    let copy = move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            match source.read(&mut buffer) {
                Ok(length @ 1..) if sender.send((pipe, buffer[..length].to_vec())).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    };
    std::thread::Builder::new().spawn(copy).map(drop)
}
