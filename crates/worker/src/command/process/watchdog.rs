//! Ends the children and their descendants when this process dies, even by SIGKILL, and removes the
//! private copies that they ran in.
//!
//! One forked process waits on a pipe that only we hold open. The groups are listed in memory that
//! it shares, so watching a child costs no system call.
#![allow(unsafe_code)]

use std::io::PipeWriter;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering};

use super::child::COPIES_PREFIX;
use super::descendants;

/// More children than any machine runs at once.
const MOST_GROUPS: usize = 4_096;

pub(super) struct Watchdog {
    /// Zero marks a free place.
    groups: &'static [AtomicI32],
    _writer: PipeWriter,
}

/// A group is watched until this is dropped.
pub(super) struct WatchedGroup(&'static AtomicI32);

impl Watchdog {
    /// `None` if the system refuses to start it. Children then still end on Ctrl-C and timeouts.
    pub fn get() -> Option<&'static Self> {
        static WATCHDOG: OnceLock<Option<Watchdog>> = OnceLock::new();
        WATCHDOG.get_or_init(Self::start).as_ref()
    }

    pub fn watch(&self, group: i32) -> Option<WatchedGroup> {
        let claim = |place: &&AtomicI32| {
            place.compare_exchange(0, group, Ordering::SeqCst, Ordering::SeqCst).is_ok()
        };
        self.groups.iter().find(claim).map(WatchedGroup)
    }

    fn start() -> Option<Self> {
        let (reader, writer) = std::io::pipe().ok()?;
        // SAFETY: a new anonymous mapping is zeroed and aligned, and this one is never unmapped.
        let groups = unsafe {
            let memory = libc::mmap(
                std::ptr::null_mut(),
                MOST_GROUPS * size_of::<AtomicI32>(),
                libc::PROT_READ | libc::PROT_WRITE,
                libc::MAP_SHARED | libc::MAP_ANON,
                -1,
                0,
            );
            (memory != libc::MAP_FAILED)
                .then(|| std::slice::from_raw_parts(memory.cast::<AtomicI32>(), MOST_GROUPS))?
        };
        let (tag, temporary) = (descendants::tag_prefix(), std::env::temp_dir());
        // SAFETY: the child takes no lock that another thread may hold. The C library resets the
        // allocator's at a fork.
        match unsafe { libc::fork() } {
            0 => kill_on_hangup(reader.as_raw_fd(), writer.as_raw_fd(), groups, tag, &temporary),
            -1 => None,
            _ => Some(Self { groups, _writer: writer }),
        }
    }
}

impl Drop for WatchedGroup {
    fn drop(&mut self) {
        self.0.store(0, Ordering::SeqCst);
    }
}

/// How the names of the temporary folders start that this process's watchdog removes.
pub(super) fn folder_prefix() -> String {
    format!("{COPIES_PREFIX}{}", descendants::tag_prefix())
}

fn remove_folders(temporary: &Path) {
    const TRIES: usize = 20;
    let prefix = folder_prefix();
    let entries = std::fs::read_dir(temporary).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix)) {
        // A process that has just been killed may still finish a write.
        for _ in (0..TRIES).take_while(|_| std::fs::remove_dir_all(entry.path()).is_err()) {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    }
}

/// The forked process. It must not return.
fn kill_on_hangup(pipe: i32, writer: i32, groups: &[AtomicI32], tag: &str, temporary: &Path) -> ! {
    // Descriptors are handed out lowest first, and a sweep has a few dozen open.
    const MOST_DESCRIPTORS: i32 = 1_024;
    // SAFETY: plain system calls, whose only pointers are to a static name and a local byte.
    unsafe {
        // Whatever ends the sweep, by its group, its terminal or its name, must spare this process.
        libc::setsid();
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_NAME, c"sweep-watchdog".as_ptr());
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            libc::signal(signal, libc::SIG_IGN);
        }
        // Copies of the sweep's descriptors would keep its folder locked and its output open.
        for descriptor in (0..MOST_DESCRIPTORS).chain([writer]).filter(|&fd| fd != pipe) {
            libc::close(descriptor);
        }
        let mut byte = 0_u8;
        while libc::read(pipe, (&raw mut byte).cast(), 1) < 0
            && std::io::Error::last_os_error().kind() == std::io::ErrorKind::Interrupted
        {}
        let leaders = groups.iter().map(|place| place.load(Ordering::SeqCst));
        descendants::kill(leaders.filter(|&id| id > 0), tag);
        remove_folders(temporary);
        libc::_exit(0)
    }
}
