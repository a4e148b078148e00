//! Replacing a file without ever showing half of it.

use std::fs;
use std::path::Path;

use sweepgate_core::interruption::ExitDelay;

use crate::Error;

/// Writes `bytes` beside `path` and renames them into place, creating folders as needed.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let _delay = ExitDelay::start();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let partial = path.with_file_name(format!(".{name}.{}.part", std::process::id()));
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&partial, bytes)?;
        fs::rename(&partial, path)
    };
    write().map_err(|why| {
        // It may never have been made, and the first error is the one that matters.
        let _ = fs::remove_file(&partial);
        Error::cannot_write(path, &why)
    })
}
