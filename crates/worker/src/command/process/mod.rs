//! Child processes. Everything that depends on the operating system is behind [`Process`].

mod child;
#[cfg(unix)]
mod descendants;
#[cfg(any(windows, test))]
mod portable;
#[cfg(all(test, unix))]
mod tests;
#[cfg(unix)]
mod unix;
#[cfg(unix)]
mod watchdog;
#[cfg(windows)]
mod windows;

pub use child::Pipe;
pub(super) use child::{COPIES_PREFIX, Process, ProcessState};
#[cfg(windows)]
pub(super) use portable::Threaded as Native;
#[cfg(unix)]
pub(super) use unix::{EXTENSIONS, HOW_TO_EXECUTE, Polled as Native, is_executable, signal_name};
#[cfg(windows)]
pub(super) use windows::{EXTENSIONS, HOW_TO_EXECUTE, is_executable, signal_name};

/// Makes a write past a limit on file size fail with an error, on systems where it would not.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    unix::survive_file_size_limit();
}

/// Calls `install`, which sets signal handlers, and goes on ignoring SIGHUP if `nohup` asked for that.
pub fn keeping_nohup(install: impl FnOnce()) {
    #[cfg(unix)]
    unix::keeping_nohup(install);
    #[cfg(not(unix))]
    install();
}

/// A temporary folder whose name starts with this is removed if this process is killed.
pub(super) fn watched_folder_prefix() -> String {
    #[cfg(unix)]
    return watchdog::Watchdog::get()
        .map_or(COPIES_PREFIX.to_owned(), |_| watchdog::folder_prefix());
    #[cfg(not(unix))]
    COPIES_PREFIX.to_owned()
}

/// The most processes that can be watched at once within the limit on open files.
pub(super) fn most_at_once() -> usize {
    #[cfg(unix)]
    return unix::most_at_once();
    #[cfg(not(unix))]
    usize::MAX
}
