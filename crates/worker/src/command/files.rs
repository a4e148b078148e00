//! The files that make up a user's game: finding them, hashing them and noticing a change.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use glob::{MatchOptions, Pattern};
use sweepgate_core::text::with_slashes;
use xxhash_rust::xxh3::Xxh3;

use super::process::{EXTENSIONS, HOW_TO_EXECUTE, is_executable};

/// Hashes each file once, and remembers how it stood then.
#[derive(Debug, Default)]
pub(super) struct Hashes(Mutex<BTreeMap<PathBuf, Hashed>>);

#[derive(Debug)]
struct Hashed {
    stamp: Option<(u64, SystemTime)>,
    hash: u128,
}

impl Hashes {
    pub fn of(&self, path: &Path) -> Result<u128, String> {
        let mut known = self.lock();
        if let Some(hashed) = known.get(path) {
            return Ok(hashed.hash);
        }
        let stamp = stamp(path);
        let hash =
            hash(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        known.insert(path.to_owned(), Hashed { stamp, hash });
        Ok(hash)
    }

    /// A file whose content is no longer what was hashed. One that was only saved again is not.
    pub fn changed(&self) -> Option<PathBuf> {
        self.lock().iter_mut().find_map(|(path, hashed)| {
            let now = stamp(path);
            if now != hashed.stamp && hash(path).ok() != Some(hashed.hash) {
                return Some(path.clone());
            }
            hashed.stamp = now;
            None
        })
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Hashed>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The length and the time of the last write.
pub(super) fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

fn hash(path: &Path) -> io::Result<u128> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Xxh3::new(), vec![0; 64 << 10]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.digest128()),
            length => hasher.update(&buffer[..length]),
        }
    }
}

/// Finds a program as a shell in `dir` would. Links are not followed: a virtual environment's
/// `python` is a link, and behaves differently under its own name.
pub(super) fn find_program(
    name: &str,
    dir: &Path,
    path: Option<&OsStr>,
) -> Result<PathBuf, String> {
    let runnable = |file: PathBuf| {
        let extended = EXTENSIONS.iter().map(|extension| file.with_added_extension(extension));
        extended.chain([file.clone()]).find(|file| is_executable(file))
    };
    let (local, is_path) = (dir.join(name), name.contains(std::path::is_separator));
    let found = match is_path {
        true => runnable(local.clone()),
        false => std::env::split_paths(path.unwrap_or_default())
            .find_map(|folder| runnable(dir.join(folder).join(name))),
    };
    found.ok_or_else(|| match (is_path, local.is_file() || runnable(local).is_some()) {
        (true, true) => format!("`{name}` is not executable; {HOW_TO_EXECUTE}"),
        (true, false) => format!("there is no program `{name}` in {}", dir.display()),
        (false, true) => {
            format!("`{name}` is not on the PATH; for the file here, write `./{name}`")
        }
        (false, false) if name.contains(' ') => {
            format!("there is no program `{name}`; each argument is an item of its own in `run`")
        }
        (false, false) => format!("there is no program `{name}` on the PATH"),
    })
}

/// `command.inputs`.
#[derive(Debug)]
pub(super) struct Inputs {
    pub files: BTreeSet<PathBuf>,
    dir: PathBuf,
    excluded: Vec<Pattern>,
}

const GLOB: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

impl Inputs {
    pub fn find(globs: &[String], dir: &Path) -> Result<Self, String> {
        let globs: Vec<_> = globs.iter().map(|text| with_slashes(text)).collect();
        let invalid =
            |text: &str, why| format!("`{text}` in `command.inputs` is not a glob: {why}");
        let excluded = (globs.iter().filter_map(|text| text.strip_prefix('!')))
            .map(|text| text.trim_start_matches("./").trim_end_matches('/'))
            .map(|text| Pattern::new(text).map_err(|error| invalid(text, error.msg)))
            .collect::<Result<_, _>>()?;
        let mut inputs = Self { files: BTreeSet::new(), dir: dir.to_owned(), excluded };
        for text in globs.iter().filter(|text| !text.starts_with('!')) {
            let whole = Path::new(&Pattern::escape(&dir.to_string_lossy())).join(text);
            // The library's own check for leading dots panics on a name that is not UTF-8.
            let options = MatchOptions { require_literal_leading_dot: false, ..GLOB };
            let paths = glob::glob_with(&whole.to_string_lossy(), options)
                .map_err(|error| invalid(text, error.msg))?;
            let mut found = BTreeSet::new();
            for path in paths {
                let path = path.map_err(|error| format!("cannot search `{text}`: {error}"))?;
                inputs.collect(&path, text, &[], &mut found)?;
            }
            if found.is_empty() {
                let dir = dir.display();
                return Err(format!("`{text}` in `command.inputs` matches no file in {dir}"));
            }
            inputs.files.append(&mut found);
        }
        Ok(inputs)
    }

