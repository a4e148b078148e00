//! Writes a setting into a copy's files, so that no cache can hide it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use sweepgate_core::KnobValues;
use sweepgate_spec::command::CommandSpec;

use super::root::cannot_write;
use crate::command::files::absolute;

/// What one copy's patched files hold. Each list has an item for each of the command's files.
#[derive(Debug, Default)]
pub(in crate::command) struct PatchedFiles {
    wanted: Vec<Vec<u8>>,
    /// The same without a seed that no build step reads.
    build_inputs: Vec<Vec<u8>>,
    is_prepared: bool,
}

impl PatchedFiles {
    pub fn update(
        &mut self,
        command: &CommandSpec,
        dir: &Path,
        setting: &KnobValues,
        seed: u64,
    ) -> Result<(), String> {
        let wanted = command.patches.render(setting, Some(seed))?;
        if wanted != self.wanted && !command.prepare.is_empty() {
            let inputs = command.patches.render(setting, command.builds_seed().then_some(seed))?;
            self.is_prepared &= inputs == self.build_inputs;
            self.build_inputs = inputs;
        }
        self.wanted = wanted;
        self.restore(command, dir)
    }

    /// Writes each file that differs from what is wanted, as after a game has saved over it.
    pub fn restore(&self, command: &CommandSpec, dir: &Path) -> Result<(), String> {
        for (file, bytes) in command.patches.files().iter().zip(&self.wanted) {
            write_patched(dir, file.name(), bytes)?;
        }
        Ok(())
    }

    pub fn needs_prepare(&self) -> bool {
        !self.is_prepared
    }

    pub fn note_prepared(&mut self) {
        self.is_prepared = true;
    }
}

/// Returns false if the file has these bytes already.
pub(super) fn write_patched(dir: &Path, name: &str, bytes: &[u8]) -> Result<bool, String> {
    let path = dir.join(name);
    if fs::read(&path).is_ok_and(|found| found == bytes) {
        return Ok(false);
    }
    replace(&path, bytes)
        .and_then(|()| remove_bytecode(&path))
        .and_then(|()| remove_godot_imports(&path, dir))
        .map_err(|error| cannot_write(&format!("patch {name}"), &error))?;
    Ok(true)
}

/// Caches and build tools go by a file's time, many in whole seconds. So the new file is dated to a
/// second that is later than both the old file and anything built from it.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    let now = SystemTime::now();
    let latest = old.as_ref().and_then(|old| old.modified().ok()).map_or(now, |old| old.max(now));
    let seconds = latest.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
    // A new file, since the old one may be read-only.
    remove(path)?;
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds + 1))?;
    old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))
}

/// Python can be told to trust its bytecode without a look at the source.
fn remove_bytecode(path: &Path) -> io::Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some(stem) = name.strip_suffix("py").filter(|stem| stem.ends_with('.')) else {
        return Ok(());
    };
    let cache = path.with_file_name("__pycache__");
    if cache.is_symlink() {
        return remove(&cache);
    }
    let cached = fs::read_dir(cache).into_iter().flatten().flatten();
    let mut own = cached.filter(|entry| entry.file_name().to_string_lossy().starts_with(stem));
    own.try_for_each(|entry| remove(&entry.path()))
}

/// A running Godot game loads what the editor imported from a file, and never looks at the file.
/// Without the imports, `--import` makes them anew, and a game that needs them fails to load.
fn remove_godot_imports(path: &Path, dir: &Path) -> io::Result<()> {
    let Ok(settings) = fs::read_to_string(path.with_added_extension("import")) else {
        return Ok(());
    };
    let mut folders = path.ancestors().take_while(|folder| folder.starts_with(dir));
    let Some(project) = folders.find(|folder| folder.join("project.godot").is_file()) else {
        return Ok(());
    };
    let listed = settings.lines().filter(|line| line.starts_with("dest_files="));
    let names = listed.flat_map(|line| line.split('"')).filter_map(|it| it.strip_prefix("res://"));
    // A link may lead out of the copy, and nothing there is ours to remove.
    let imports = names.filter_map(|name| absolute(&project.join(name)).ok());
    imports.filter(|file| file != path && file.starts_with(dir)).try_for_each(|file| remove(&file))
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
