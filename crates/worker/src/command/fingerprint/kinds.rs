//! What a file's name says about its part in a game.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

const VERSION_CONTROL: &str = ".git .hg .svn .jj .plastic";
const CACHES: &str = "__pycache__ .godot .import .mono .cache .gradle .mypy_cache .pytest_cache \
    .ruff_cache .hypothesis .tox .turbo .parcel-cache .ipynb_checkpoints";
const DESKTOP_STATE: &str = ".idea .vs .vscode .DS_Store Thumbs.db desktop.ini nohup.out";
/// Beside `ProjectSettings`.
const UNITY_STATE: &str = "Library Temp Logs obj UserSettings";
/// Beside `.cargo-lock`. The executables there do count.
const CARGO_STATE: &str = "deps incremental build .fingerprint";
/// The stems of what sweepgate writes into a results folder.
const RESULTS: &str = "runs manifest report junit summary stats shard shards slurm charts logs \
    tune tuned cliff solve";
const SOURCE_EXTENSIONS: &str = "gd py js mjs cjs jsx ts mts tsx cs lua rb rs go c cc cpp h hpp \
    java kt swift sh bash bat cmd ps1 pl php hx gml tscn tres";
const OUTPUT_WORDS: &str = "log logs out output save saves sav savegame highscore highscores \
    hiscore cache tmp temp bak dump dmp crash";

/// Whether `path` is state that tools keep beside a game, or sweepgate's own output.
pub(super) fn is_tool_state(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_editors = name.ends_with('~')
        || name.starts_with(".#")
        || (name.starts_with('.') && (name.ends_with(".swp") || name.ends_with(".swx")));
    let is_ours = name.starts_with(".lock")
        || name == ".gdignore"
        || (name.starts_with('.') && name.ends_with(".part"));
    is_editors
        || is_ours
        || [VERSION_CONTROL, CACHES, DESKTOP_STATE].iter().any(|names| has(names, &name))
        || (has(UNITY_STATE, &name) && path.with_file_name("ProjectSettings").is_dir())
        || (has(CARGO_STATE, &name) && path.with_file_name(".cargo-lock").exists())
        || is_result(path)
}

/// Whether `path` belongs to version control or to sweepgate, and so is left out of a private copy.
pub(in crate::command) fn is_history_or_results(path: &Path, is_dir: bool) -> bool {
    // A file such as `stats.json` may be the game's own, also in a folder that `--out` names.
    let is_store = |name: &OsStr| name.to_string_lossy().starts_with("runs.sqlite");
    has(VERSION_CONTROL, &path.file_name().unwrap_or_default().to_string_lossy())
        || (is_dir && holds_only_results(path))
        || (!is_dir && path.file_name().is_some_and(is_store))
}

/// `--out` may name a folder that also holds files of the game.
fn is_result(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.split('.').next().unwrap_or_default();
    has(RESULTS, stem) && !is_source(&name) && path.parent().is_some_and(holds_results)
}

/// Installed packages are large and hold machine-specific paths. Their lock files do count.
pub(super) fn holds_packages(dir: &Path) -> bool {
    dir.ends_with("node_modules") || dir.join("pyvenv.cfg").exists()
}

/// sweepgate writes `.gdignore` only into a folder that it has to itself.
pub(super) fn holds_only_results(dir: &Path) -> bool {
    dir.join(".gdignore").exists() && holds_results(dir)
}

pub(super) fn is_source(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| has(SOURCE_EXTENSIONS, extension))
}

pub(super) fn is_document(name: &str) -> bool {
    name.ends_with(".md")
}

/// Hidden files and logs, which a broad glob matches whether or not they are inputs.
pub(super) fn is_incidental(name: &str) -> bool {
    name.ends_with(".log") || name.split('/').any(|part| part.starts_with('.') && part != "..")
}

/// Whether the name is that of a save, a log or a cache.
pub(super) fn sounds_like_output(name: &str) -> bool {
    let lower = name.to_lowercase().replace("high_score", "highscore");
    !is_source(name)
        && lower.split(|c: char| !c.is_alphabetic()).any(|word| has(OUTPUT_WORDS, word))
}

/// Whether the file is a sweep spec, which says how to judge a game and is no part of it.
pub(super) fn is_spec(path: &Path) -> bool {
    let is_yaml = path.extension().is_some_and(|end| end == "yaml" || end == "yml");
    let is_small = || fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() < 1 << 20);
    let Some(Ok(text)) = (is_yaml && is_small()).then(|| fs::read_to_string(path)) else {
        return false;
    };
    let has_key = |key: &str| text.lines().any(|line| line.starts_with(key));
    (has_key("command:") && text.contains("run:"))
        || ((has_key("model:") || has_key("data:")) && (has_key("gates:") || has_key("show:")))
        || (has_key("model:") && has_key("seeds:") && text.contains("count:"))
}

fn holds_results(dir: &Path) -> bool {
    dir.join("runs.sqlite").exists()
        || fs::read_to_string(dir.join("manifest.json"))
            .is_ok_and(|text| text.contains("\"unix_time\"") && text.contains("\"printout\""))
}

fn has(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