    /// Whether a glob that starts with `!` names the file, or a folder that it is in.
    pub fn excludes(&self, path: &Path) -> bool {
        let mut places = path.strip_prefix(&self.dir).unwrap_or(path).ancestors();
        places.any(|place| self.excluded.iter().any(|glob| glob.matches_path_with(place, GLOB)))
    }

    /// The path from the working folder, the same on every system.
    pub fn name(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.dir).unwrap_or(path).components();
        let parts = parts.filter(|part| *part != Component::CurDir);
        parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    /// A folder stands for the files in it. `around` has the real paths of those that lead here.
    fn collect(
        &self,
        path: &Path,
        glob: &str,
        around: &[PathBuf],
        found: &mut BTreeSet<PathBuf>,
    ) -> Result<(), String> {
        if self.excludes(path) || self.is_by_product(path, glob) {
            return Ok(());
        }
        if path.is_file() {
            found.insert(path.to_owned());
        } else if path.is_dir() {
            let unreadable = |error| format!("cannot read {}: {error}", path.display());
            let real = path.canonicalize().map_err(unreadable)?;
            // A link to a folder may lead back here.
            if around.iter().any(|outer| outer.starts_with(&real)) {
                return Ok(());
            }
            let around = [around, &[real]].concat();
            for entry in fs::read_dir(path).map_err(unreadable)? {
                self.collect(&entry.map_err(unreadable)?.path(), glob, &around, found)?;
            }
        }
        Ok(())
    }

    /// Hidden files, caches, logs and our own results change when a game is merely played. They
    /// count only where a glob names them outright.
    fn is_by_product(&self, path: &Path, glob: &str) -> bool {
        let mut places = path.ancestors().take_while(|place| !self.dir.starts_with(place));
        places.any(|place| {
            let name = place.file_name().unwrap_or_default().to_string_lossy();
            let is_suspect = name.starts_with('.')
                || name == "__pycache__"
                || (name.ends_with(".log") && !glob.ends_with(".log"))
                || place.join("runs.sqlite").exists();
            is_suspect && !glob.split('/').any(|part| part == name)
        })
    }
}

/// The files that arguments name, alone or after `=`, less those that look like the program's own
/// output: a `.log` file, or the value of an option such as `--out` or `-logFile`.
pub(super) fn named_by(arguments: &[String], dir: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut option = "";
    for argument in arguments {
        let values =
            argument.match_indices('=').map(|(at, _)| (&argument[..at], &argument[at + 1..]));
        for (option, value) in values.chain([(option, argument.as_str())]) {
            let path = dir.join(value.strip_prefix("res://").unwrap_or(value));
            if !is_output_option(option) && !value.ends_with(".log") && path.is_file() {
                files.push(path);
            }
        }
        option = if argument.starts_with('-') && !argument.contains('=') { argument } else { "" };
    }
    files
}

/// Whether an option's name says that the program writes the file. `--loadout` does not, nor do
/// `--input-trace` and `--no-log`.
pub fn is_output_option(option: &str) -> bool {
    const OUTPUTS: [&str; 8] =
        ["out", "output", "log", "report", "result", "results", "trace", "dump"];
    let lower = option.to_ascii_lowercase();
    let name = lower.trim_end_matches("file").trim_end_matches("path").trim_end_matches(['-', '_']);
    let last_word = name.rsplit(['-', '_', '.', '=']).next().unwrap_or_default();
    let is_denied =
        name.split(['-', '_']).any(|word| ["no", "in", "input", "load"].contains(&word));
    option == "-o" || (OUTPUTS.contains(&last_word) && !is_denied)
}
