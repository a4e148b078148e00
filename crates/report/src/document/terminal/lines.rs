//! Measuring, wrapping and styling text for a terminal.

use anstyle::Style;
use tabled::grid::util::string::get_line_width;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::document::text::Text;
use crate::format;

pub(super) const WIDTH: usize = 100;
pub(super) const INDENT: &str = "  ";

/// `text` wrapped after `start`, which may hold styles, with further lines indented as far.
pub(super) fn hanging(start: &str, text: &Text, width: usize) -> Vec<String> {
    let margin = " ".repeat(get_line_width(start));
    let starts = [start].into_iter().chain(std::iter::repeat(&*margin));
    let lines = format::wrap(&text.words, (width - margin.len()) as f64, |c| columns(c) as f64);
    // Each line carries its own style, so that a table can put other text beside it.
    starts
        .zip(lines)
        .map(|(start, line)| start.to_owned() + &styled(&line, text.tone.ansi()))
        .collect()
}

pub(super) fn styled(words: &str, style: Style) -> String {
    format!("{style}{words}{style:#}")
}

pub(super) fn width_of(words: &str) -> usize {
    words.chars().map(columns).sum::<usize>().max(words.width())
}

pub(super) fn columns(c: char) -> usize {
    // The emoji selector has no width of its own, but widens the character before it.
    if c == '\u{fe0f}' { 1 } else { c.width().unwrap_or(0) }
}
