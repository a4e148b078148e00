//! The program and the files that a command line names.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::process::{EXTENSIONS, HOW_TO_EXECUTE, is_executable};

pub(super) fn absolute(path: &Path) -> io::Result<PathBuf> {
    // On Windows a canonical path has a `\\?\` prefix, which many programs cannot work in.
    if cfg!(windows) { std::path::absolute(path) } else { path.canonicalize() }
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

/// The files and folders that arguments name, alone or after `=`. Left out are the value of an
/// option such as `--out` or `-logFile`, and folders that belong to no game, such as the home folder.
pub(super) fn named_by(arguments: &[String], dir: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut option = "";
    let general = [std::env::temp_dir(), std::env::home_dir().unwrap_or_default()];
    let is_general = |path: &Path| general.iter().any(|folder| folder.starts_with(path));
    for argument in arguments {
        let values =
            argument.match_indices('=').map(|(at, _)| (&argument[..at], &argument[at + 1..]));
        for (option, value) in values.chain([(option, argument.as_str())]) {
            let path = dir.join(value.strip_prefix("res://").unwrap_or(value));
            if !is_output_option(option) && !value.is_empty() && path.exists() && !is_general(&path)
            {
                files.push(path);
            }
        }
        option = if argument.starts_with('-') && !argument.contains('=') { argument } else { "" };
    }
    files
}

/// Fails on a path that leaves `dir` by `..`, since it would lead nowhere from a copy of `dir`.
pub(super) fn check_inside(named: &[PathBuf], dir: &Path) -> Result<(), String> {
    let relative = named.iter().filter_map(|path| path.strip_prefix(dir).ok());
    let mut climbing = relative.filter(|path| path.iter().any(|part| part == ".."));
    match climbing.find(|path| absolute(&dir.join(path)).is_ok_and(|real| !real.starts_with(dir))) {
        Some(path) => Err(format!(
            "`{}` lies outside the folder that is copied for each job; set `command.dir` to a \
             folder that holds it",
            path.display()
        )),
        None => Ok(()),
    }
}

/// Whether an option's name says that the program writes the file. `--loadout` does not, nor do
/// `--input-trace` and `--no-log`.
pub fn is_output_option(option: &str) -> bool {
    const OUTPUTS: [&str; 8] =
        ["out", "output", "log", "report", "result", "results", "trace", "dump"];
    let lower = option.to_ascii_lowercase();
    let nouns = ["file", "path", "dir", "folder"];
    let name = nouns.iter().find_map(|noun| lower.strip_suffix(noun)).unwrap_or(&lower);
    let name = name.trim_end_matches(['-', '_']);
    let last_word = name.rsplit(['-', '_', '.', '=']).next().unwrap_or_default();
    let is_denied =
        name.split(['-', '_']).any(|word| ["no", "in", "input", "load"].contains(&word));
    option == "-o" || (OUTPUTS.contains(&last_word) && !is_denied)
}
