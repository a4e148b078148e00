//! The source and data files of the project in the working folder.

use std::path::Path;

use sweepgate_core::text::with_slashes;
use sweepgate_patch::{PatchFile, is_known_format};
use walkdir::{DirEntry, WalkDir};

const MOST_ENTRIES: usize = 100_000;
const LARGEST_FILE: u64 = 512 << 10;
const MOST_BYTES: u64 = 32 << 20;
/// Other people's code, and what builds and sweeps produce.
const SKIPPED_FOLDERS: &str = "node_modules addons vendor third_party site-packages __pycache__ \
    target dist build out obj coverage results Library Temp Packages ProjectSettings";

pub(crate) struct TextFile {
    /// From the working folder, with `/`.
    pub name: String,
    pub text: String,
}

/// Those nearest to the working folder come first.
pub(crate) struct ProjectFiles(pub Vec<TextFile>);

impl ProjectFiles {
    pub fn read() -> Self {
        let is_own = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_foreign = || {
                is_among(&name, SKIPPED_FOLDERS)
                    || ["pyvenv.cfg", "runs.sqlite"].iter().any(|it| entry.path().join(it).exists())
            };
            entry.depth() == 0
                || !(name.starts_with('.') || (entry.file_type().is_dir() && is_foreign()))
        };
        let entries = WalkDir::new(".").sort_by_file_name().into_iter().filter_entry(is_own);
        let mut entries: Vec<_> = entries.take(MOST_ENTRIES).flatten().collect();
        entries.sort_by_key(DirEntry::depth);
        let mut bytes = 0;
        let read = |entry: DirEntry| {
            let name = with_slashes(entry.path().strip_prefix(".").ok()?.to_str()?);
            (entry.file_type().is_file() && is_known_format(&name)).then_some(())?;
            bytes += entry.metadata().ok().map(|it| it.len()).filter(|&it| it <= LARGEST_FILE)?;
            let content = (bytes <= MOST_BYTES).then(|| std::fs::read(entry.path()).ok())??;
            Some(TextFile { name, text: String::from_utf8_lossy(&content).replace('\u{feff}', "") })
        };
        Self(entries.into_iter().filter_map(read).collect())
    }

    pub fn get(&self, name: &str) -> Option<&TextFile> {
        let name = name.trim_start_matches("res://").trim_start_matches("./");
        self.0.iter().find(|file| file.name == name)
    }

    /// The nearest file called `base_name` in the folder of `file` or above it.
    pub fn above(&self, file: &TextFile, base_name: &str) -> Option<&TextFile> {
        let mut folders = Path::new(&file.name).ancestors().skip(1);
        folders.find_map(|folder| self.get(&with_slashes(folder.join(base_name).to_str()?)))
    }
}

impl TextFile {
    pub fn extension(&self) -> &str {
        self.name.rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    /// Empty in the working folder.
    pub fn folder(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn base_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    pub fn has_any(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.text.contains(part))
    }

    /// Read again, since `text` has lost the bytes that are not UTF-8.
    pub fn for_patching(&self) -> Option<PatchFile> {
        PatchFile::new(&self.name, std::fs::read(&self.name).ok()?).ok()
    }
}

/// `simLastSeed`, `SIM_LAST_SEED` and `sim/last-seed` alike, in lower case.
pub(crate) fn words_of(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for c in name.chars() {
        if c.is_alphabetic() {
            if !previous.is_alphabetic() || (c.is_uppercase() && previous.is_lowercase()) {
                words.push(String::new());
            }
            words.last_mut().into_iter().for_each(|word| word.extend(c.to_lowercase()));
        }
        previous = c;
    }
    words
}

/// `list` has spaces between its words.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// Whether a word of `name` is in `list`, as it is or less a plural `s`.
pub(crate) fn has_word(name: &str, list: &str) -> bool {
    let is_listed = |word: &String| {
        is_among(word, list) || word.strip_suffix('s').is_some_and(|one| is_among(one, list))
    };
    words_of(name).iter().any(is_listed)
}

pub(crate) fn fixed_regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the patterns of `init` are valid")
}
