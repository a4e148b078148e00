//! A process group watched with `poll`: no threads, and on Linux no sleeping either.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use super::child::{CHUNK_BYTES, Pipe, Process, ProcessState};
use super::descendants::{self, TAG_VARIABLE};
use super::watchdog::{Watchdog, WatchedGroup};

pub(crate) struct Polled {
    child: Child,
    pipes: [Option<File>; 2],
    /// Becomes readable when the program exits, where the system offers that.
    pidfd: Option<OwnedFd>,
    has_exited: bool,
    /// The sleep between checks for an exit when there is no descriptor to poll. It doubles.
    backoff: Duration,
    buffer: Vec<u8>,
    tag: String,
    watch: Option<WatchedGroup>,
    status: Option<ExitStatus>,
}

impl Process for Polled {
    fn spawn_with_input(mut command: Command, input: Stdio) -> io::Result<Self> {
        let watchdog = Watchdog::get();
        // None of this needs code between fork and exec, so the standard library uses posix_spawn.
        command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let tag = descendants::new_tag();
        let mut child = spawn_when_free(command.env(TAG_VARIABLE, &tag))?;
        let watch = watchdog.and_then(|watchdog| watchdog.watch(child.id() as i32));
        let pipes =
            [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
        Ok(Self {
            pipes: pipes.map(|pipe| pipe.map(File::from)),
            pidfd: pidfd(child.id()),
            has_exited: false,
            backoff: Duration::from_micros(50),
            buffer: vec![0; 4 << 10],
            status: None,
            tag,
            watch,
            child,
        })
    }

    fn advance(
        &mut self,
        timeout: Duration,
        take: &mut dyn FnMut(Pipe, &[u8]),
    ) -> io::Result<ProcessState> {
        let [stdout, stderr] = self.pipes.each_ref().map(|pipe| pipe.as_ref().map(File::as_raw_fd));
        let pidfd = self.pidfd.as_ref().map(OwnedFd::as_raw_fd);
        let ready = match [stdout, stderr, pidfd] {
            [None, None, None] => {
                std::thread::sleep(self.backoff.min(timeout));
                self.backoff = self.backoff.saturating_mul(2);
                [false; 3]
            }
            descriptors => poll(descriptors, timeout)?,
        };
        for pipe in [Pipe::Stdout, Pipe::Stderr].into_iter().filter(|&pipe| ready[pipe as usize]) {
            self.read(pipe, take)?;
        }
        if ready[2] || (pidfd.is_none() && !self.has_exited && has_exited(self.child.id())) {
            (self.has_exited, self.pidfd) = (true, None);
        }
        Ok(ProcessState::of(self.has_exited, self.pipes.iter().any(Option::is_some)))
    }

    fn end(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        // The leader is not yet reaped, so its id names no other process or group.
        let leader = self.child.id() as i32;
        if self.has_exited && self.pipes.iter().all(Option::is_none) {
            // What has both left the group and closed the pipes is a server, such as a compiler's,
            // which other runs may be using. The watchdog ends it with the sweep.
            // SAFETY: no pointers.
            unsafe { libc::kill(-leader, libc::SIGKILL) };
        } else {
            descendants::kill([leader], &self.tag);
        }
        self.watch = None;
        Ok(*self.status.insert(self.child.wait()?))
    }
}

impl Polled {
    fn read(&mut self, pipe: Pipe, take: &mut dyn FnMut(Pipe, &[u8])) -> io::Result<()> {
        let Some(file) = &mut self.pipes[pipe as usize] else { return Ok(()) };
        match file.read(&mut self.buffer) {
            Ok(0) => self.pipes[pipe as usize] = None,
            Ok(length) => {
                take(pipe, &self.buffer[..length]);
                if length == self.buffer.len() {
                    self.buffer.resize(CHUNK_BYTES, 0);
                }
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

impl Drop for Polled {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

/// A program's name is the whole name of its file.
pub(crate) const EXTENSIONS: &[&str] = &[];

pub(crate) const HOW_TO_EXECUTE: &str = "`chmod +x` it, or put its interpreter before it";

pub(crate) fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Makes a write past `ulimit -f` fail, as on a full disk, where it would end this process.
pub(super) fn survive_file_size_limit() {
    // A handler, since children would inherit an ignored signal.
    extern "C" fn do_nothing(_signal: libc::c_int) {}
    // SAFETY: a handler that does nothing is safe to run at any moment.
    unsafe { libc::signal(libc::SIGXFSZ, do_nothing as *const () as libc::sighandler_t) };
}

pub(super) fn keeping_nohup(install: impl FnOnce()) {
    // SAFETY: zeroes are a valid `sigaction`, and a null one only asks for the present action.
    let is_ignored = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    };
    install();
    if is_ignored {
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    }
}

pub(super) fn most_at_once() -> usize {
    // For the store, its lock and whatever was inherited.
    const RESERVED: libc::rlim_t = 32;
    // While a process starts: up to three ends of its input, and both ends of three pipes.
    const EACH: libc::rlim_t = 9;
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is to a local, which keeps its value if the call fails.
    unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) };
    (limit.rlim_cur.saturating_sub(RESERVED) / EACH).max(1).try_into().unwrap_or(usize::MAX)
}

/// The signal that ended a process, if one did.
pub(crate) fn signal_name(status: ExitStatus) -> Option<String> {
    let name = match status.signal()? {
        libc::SIGSEGV => "SIGSEGV (a segmentation fault)",
        libc::SIGABRT => "SIGABRT (it aborted)",
        libc::SIGKILL => "SIGKILL (often for lack of memory)",
        libc::SIGBUS => "SIGBUS",
        libc::SIGFPE => "SIGFPE",
        libc::SIGILL => "SIGILL",
        libc::SIGINT => "SIGINT",
        libc::SIGTERM => "SIGTERM",
        libc::SIGTRAP => "SIGTRAP",
        other => return Some(format!("signal {other}")),
    };
    Some(name.to_owned())
}

/// A program that was just copied or patched is busy for as long as a child that another thread is
/// starting still shares the descriptor that it was written through.
fn spawn_when_free(command: &mut Command) -> io::Result<Child> {
    for _ in 0..200 {
        match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                std::thread::sleep(Duration::from_millis(5));
            }
            spawned => return spawned,
        }
    }
    command.spawn()
}

/// Which descriptors can be read without blocking.
fn poll(descriptors: [Option<i32>; 3], timeout: Duration) -> io::Result<[bool; 3]> {
    let entry =
        |fd: Option<i32>| libc::pollfd { fd: fd.unwrap_or(-1), events: libc::POLLIN, revents: 0 };
    let mut entries = descriptors.map(entry);
    let milliseconds = timeout.as_millis().min(60_000) as i32;
    // SAFETY: the pointer and the length are those of `entries`.
    if unsafe { libc::poll(entries.as_mut_ptr(), 3, milliseconds) } < 0 {
        let error = io::Error::last_os_error();
        return if error.kind() == io::ErrorKind::Interrupted {
            Ok([false; 3])
        } else {
            Err(error)
        };
    }
    Ok(entries.map(|entry| entry.revents != 0))
}

/// Looks without reaping, which would free the id of the group that is still to be ended.
fn has_exited(pid: u32) -> bool {
    // SAFETY: all zeroes is a valid `siginfo_t`, and `waitid` writes only to it.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
        libc::waitid(libc::P_PID, pid as libc::id_t, &mut info, options) != 0 || info.si_signo != 0
    }
}

#[cfg(target_os = "linux")]
fn pidfd(pid: u32) -> Option<OwnedFd> {
    use std::os::fd::FromRawFd;
    // SAFETY: no pointers; a result that is not negative is a new descriptor that nobody else owns.
    unsafe {
        let fd = libc::syscall(libc::SYS_pidfd_open, pid as libc::pid_t, 0);
        (fd >= 0).then(|| OwnedFd::from_raw_fd(fd as i32))
    }
}

#[cfg(not(target_os = "linux"))]
fn pidfd(_pid: u32) -> Option<OwnedFd> {
    None
}

#[cfg(test)]
impl Polled {
    /// The process as it is watched on macOS, and on Linux before 5.3.
    pub(super) fn without_pidfd(mut self) -> Self {
        self.pidfd = None;
        self
    }
}
