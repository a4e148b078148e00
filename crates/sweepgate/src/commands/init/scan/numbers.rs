//! Ranks the numbers in a project's files by how likely they are to decide its balance.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use sweepgate_patch::ListedNumber;

use super::files::{ProjectFiles, TextFile, has_word, is_among, words_of};
use super::seed::FilePlace;

const STRONG_WORDS: &str = "hp health hitpoint damage dmg attack atk difficulty";
const BALANCE_WORDS: &str = "speed cost price gold coin rate chance crit armor armour defense \
    defence def spawn heal regen cooldown mult multiplier xp reward drop wave enemy enemie boss \
    player hero power strength energy mana stamina shield dodge accuracy range live potion income \
    growth scaling bonus penalty food fuel ammo loot interval prob probability block";
/// Layout, presentation, bookkeeping and the harness's own settings.
const OTHER_WORDS: &str = "width height color colour size version id uid seed font volume x y z \
    index margin padding fps tile port timeout offset position alpha pixel px layer mask format \
    frame anim animation camera zoom sound audio ui game run trial sim episode epsilon schema";
const DATA_FILE_WORDS: &str = "balance config constant const tuning tunable rule stat data \
    setting param parameter difficulty enemy enemie monster unit weapon item card level economy";
const OTHER_FILE_WORDS: &str = "test spec package lock tsconfig jsconfig pyproject eslint vite \
    webpack ui hud menu theme locale translation save result report output log sweep export doc";
const MOST_FILES: usize = 300;
const MOST_OF_ONE_FILE: usize = 8;
const MOST: usize = 20;

#[derive(Clone)]
pub(crate) struct FileKnob {
    /// No other in the list has it.
    pub name: String,
    pub place: FilePlace,
    pub value: f64,
    pub is_whole: bool,
}

/// The likeliest first. `taken` are names that other knobs have.
pub(crate) fn ranked(files: &ProjectFiles, mut taken: BTreeSet<String>) -> Vec<FileKnob> {
    let is_of_game = |file: &&TextFile| {
        !has_word(&file.name, OTHER_FILE_WORDS)
            && file.extension() != "godot"
            && !file.text.lines().any(|line| line.starts_with("command:"))
    };
    let mut texts: Vec<_> = files.0.iter().filter(is_of_game).collect();
    texts.sort_by_key(|file| Reverse(file_score(file)));
    let parsed = texts.iter().take(MOST_FILES).filter_map(|it| Some((*it, it.for_patching()?)));
    let parsed: Vec<_> = parsed.collect();
    let mut scored = Vec::new();
    for (text, file) in &parsed {
        let numbers = file.numbers().unwrap_or_default().into_iter();
        let numbers = numbers.filter_map(|it| Some((score(&it)? + file_score(text), file, it)));
        let mut numbers: Vec<_> = numbers.filter(|(score, ..)| *score > 0).collect();
        // The twentieth enemy's health says less than the first of another stat.
        let mut seen = BTreeMap::new();
        for (score, _, number) in &mut numbers {
            let earlier = seen.entry(words_of(&number.name).pop()).or_insert(0);
            *score -= *earlier / 2;
            *earlier += 1;
        }
        numbers.sort_by_key(|(score, ..)| Reverse(*score));
        scored.extend(numbers.into_iter().take(MOST_OF_ONE_FILE));
    }
    scored.sort_by_key(|(score, ..)| Reverse(*score));
    let knob = |(_, file, number): (i32, _, ListedNumber)| {
        let place = FilePlace::at(file, &number.at)?;
        let numbered = (2..).map(|count| format!("{}_{count}", number.name));
        let mut names = [qualified(&number.name, place.file.name())].into_iter().chain(numbered);
        let name = names.find(|name| taken.insert(name.clone()))?;
        Some(FileKnob { name, place, value: number.value, is_whole: number.is_whole })
    };
    scored.into_iter().filter_map(knob).take(MOST).collect()
}

pub(crate) fn is_balance_name(name: &str) -> bool {
    (has_word(name, STRONG_WORDS) || has_word(name, BALANCE_WORDS)) && !has_word(name, OTHER_WORDS)
}

/// `damage` in `sword.tres` is `sword_damage`: such a file describes one thing, and a bare name may
/// also be a metric's.
fn qualified(name: &str, file: &str) -> String {
    let stem = words_of(file).into_iter().nth_back(1).filter(|_| !name.contains('_'));
    stem.map_or(name.to_owned(), |stem| format!("{stem}_{name}"))
}

/// `None` for a number that is surely no knob.
fn score(number: &ListedNumber) -> Option<i32> {
    let name = &number.name;
    let last = words_of(name).pop().unwrap_or_default();
    let is_other = has_word(&last, OTHER_WORDS) || has_word(name, "seed color position");
    if number.value == 0.0 || is_other || number.is_local {
        return None;
    }
    let weights = [
        (has_word(name, STRONG_WORDS), 4),
        (has_word(name, BALANCE_WORDS), 2),
        (has_word(name, OTHER_WORDS), -2),
    ];
    Some(1 + weights.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<i32>())
}

fn file_score(file: &TextFile) -> i32 {
    let is_scene = is_among(file.extension(), "tscn unity prefab");
    2 * i32::from(has_word(&file.name, DATA_FILE_WORDS)) - i32::from(is_scene)
}
