//! Which differences between two texts are only accidents of typing and saving.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Text with its accents composed. macOS stores `é` as a letter and a mark, and others as one.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

/// A label without its letter case, Unicode form, colour codes, kinds of space and final full stop.
/// Signs and digits stay, since `hp+1` is not `hp-1`.
pub(crate) fn fold_label(text: &str) -> String {
    let plain = anstream::adapter::strip_str(text).flat_map(str::chars);
    let folded: String = plain.nfkc().map(to_ascii).flat_map(char::to_lowercase).collect();
    folded.trim_end_matches(['.', ' ']).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Only the letters and digits of a column's name, in lower case.
pub(crate) fn fold_name(name: &str) -> String {
    fold_label(name).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The ASCII form of a full-width character, a typeset minus or a thin space.
pub(crate) fn to_ascii(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '−' | '–' => '-',
        '’' => '\'',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

/// Without the spaces at its ends, visible or not.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'))
}

/// A user's text for a message: in backticks, on one line, and short.
pub fn quote(text: &str) -> String {
    let shown: String =
        text.chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(60).is_some() { "…" } else { "" })
}
