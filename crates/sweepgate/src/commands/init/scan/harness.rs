//! Which scripts of a project look as if they play the game without a person.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;

use super::files::{ProjectFiles, TextFile, fixed_regex, has_word};
use super::launch::{self, Launch};

const HARNESS_WORDS: &str = "sim simulate simulation simulator balance balancing bot harness \
    autoplay autoplayer autopilot playtest selfplay monte montecarlo headless tournament soak";
const TOOL_WORDS: &str = "tool script bench benchmark run runner batch test";
const LEAST_SCORE: i32 = 4;
const MOST_TRIED: usize = 4;

pub(crate) struct Harness<'a> {
    pub file: &'a TextFile,
    /// Ways to start it, the likeliest first.
    pub launches: Vec<Launch>,
}

/// The likeliest first.
pub(crate) fn candidates(files: &ProjectFiles) -> Vec<Harness<'_>> {
    let scored = files.0.iter().filter_map(|file| Some((score(file)?, file)));
    let mut scored: Vec<_> = scored.filter(|(score, _)| *score >= LEAST_SCORE).collect();
    scored.sort_by_key(|(score, _)| Reverse(*score));
    let harnesses =
        scored.into_iter().map(|(_, file)| Harness { file, launches: launch::of(file, files) });
    harnesses.filter(|harness| !harness.launches.is_empty()).take(MOST_TRIED).collect()
}

/// `None` for a file that cannot be a harness: one that does nothing when started, or reports nothing.
fn score(file: &TextFile) -> Option<i32> {
    static STATEMENT: LazyLock<Regex> =
        LazyLock::new(|| fixed_regex(r"(?m)^((if|for|while|with|try|await|void)\b|\(|[\w.]+\()"));
    static REPORTS: LazyLock<Regex> = LazyLock::new(|| {
        fixed_regex(
            r"\bprint\w*\(|console\.(log|table)|\.write\w*\(|[wd]\w+File\w*\(|\.dump\(|\.store_|to_csv",
        )
    });
    static SIGNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"(?i)seed|random|\brng\b",
            r"(?i)\b(won|wins?|winner|victor\w+|surviv\w+|score)\b|win_?rate",
            r"(?i)json\.(dump|stringify)|csv|rate\b|\bavg|average|\bmean",
            r"(?i)simulat|play\w*\(|(\b|_)(games|runs|trials|matches)\b",
        ]
        .map(fixed_regex)
    });
    let is_main_loop = file.has_any(&["extends SceneTree", "extends MainLoop"]);
    let is_named = has_word(file.base_name(), HARNESS_WORDS);
    let can_start = match file.extension() {
        "gd" => is_main_loop || (has_word(&file.name, HARNESS_WORDS) && file.has_any(&["quit("])),
        "py" | "js" | "mjs" | "cjs" | "ts" | "mts" => STATEMENT.is_match(&file.text),
        _ => false,
    };
    let is_unit_test =
        file.has_any(&["import pytest", "unittest", "describe(", "vitest", "GutTest"]);
    if !can_start || is_unit_test || !REPORTS.is_match(&file.text) {
        return None;
    }
    let needs_a_person =
        file.has_any(&[" input(", "pygame.display", "tkinter", "curses", "document.", ".listen("]);
    let signs = SIGNS.iter().filter(|sign| sign.is_match(&file.text)).count() as i32;
    let has_place = has_word(file.folder(), HARNESS_WORDS) || has_word(&file.name, TOOL_WORDS);
    let weights = [(is_named, 3), (has_place, 1), (is_main_loop, 1), (needs_a_person, -3)];
    Some(signs + weights.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<i32>())
}
