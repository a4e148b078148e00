//! Whether a process has read what was written to its input.
#![allow(unsafe_code)]

use std::io::PipeReader;

#[cfg(unix)]
pub(super) fn has_bytes(pipe: &PipeReader) -> bool {
    use std::os::fd::AsRawFd;
    let mut bytes: libc::c_int = 0;
    // SAFETY: `FIONREAD` writes one `int` through the pointer.
    unsafe { libc::ioctl(pipe.as_raw_fd(), libc::FIONREAD, &mut bytes) == 0 && bytes > 0 }
}

/// The standard library offers no look into a pipe here.
#[cfg(not(unix))]
pub(super) fn has_bytes(_: &PipeReader) -> bool {
    false
}
