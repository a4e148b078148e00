//! Numbers, verdicts and users' text as every report words them.

use sweepgate_analysis::report::{Ci, StatValue};
use sweepgate_core::text::{number, percent};
use sweepgate_gates::Verdict;

/// Stands where there is no value.
pub const NONE: &str = "–";

/// `281.5`, or `82.5%` for a rate.
pub fn value(value: f64, is_rate: bool) -> String {
    match value {
        _ if value.is_nan() => NONE.to_owned(),
        f64::INFINITY => "∞".to_owned(),
        f64::NEG_INFINITY => "-∞".to_owned(),
        _ if is_rate => percent(value),
        _ => number(value),
    }
}

/// `[261, 297.5]`, or `[67.2, 92.7]` beside a rate.
pub fn interval([low, high]: Ci, is_rate: bool) -> String {
    format!("[{}, {}]", value(low, is_rate), value(high, is_rate)).replace('%', "")
}

/// A stat's value, marked `≥` or `≤` where it is only a bound.
pub fn bounded(stat: &StatValue, is_rate: bool) -> String {
    let sign = match (stat.at_least, stat.at_most) {
        (true, false) => "≥",
        (false, true) => "≤",
        (true, true) => "~",
        (false, false) => "",
    };
    format!("{sign}{}", value(stat.value, is_rate))
}

/// `282 [261, 297.5]`.
pub fn estimate(stat: &StatValue, is_rate: bool) -> String {
    match stat.ci.filter(|_| !stat.value.is_nan()) {
        Some(ci) => format!("{} {}", bounded(stat, is_rate), interval(ci, is_rate)),
        None => bounded(stat, is_rate),
    }
}

/// A difference with its sign; a rate's is in points, without the word.
pub fn signed(difference: f64, is_rate: bool) -> String {
    let size = value(difference, is_rate);
    format!("{}{}", if difference > 0.0 { "+" } else { "" }, size.trim_end_matches('%'))
}

/// `+181.4 [+150.2, +199]`, or `+12.5 pts [+2, +23]` for a rate.
pub fn difference(difference: f64, [low, high]: Ci, is_rate: bool) -> String {
    if difference.is_nan() {
        return NONE.to_owned();
    }
    let [difference, low, high] = [difference, low, high].map(|end| signed(end, is_rate));
    format!("{difference}{} [{low}, {high}]", if is_rate { " pts" } else { "" })
}

/// `median(survival_s), s`, or the name alone where a unit would add nothing: `tower_damage, x`,
/// `waves_cleared, waves`.
pub fn with_unit(name: &str, unit: &str) -> String {
    let is_said =
        unit.len() > 2 && name.split(|c: char| !c.is_alphanumeric()).any(|word| word == unit);
    if unit.is_empty() || unit == "x" || is_said {
        name.to_owned()
    } else {
        format!("{name}, {unit}")
    }
}

/// The name of some cells, which is empty if they are all of them.
pub(crate) fn pool(name: &str) -> &str {
    if name.is_empty() { "all cells" } else { name }
}

/// A cell or a pool, and one of its groups unless `group` is empty.
pub(crate) fn cell_and_group(cell: &str, group: &str) -> String {
    match (cell, group) {
        (_, "") => pool(cell).to_owned(),
        ("", _) => group.to_owned(),
        _ => format!("{cell}: {group}"),
    }
}

/// A gate's name as it stands before its check, or nothing for a gate without one.
pub(crate) fn gate_prefix(name: Option<&str>) -> String {
    name.map(|name| format!("{name}: ")).unwrap_or_default()
}

/// A verdict in words, after a sign that tells it apart without colour.
pub fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::PassWithMargin => "✓ pass with margin",
        Verdict::Pass => "✓ pass",
        Verdict::Inconclusive => "? inconclusive",
        Verdict::Fail => "✗ fail",
    }
}

/// `text` on one line, with every character that could steer a terminal, reorder the text around
/// it or break XML spelled out as an escape.
pub fn harmless(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_harmful(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

/// The pieces of a sentence, each with whether it stood in backticks.
pub(crate) fn spans(sentence: &str) -> Vec<(String, bool)> {
    let sentence = harmless(sentence);
    if sentence.matches('`').count() % 2 == 1 {
        return vec![(sentence, false)];
    }
    let pieces = sentence.split('`').zip([false, true].into_iter().cycle());
    pieces.filter(|piece| !piece.0.is_empty()).map(|(text, code)| (text.to_owned(), code)).collect()
}

fn is_harmful(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` cut to `most` characters in the middle, since names of cells differ at both ends.
pub fn shortened(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.to_owned();
    }
    let head = most.saturating_sub(1) / 2;
    let tail = most.saturating_sub(1) - head;
    text.chars().take(head).chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// Breaks `text` into lines that `measure` finds no wider than `width`: at a space if it can,
/// otherwise after punctuation, otherwise anywhere. There is always at least one line.
pub(crate) fn wrap(text: &str, width: f64, measure: impl Fn(char) -> f64) -> Vec<String> {
    let mut lines = Vec::new();
    let (mut rest, mut backticks) = (text, 0);
    loop {
        let mut used = 0.0;
        let overflow = rest.char_indices().find(|&(at, c)| {
            used += measure(c);
            at > 0 && used > width
        });
        let Some((end, next)) = overflow else {
            lines.push(rest.to_owned());
            return lines;
        };
        let fitting = &rest[..end];
        let after = |marks: &[char]| fitting.rfind(marks).filter(|&at| at > 0).map(|at| at + 1);
        // A short name in backticks moves to the next line whole.
        let is_in_name = (backticks + fitting.matches('`').count()) % 2 == 1;
        let name = fitting.rfind(" `").filter(|&at| is_in_name && at > end / 2);
        let cut = (name.or((next == ' ').then_some(end)))
            .or_else(|| after(&[' ']).filter(|&at| at > end / 4))
            .or_else(|| after(&[',', '[', '(']))
            .or_else(|| after(&['_', '/', '-', '=']))
            .unwrap_or(end);
        lines.push(rest[..cut].trim_end().to_owned());
        backticks += rest[..cut].matches('`').count();
        rest = rest[cut..].trim_start();
        if rest.is_empty() {
            return lines;
        }
    }
}
