//! A pattern for results that a program prints as sentences, such as `Win rate: 54% (108/200)`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use sweepgate_spec::command::{Format, Output, PerSeed};

use super::recognise::{GAME_COUNTS, LAST_LINES, OutputGuess, read as read_rows, text_of};
use super::scan::files::{fixed_regex, is_among, words_of};

const MOST_SENTENCES: usize = 12;
const FILLERS: &str = "in of at with for and after is was to over";
/// Words that name a number only together with the next word.
const QUALIFIERS: &str = "avg average mean median total max min win";

/// Reads the sentences with numbers that end the output.
pub(super) fn read(bytes: &[u8], runs: u64) -> Option<OutputGuess> {
    let text = text_of(bytes);
    let has_number = |line: &&str| line.split_whitespace().any(|word| number_in(word).is_some());
    let lines = text.lines().rev().take(LAST_LINES).skip_while(|line| !has_number(line));
    // Blank lines, rules and headings may stand among the sentences.
    let lines = lines.filter(|line| {
        line.contains(char::is_alphanumeric) && !line.trim_end().ends_with([':', '=', '-'])
    });
    let header = lines.clone().find(|line| !has_number(line)).map(columns_of).unwrap_or_default();
    let mut found: Vec<(String, &str)> = Vec::new();
    for line in lines.take_while(has_number) {
        let shape = sentence(line, false, &[], &mut BTreeSet::new());
        match found.iter().position(|(known, _)| *known == shape) {
            None if found.len() < MOST_SENTENCES => found.push((shape, line)),
            // What repeats above a summary is a log of the games that it sums up.
            Some(at) if at > 0 && runs == 1 => {
                found.truncate(at);
                break;
            }
            _ => {}
        }
    }
    let mut names = BTreeSet::new();
    // Lines that differ only in their first word are about one thing each, such as a strategy.
    let rest = |shape: &str| {
        shape.trim_start_matches(r"\|\s+").split_once(r"\s+").map(|(_, rest)| without_names(rest))
    };
    let has_subject =
        |shape: &str| found.iter().filter(|it| rest(&it.0) == rest(shape)).count() > 1;
    let lines = found.iter().rev();
    let sentences: Vec<_> =
        lines.map(|(it, line)| sentence(line, has_subject(it), &header, &mut names)).collect();
    let format = Format::Regex { pattern: sentences.join("|") };
    let mut reading = read_rows(Output { format, ..Output::default() }, &text)?;
    if sentences.len() > 1 || reading.has_several_rows_a_seed(runs) {
        reading.output.per_seed = Some(PerSeed::Last);
    }
    Some(reading)
}

/// A line as a pattern, with a group for each number. No name is used twice. With `has_subject`
/// each name starts with the line's first word. A row of a table takes its names from `header`.
fn sentence(
    line: &str,
    has_subject: bool,
    header: &[String],
    names: &mut BTreeSet<String>,
) -> String {
    let words: Vec<&str> = line.split_whitespace().collect();
    let first = words.iter().position(|word| word.contains(char::is_alphanumeric)).unwrap_or(0);
    let subject = word_as_name(&words, first).filter(|_| has_subject);
    let numbers = words.iter().filter(|word| number_in(word).is_some()).count();
    let is_row = header.len() == numbers + usize::from(subject.is_some()) && header.len() > 1;
    let mut columns =
        header.iter().skip(usize::from(subject.is_some())).filter(|_| is_row).cloned();
    let (mut parts, mut previous) = (Vec::new(), "value".to_owned());
    for (index, word) in words.iter().enumerate() {
        let Some([before, after]) = number_in(word) else {
            // The digits of `p50` belong to a name, and those of `seed=7` or `#7` do not.
            let is_name = word.starts_with(char::is_alphabetic) && !word.contains('=');
            parts.push(if is_name { escape(word) } else { with_any_digits(word) });
            continue;
        };
        let stem = match (columns.next().or_else(|| name_of_number(&words, index)), &subject) {
            (Some(name), Some(subject)) if !name.starts_with(subject) => {
                format!("{subject}_{name}")
            }
            (Some(name), _) => name,
            (None, _) if after.starts_with('/') => format!("{previous}_count"),
            (None, _) => previous.clone(),
        };
        previous.clone_from(&stem);
        let numbered = (2..).map(|n| format!("{stem}_{n}"));
        let name =
            [stem.clone()].into_iter().chain(numbered).find(|name| names.insert(name.clone()));
        let (before, after) = (escape(before), with_any_digits(after));
        parts.push(format!(r"{before}(?<{}>\S+){after}", name.unwrap_or_default()));
    }
    parts.join(r"\s+")
}

