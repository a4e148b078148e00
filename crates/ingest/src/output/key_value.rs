//! `RESULT won=true time=12.3s cause="fell in lava"`: a row a line.

use super::row::{LineFormat, RawField};
use crate::list;
use crate::scalar::unwrapped;

pub(super) struct PairLines;

impl LineFormat for PairLines {
    fn line(&mut self, line: &str, found: &mut dyn FnMut(Vec<RawField>)) {
        let (mut fields, mut rest) = (Vec::new(), line);
        while let Some((before, after)) = rest.split_once('=') {
            let is_spaced = before.ends_with([' ', '\t']);
            let before = before.trim_end();
            let name = &before[before.trim_end_matches(is_name_part).len()..];
            rest = after;
            // A rule of `=` signs, a comparison or an echoed option is not a field.
            if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') || rest.starts_with('=') {
                continue;
            }
            // `a= b=1` has an empty value, and `a = 1` does not.
            let next_word = rest.split_whitespace().next().unwrap_or_default();
            if is_spaced || !next_word.contains('=') {
                rest = rest.trim_start();
            }
            if let Some((json, after)) = list::at_start(rest) {
                fields.push(RawField::of_json(name, &json));
                rest = after;
                continue;
            }
            let (text, quoted);
            (text, quoted, rest) = value(rest);
            fields.push(RawField::new(name, text, quoted));
        }
        if !fields.is_empty() {
            found(fields);
        }
    }
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || "_.-/%".contains(c)
}

/// The value at the start of `text`, whether it was quoted, and what follows it.
fn value(text: &str) -> (&str, bool, &str) {
    for quote in ['"', '\''] {
        if let Some((inside, rest)) = text.strip_prefix(quote).and_then(|t| t.split_once(quote)) {
            return (inside, true, rest);
        }
    }
    // `tensor(0.5, device='cuda:0')` is one value.
    if let Some(close) = text.bytes().take(200).position(|byte| byte == b')')
        && unwrapped(&text[..=close]).is_some()
    {
        return (&text[..=close], false, &text[close + 1..]);
    }
    let word = text.split(char::is_whitespace).next().unwrap_or_default();
    // `a=1,b=2` is two fields, but `weapons=a,b` is one.
    let end = word.find('=').and_then(|next| word[..next].rfind(is_separator));
    let (word, rest) = text.split_at(end.or(end_of_unit(text, word)).unwrap_or(word.len()));
    (without_ending(word), false, rest)
}

/// Where a unit ends that stands after a space, as in `900 ms`. `first` is the start of `text`.
fn end_of_unit(text: &str, first: &str) -> Option<usize> {
    let unit = text[first.len()..].strip_prefix(' ')?.split(char::is_whitespace).next()?;
    let (both, rest) = text.split_at(first.len() + 1 + unit.len());
    let is_unit = !unit.is_empty()
        && !unit.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        && RawField::new("", without_ending(both), false).number().is_some();
    (is_unit && !rest.trim_start().starts_with('=')).then_some(both.len())
}

/// Less the separator after it, and the bracket that closes `Result(won=False, score=18)`.
fn without_ending(word: &str) -> &str {
    let word = word.trim_end_matches(is_separator);
    if word.contains(['(', '[', '{']) { word } else { word.trim_end_matches([')', ']', '}']) }
}

fn is_separator(c: char) -> bool {
    matches!(c, ',' | ';' | '|' | '&')
}
