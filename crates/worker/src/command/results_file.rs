//! The file that a program writes its results to.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use sweepgate_core::text::decode;

use super::files;

const STALE: SystemTime = SystemTime::UNIX_EPOCH;
const LARGEST_UTF16: u64 = 64 << 20;

/// An earlier run's file must not pass for this run's. It is the user's, so it is dated, not deleted.
pub(super) fn mark_as_stale(path: &Path) {
    // Where there is no file, there is nothing to mistake.
    let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(STALE));
}

/// Hands over the file a piece at a time, with UTF-16 turned into UTF-8.
pub(super) fn read(
    path: &Path,
    take: &mut dyn FnMut(&[u8]) -> Result<(), String>,
) -> Result<(), String> {
    if files::stamp(path).is_none_or(|(_, written)| written == STALE) {
        return Err("the program did not write the file that `output.from` names".to_owned());
    }
    let unreadable = |error: io::Error| format!("cannot read the results: {}", error.kind());
    let mut file = File::open(path).map_err(unreadable)?;
    for index in 0.. {
        let mut bytes = Vec::new();
        if (&mut file).take(64 << 10).read_to_end(&mut bytes).map_err(unreadable)? == 0 {
            break;
        }
        if index == 0
            && matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, ..] | [0, ..])
        {
            (&mut file).take(LARGEST_UTF16).read_to_end(&mut bytes).map_err(unreadable)?;
            bytes = decode(&bytes)?.into_bytes();
        }
        take(&bytes)?;
    }
    Ok(())
}
