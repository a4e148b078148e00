//! Ends what a program has started outside its process group, as under `timeout` or `setsid`.
//!
//! A process counts if its parent or its group does, or if it has inherited the program's tag in its
//! environment, which still shows after its parent has gone.
#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

pub(super) const TAG_VARIABLE: &str = "SWEEPGATE_PROCESS";

/// How every tag that this process gives out starts.
pub(super) fn tag_prefix() -> &'static str {
    static PREFIX: LazyLock<String> = LazyLock::new(|| {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        format!("{}.{:x}.", std::process::id(), now.as_nanos())
    });
    &PREFIX
}

/// A tag that no other starts with.
pub(super) fn new_tag() -> String {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    format!("{}{}.", tag_prefix(), NEXT.fetch_add(1, Ordering::Relaxed))
}

/// Kills the groups of `leaders`, the processes whose tag starts with `tag`, and their descendants.
pub(super) fn kill(leaders: impl IntoIterator<Item = i32>, tag: &str) {
    // SAFETY: no pointers.
    let signal = |target, signal| unsafe { libc::kill(target, signal) };
    let entry = format!("{TAG_VARIABLE}={tag}");
    let mut found: BTreeSet<i32> = leaders.into_iter().collect();
    let leaders = found.clone();
    // All are stopped before any is killed, so that none forks or loses its parent meanwhile. They
    // are listed before that, since the system hangs up on a stopped group whose parent is exiting.
    let mut stopped = BTreeSet::new();
    loop {
        add_descendants(&mut found, &processes(&entry));
        if found == stopped {
            break;
        }
        for &id in found.difference(&stopped) {
            signal(id, libc::SIGSTOP);
        }
        stopped.clone_from(&found);
    }
    for target in leaders.iter().map(|leader| -leader).chain(found) {
        signal(target, libc::SIGKILL);
    }
}

fn add_descendants(found: &mut BTreeSet<i32>, listed: &[Listed]) {
    loop {
        let known = found.len();
        for Listed { id, parent, group, is_tagged } in listed {
            if *is_tagged || found.contains(parent) || found.contains(group) {
                found.insert(*id);
            }
        }
        if found.len() == known {
            return;
        }
    }
}

struct Listed {
    id: i32,
    parent: i32,
    group: i32,
    is_tagged: bool,
}

#[cfg(target_os = "linux")]
fn processes(entry: &str) -> Vec<Listed> {
    let read = |folder: std::fs::DirEntry| {
        let id = folder.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(folder.path().join("stat")).ok()?;
        // The name before these fields may hold spaces and brackets.
        let stat = String::from_utf8_lossy(&stat);
        let mut fields = stat.rsplit_once(") ")?.1.split(' ').skip(1).map(str::parse);
        let (parent, group) = (fields.next()?.ok()?, fields.next()?.ok()?);
        let variables = std::fs::read(folder.path().join("environ")).unwrap_or_default();
        let is_tagged = variables.split(|&byte| byte == 0).any(|v| v.starts_with(entry.as_bytes()));
        Some(Listed { id, parent, group, is_tagged })
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(not(target_os = "linux"))]
fn processes(entry: &str) -> Vec<Listed> {
    let with_environment = if cfg!(target_os = "macos") { "-AwwE" } else { "-Awwe" };
    let columns = ["-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "command="];
    let listing =
        std::process::Command::new("/bin/ps").arg(with_environment).args(columns).output();
    let read = |line: &str| {
        let mut numbers = line.split_whitespace().map(|word| word.parse::<i32>().ok());
        let (id, parent, group) = (numbers.next()??, numbers.next()??, numbers.next()??);
        Some(Listed { id, parent, group, is_tagged: line.contains(entry) })
    };
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listing).lines().filter_map(read).collect()
}