/// The names in a table's header, whose columns are set apart by bars or by several spaces.
fn columns_of(line: &str) -> Vec<String> {
    let columns = line.split(['|', '\t']).flat_map(|part| part.split("  "));
    let name = |column: &str| words_of(column).join("_").replace(|c: char| !c.is_ascii(), "");
    columns.map(name).filter(|name| name.starts_with(char::is_alphabetic)).collect()
}

/// The label before the number, or else the word after it.
fn name_of_number(words: &[&str], index: usize) -> Option<String> {
    let name_at = |index: usize| word_as_name(words, index);
    let mut label: Vec<String> = (0..index).rev().map_while(name_at).take(3).collect();
    let is_whole_label = index > 0 && words[index - 1].ends_with(':');
    let games = name_at(index + 1).filter(|word| is_among(word, GAME_COUNTS));
    let is_won = label.first().is_some_and(|word| is_among(word, "won lost wins"));
    if games.is_some() && !is_whole_label && !is_won {
        return games;
    }
    let is_qualified = label.get(1).is_some_and(|word| is_among(word, QUALIFIERS));
    // As in `knight: win rate 54%`.
    let starts_line = label.len() == index && words[0].ends_with(':');
    if !is_whole_label && !starts_line {
        label.truncate(1 + usize::from(is_qualified));
    }
    label.reverse();
    if label.is_empty() { name_at(index + 1) } else { Some(label.join("_")) }
}

fn word_as_name(words: &[&str], index: usize) -> Option<String> {
    let word = words.get(index)?.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let name = word.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    (name.starts_with(char::is_alphabetic) && !is_among(&name, FILLERS)).then_some(name)
}

fn without_names(pattern: &str) -> String {
    static NAME: LazyLock<Regex> = LazyLock::new(|| fixed_regex(r"\(\?<\w+>"));
    NAME.replace_all(pattern, "(").into_owned()
}

/// What stands before and after the number that a word is.
fn number_in(word: &str) -> Option<[&str; 2]> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        fixed_regex(r"^([(\[]?)[-+]?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?(?:%|m?s)?((?:/\d+)?[,.:;)\]!]*)$")
    });
    Some(NUMBER.captures(word)?.extract().1)
}

fn with_any_digits(text: &str) -> String {
    static DIGITS: LazyLock<Regex> = LazyLock::new(|| fixed_regex(r"\d+(?:[.,]\d+)*"));
    DIGITS.split(text).map(escape).collect::<Vec<_>>().join(r"[\d.,]+")
}

fn escape(text: &str) -> String {
    let backslash = |c| r"\.+*?()|[]{}^$".contains(c).then_some('\\');
    text.chars().flat_map(|c| backslash(c).into_iter().chain([c])).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::recognise::read as read_as;
    use super::*;

    fn summary(wins: u32, turns: f64) -> String {
        format!(
            "game #1 took 9 turns\ngame #2 took 7 turns\n\n=== Results ===\nSimulated 200 games \
             (seed={wins})\nWin rate: {}% ({wins}/200)\n  avg turns {turns:.1}, p90 {wins}\n",
            f64::from(wins) / 2.0
        )
    }

    #[test]
    fn a_tables_numbers_are_named_by_row_and_column() {
        for table in [
            "Style    Win%  Avg turns\n-----\naggro    54.2  12\ncareful  61.0  14\n",
            "| Style | Win% | Avg turns |\n|--|--|--|\n| aggro | 54.2 | 12 |\n| careful | 61.0 | 14 |\n",
        ] {
            let guess = read(table.as_bytes(), 1).unwrap();
            let expected = ["aggro_avg_turns", "aggro_win", "careful_avg_turns", "careful_win"];
            assert_eq!(guess.names(), expected.into());
        }
    }

    proptest! {
        #[test]
        fn the_pattern_for_one_summary_reads_any_other(wins in 0..=200_u32, turns in 0..9000_u32) {
            let guess = read(summary(7, 3.5).as_bytes(), 1).unwrap();
            let turns = f64::from(turns) / 10.0;
            let rows = read_as(guess.output, &summary(wins, turns)).unwrap().rows;
            let fields: Vec<_> = rows.iter().flat_map(|row| &row.fields).collect();
            let names: Vec<_> = fields.iter().map(|(name, _)| name.as_str()).collect();
            prop_assert_eq!(names, ["games", "win_rate", "win_rate_count", "avg_turns", "p90"]);
            let wins = f64::from(wins);
            for ((_, value), expected) in fields.iter().zip([200.0, wins / 200.0, wins, turns, wins]) {
                let value = value.as_ref().and_then(|value| value.as_number()).unwrap();
                prop_assert!((value - expected).abs() < 1e-9);
            }
        }

        #[test]
        fn any_line_fits_its_own_pattern(line in r"[ -~é]{0,40}") {
            let pattern = Regex::new(&sentence(&line, true, &[], &mut BTreeSet::new())).unwrap();
            prop_assert!(pattern.is_match(&line));
        }
    }
}
