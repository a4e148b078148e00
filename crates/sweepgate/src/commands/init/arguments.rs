//! Guesses what the arguments of a command line are for.

use std::path::Path;

use sweepgate_worker::command::is_output_option;

use super::scan::files::words_of;

/// One word of the command line. It reads `{lead}{value}`, as in `--seed=` and `7`.
pub(super) struct Argument {
    pub lead: String,
    pub value: String,
    /// The option that the value belongs to, which may be the word before.
    pub option: Option<String>,
    pub role: ArgumentRole,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum ArgumentRole {
    Fixed,
    Seed,
    LastSeed,
    /// Both, as in `1:10`, with this between them.
    SeedRange(&'static str),
    Count,
    /// A file that the program may write.
    Written,
    /// One that it turned out not to write.
    Unwritten,
    /// The file that the results are in.
    Results,
    Knob(String),
}

const COUNTS: [&str; 10] =
    ["runs", "count", "games", "matches", "episodes", "trials", "sims", "iterations", "seeds", "n"];

const LAST: [&str; 6] = ["last", "end", "ending", "stop", "to", "max"];

/// Options of engines and launchers, which take a value and are not the game's.
const NOT_KNOBS: [&str; 17] = [
    "fixed-fps",
    "path",
    "script",
    "scene",
    "projectpath",
    "executemethod",
    "bin",
    "example",
    "package",
    "project",
    "features",
    "profile",
    "format",
    "jobs",
    "threads",
    "port",
    "cp",
];

/// Options of engines that take no value, though a word may follow them.
const SWITCHES: [&str; 8] =
    ["headless", "no-window", "batchmode", "nographics", "quit", "release", "quiet", "verbose"];

pub(super) fn read(words: &[String]) -> Vec<Argument> {
    // What stands before `--` is for the engine or the launcher.
    let game_starts = words.iter().rposition(|word| word == "--").map_or(1, |at| at + 1);
    let mut arguments: Vec<Argument> = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let before = index.checked_sub(1).filter(|&at| at > 0).map(|at| words[at].as_str());
        let mut argument = split(word, before);
        let role = role(&argument, index >= game_starts);
        let is_taken =
            role != ArgumentRole::Written && arguments.iter().any(|other| other.role == role);
        if index > 0 && !is_taken {
            argument.role = role;
        }
        arguments.push(argument);
    }
    arguments
}

/// How many runs the command line asks for.
pub(super) fn expected_runs(arguments: &[Argument]) -> u64 {
    let value = |role| arguments.iter().find(|a| a.role == role)?.value.parse::<u64>().ok();
    let range = arguments.iter().find_map(|argument| {
        seed_range(&argument.value).filter(|_| matches!(argument.role, ArgumentRole::SeedRange(_)))
    });
    let ends = range
        .map(|(first, _, last)| (first, last))
        .or(value(ArgumentRole::Seed).zip(value(ArgumentRole::LastSeed)));
    let spanned = ends.and_then(|(first, last)| last.checked_sub(first)?.checked_add(1));
    value(ArgumentRole::Count).or(spanned).unwrap_or(1)
}

fn split(word: &str, before: Option<&str>) -> Argument {
    let before = before.filter(|before| {
        is_option(before) && !before.contains('=') && !SWITCHES.contains(&&*bare_name(before))
    });
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    let (lead, value, option) = match word.split_once('=') {
        Some((name, value)) if is_name(name) && !value.contains('=') => {
            (&word[..=name.len()], value, Some(name))
        }
        _ => ("", word, before.filter(|_| !is_option(word) && word != "--")),
    };
    Argument {
        lead: lead.into(),
        value: value.into(),
        option: option.map(Into::into),
        role: ArgumentRole::Fixed,
    }
}

fn role(argument: &Argument, is_for_game: bool) -> ArgumentRole {
    let (Some(option), value) = (argument.option.as_deref(), argument.value.as_str()) else {
        return ArgumentRole::Fixed;
    };
    let name = bare_name(option);
    let is_whole = value.parse::<u64>().is_ok();
    let counted = name.trim_start_matches("num").trim_start_matches("n-").trim_start_matches("n_");
    if is_whole && COUNTS.contains(&counted.trim_start_matches(['-', '_'])) {
        return ArgumentRole::Count;
    }
    if name.contains("seed") {
        let is_last =
            words_of(option).iter().any(|word| LAST.contains(&word.replace("seed", "").as_str()));
        return match seed_range(value) {
            Some((_, between, _)) => ArgumentRole::SeedRange(between),
            None if is_whole && is_last => ArgumentRole::LastSeed,
            None if is_whole => ArgumentRole::Seed,
            None => ArgumentRole::Fixed,
        };
    }
    if is_output_option(option) {
        return ArgumentRole::Written;
    }
    let is_word = value.chars().all(|c| c.is_alphanumeric() || "-_,".contains(c));
    let is_value = value.parse::<f64>().is_ok()
        || (is_word && name.len() > 1 && value != "-" && !Path::new(value).exists());
    let is_named = name.starts_with(char::is_alphabetic) && !NOT_KNOBS.contains(&&*name);
    match is_for_game && is_named && is_value && !value.is_empty() {
        true => ArgumentRole::Knob(option.trim_start_matches('-').replace('-', "_")),
        false => ArgumentRole::Fixed,
    }
}

fn seed_range(value: &str) -> Option<(u64, &'static str, u64)> {
    [":", "..", "-"].into_iter().find_map(|between| {
        let (first, last) = value.split_once(between)?;
        Some((first.parse().ok()?, between, last.parse().ok()?))
    })
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic)
}

fn bare_name(option: &str) -> String {
    option.trim_start_matches('-').to_lowercase()
}
