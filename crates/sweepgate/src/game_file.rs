//! Reads a file of the game's that is to be patched.

use std::io::Read;
use std::path::Path;

use sweepgate_core::text::{did_you_mean, with_slashes};
use sweepgate_patch::MOST_BYTES;

/// The file's path from `dir` once links are followed, and its bytes. It must lie inside `dir`,
/// since only that is copied.
pub(crate) fn read_inside(dir: &Path, name: &str) -> Result<(String, Vec<u8>), String> {
    let shown = if dir.as_os_str().is_empty() { Path::new(".") } else { dir };
    let dir = (shown.canonicalize())
        .map_err(|_| format!("`command.dir`: there is no folder {}", shown.display()))?;
    let path = dir.join(name.strip_prefix("res://").unwrap_or(name).replace('\\', "/"));
    let real = path.canonicalize().map_err(|_| {
        let beside =
            std::fs::read_dir(path.parent().unwrap_or(&dir)).into_iter().flatten().flatten();
        let beside = beside.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let hint = did_you_mean(&path.file_name().unwrap_or_default().to_string_lossy(), beside);
        let from_here = Path::new(name).canonicalize().unwrap_or_default();
        let meant = from_here.strip_prefix(&dir).map(|it| with_slashes(&it.to_string_lossy()));
        let hint = meant.map(|it| format!("from there, it is `{it}`")).ok().or(hint);
        let hint = hint.unwrap_or_else(|| "the path starts at `command.dir`".to_owned());
        format!("there is no file `{name}` in {}; {hint}", shown.display())
    })?;
    let inside = real.strip_prefix(&dir).map_err(|_| {
        format!(
            "`{name}` leads to {}, outside the folder that is copied for each job; set \
             `command.dir` to a folder that holds it",
            real.display()
        )
    })?;
    Ok((
        with_slashes(&inside.to_string_lossy()),
        read(&real).map_err(|why| format!("`{name}`: {why}"))?,
    ))
}

/// Stops just past the size that can be patched.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let read = || {
        if !path.metadata()?.is_file() {
            return Err(std::io::Error::other("it is not a file"));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|why| format!("cannot read it: {why}"))
}
