//! Finds a game's files: under a folder, or by the globs of `command.inputs`.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use regex::Regex;
use sweepgate_core::text::with_slashes;
use sweepgate_spec::command::{CommandSpec, Piece, Template};
use walkdir::WalkDir;

use super::kinds;

const GLOB: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

#[derive(Clone, Debug)]
pub(super) struct FileSearch {
    /// The absolute working folder.
    pub dir: PathBuf,
    /// The globs that do not start with `!`.
    pub globs: Vec<String>,
    /// The spec's own file, canonical.
    pub spec: Option<PathBuf>,
    excluded: Vec<Pattern>,
    /// Matches the paths that `output.from` can name.
    output_path: Option<Regex>,
}

impl FileSearch {
    pub fn new(command: &CommandSpec, dir: &Path) -> Result<Self, String> {
        let (excluded, globs): (Vec<_>, Vec<_>) =
            command.inputs.iter().map(|text| with_slashes(text)).partition(|t| t.starts_with('!'));
        let excluded = (excluded.iter())
            .map(|text| text[1..].trim_start_matches("./").trim_end_matches('/'))
            .map(|text| Pattern::new(text).map_err(|error| not_a_glob(text, error.msg)))
            .collect::<Result<_, _>>()?;
        let output_path = command.output.file().and_then(pattern_of);
        Ok(Self { dir: dir.to_owned(), globs, spec: None, excluded, output_path })
    }

    /// The files that `glob` matches. A folder stands for the files in it.
    pub fn matching(&self, glob: &str) -> Result<BTreeSet<PathBuf>, String> {
        let whole = Path::new(&Pattern::escape(&self.dir.to_string_lossy())).join(glob);
        // The library's own check for leading dots panics on a name that is not UTF-8.
        let options = MatchOptions { require_literal_leading_dot: false, ..GLOB };
        let paths = glob::glob_with(&whole.to_string_lossy(), options)
            .map_err(|error| not_a_glob(glob, error.msg))?;
        let is_skipped = |path: &Path, is_dir: bool| {
            let is_spelt_out = glob.split('/').any(|part| path.ends_with(part));
            let is_hidden = || kinds::is_incidental(&self.name(path));
            !is_spelt_out
                && (kinds::is_tool_state(path)
                    || (is_dir && kinds::holds_only_results(path))
                    || (is_dir && is_hidden() && kinds::holds_packages(path)))
        };
        let mut found = BTreeSet::new();
        for path in paths {
            let path = path.map_err(|error| format!("cannot search `{glob}`: {error}"))?;
            let mut places = path.ancestors().take_while(|place| !self.dir.starts_with(place));
            if !found.contains(&path) && !places.any(|place| is_skipped(place, place.is_dir())) {
                found.extend(self.walk(&path, usize::MAX, is_skipped).filter(|f| f.is_file()));
            }
        }
        Ok(found)
    }

    /// The hidden files and logs that `inputs` matches by a folder or a broad glob.
    pub fn incidental_inputs(&self) -> impl Iterator<Item = PathBuf> {
        let is_broad = |glob: &&String| {
            glob.rsplit_once("*.").is_none_or(|(_, end)| end == "log" || end.contains(['*', '/']))
        };
        let found = self.globs.iter().filter(is_broad).flat_map(|glob| self.matching(glob));
        found.flatten().filter(|file| self.is_incidental(file))
    }

    pub fn is_incidental(&self, file: &Path) -> bool {
        let name = self.name(file);
        kinds::is_incidental(&name) && !self.lists(&name)
    }

    /// The files under `root`, at most `depth` levels down.
    pub fn under(&self, root: &Path, depth: usize) -> impl Iterator<Item = PathBuf> {
        self.walk(root, depth, |path, is_dir| {
            kinds::is_tool_state(path)
                || (is_dir && (kinds::holds_packages(path) || kinds::holds_only_results(path)))
        })
    }

    /// Whether a `!` glob or `output.from` says that the file is no input.
    pub fn excludes(&self, path: &Path) -> bool {
        let mut places = path.strip_prefix(&self.dir).unwrap_or(path).ancestors();
        let is_output = |pattern: &Regex| {
            let name = self.name(path);
            !self.lists(&name)
                && (pattern.is_match(&name)
                    || pattern.is_match(&with_slashes(&path.to_string_lossy())))
        };
        places.any(|place| self.excluded.iter().any(|glob| glob.matches_path_with(place, GLOB)))
            || self.output_path.as_ref().is_some_and(is_output)
    }

    /// Whether the file is a spec, and `inputs` does not give its very name.
    pub fn is_spec(&self, path: &Path) -> bool {
        let is_own = |spec: &PathBuf| {
            spec.file_name() == path.file_name() && path.canonicalize().is_ok_and(|p| p == *spec)
        };
        (self.spec.as_ref().is_some_and(is_own) || kinds::is_spec(path))
            && !self.lists(&self.name(path))
    }

    /// Whether `inputs` gives this very name.
    fn lists(&self, name: &str) -> bool {
        self.globs.iter().any(|glob| glob.trim_start_matches("./") == name)
    }

    /// The path from the working folder, the same on every system.
    pub fn name(&self, path: &Path) -> String {
        name_under(&self.dir, path)
    }

    /// What cannot be read is passed over, since the game cannot read it either.
    fn walk(
        &self,
        root: &Path,
        depth: usize,
        is_skipped: impl Fn(&Path, bool) -> bool,
    ) -> impl Iterator<Item = PathBuf> {
        let real_root = root.canonicalize().unwrap_or_default();
        let entries = WalkDir::new(root).follow_links(true).max_depth(depth).into_iter();
        let kept = entries.filter_entry(move |entry| {
            let path = entry.path();
            let leads_out = || {
                entry.path_is_symlink()
                    && path.canonicalize().is_ok_and(|p| real_root.starts_with(p))
            };
            !self.excludes(path)
                && (entry.depth() == 0
                    || !(is_skipped(path, entry.file_type().is_dir()) || leads_out()))
        });
        kept.flatten().filter(|entry| !entry.file_type().is_dir()).map(|entry| entry.into_path())
    }
}

pub(super) fn name_under(dir: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(dir).unwrap_or(path).components();
    let parts = parts.filter(|part| *part != Component::CurDir);
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn not_a_glob(text: &str, why: &str) -> String {
    format!("`{text}` in `command.inputs` is not a glob: {why}")
}

/// Matches the paths that `template` can come to. `None` if they lie in a temporary folder.
fn pattern_of(template: &Template) -> Option<Regex> {
    let part = |piece: &Piece| match piece {
        Piece::Text(text) => Some(regex::escape(&with_slashes(text))),
        Piece::Out | Piece::Tmp => None,
        Piece::Seed | Piece::LastSeed | Piece::Count | Piece::Slot => Some("[0-9]+".to_owned()),
        Piece::Env(_) => Some(".+".to_owned()),
        _ => Some("[^/]+".to_owned()),
    };
    // A path that is all placeholders would match every file of the game.
    let has_text =
        |piece: &Piece| matches!(piece, Piece::Text(t) if t.contains(char::is_alphanumeric));
    template.pieces().iter().any(has_text).then_some(())?;
    let pattern: String = template.pieces().iter().map(part).collect::<Option<_>>()?;
    Regex::new(&format!("^{}$", pattern.trim_start_matches(r"\./"))).ok()
}
