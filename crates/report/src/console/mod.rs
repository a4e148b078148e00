//! The terminal toolkit: text that fits 100 columns, whatever it is given.
//!
//! Pass plain text and a [`Style`]. Control characters are spelled out, so users' names need no
//! care. The result holds ANSI styles, which the caller strips where they are not wanted.
//!
//! ```text
//! let mut page = Page::new();
//! page.banner("cliff", BAD, "towers").paragraph("Wins collapse between 0.92 and 0.95.");
//! let mut table = Table::new(["knob", "was", "now"]).right_aligned(1..);
//! table.row(["ramp_s".into(), "120".into(), Text::styled("600", GOOD)]);
//! page.heading("Changes").table(&table);
//! page.finish()
//! ```

mod table;
#[cfg(test)]
mod tests;

use anstyle::AnsiColor;
pub use anstyle::Style;
use sweepgate_gates::{Outcome, Verdict};
pub use table::Table;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::format;

pub const WIDTH: usize = 100;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const UNSURE: Style = AnsiColor::Yellow.on_default();
pub const COMMAND: Style = AnsiColor::Cyan.on_default();

const INDENT: &str = "  ";

/// Text in one style. Any string converts into it, unstyled.
#[derive(Clone, Debug, Default)]
pub struct Text {
    text: String,
    style: Style,
}

impl Text {
    pub fn styled(text: impl AsRef<str>, style: Style) -> Self {
        Self { text: format::harmless(text.as_ref()), style }
    }

    pub fn verdict(verdict: Verdict) -> Self {
        Self::styled(format::verdict(verdict), verdict_style(verdict))
    }

    fn width(&self) -> usize {
        self.text.chars().map(columns).sum::<usize>().max(self.text.width())
    }

    /// Each line carries its own style, so that a table can put other text beside it.
    fn lines(&self, width: usize) -> Vec<String> {
        let lines = format::wrap(&self.text, width as f64, |c| columns(c) as f64);
        lines.iter().map(|line| format!("{0}{line}{0:#}", self.style)).collect()
    }
}

impl<S: AsRef<str>> From<S> for Text {
    fn from(text: S) -> Self {
        Self::styled(text, PLAIN)
    }
}

pub fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::PassWithMargin | Verdict::Pass => GOOD,
        Verdict::Inconclusive => UNSURE,
        Verdict::Fail => BAD,
    }
}

pub fn outcome_style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Accepted => GOOD,
        Outcome::Ungated => PLAIN,
        Outcome::Inconclusive => UNSURE,
        Outcome::Rejected | Outcome::Incomplete => BAD,
    }
}

/// A terminal report, written from top to bottom. What follows a heading is indented.
#[derive(Debug, Default)]
pub struct Page {
    text: String,
    indent: &'static str,
}

impl Page {
    pub fn new() -> Self {
        Self::default()
    }

    /// The first line: the answer in a word or two, in capitals, and what it is about.
    pub fn banner(&mut self, answer: &str, style: Style, subject: &str) -> &mut Self {
        self.labelled(Text::styled(format!("{} ", answer.to_uppercase()), style.bold()), subject)
    }

    pub fn heading(&mut self, heading: &str) -> &mut Self {
        self.indent = "";
        self.blank().paragraph(Text::styled(heading, BOLD));
        self.indent = INDENT;
        self
    }

    pub fn paragraph(&mut self, text: impl Into<Text>) -> &mut Self {
        self.hanging("", 0, &text.into())
    }

    /// A dimmed aside, such as how to read a table.
    pub fn note(&mut self, text: &str) -> &mut Self {
        self.paragraph(Text::styled(text, DIM))
    }

    pub fn bullet(&mut self, text: impl Into<Text>) -> &mut Self {
        self.labelled("•", text)
    }

    /// `text` wrapped beside `label`, or under it if the label is long.
    pub fn labelled(&mut self, label: impl Into<Text>, text: impl Into<Text>) -> &mut Self {
        let label = label.into();
        if label.width() > WIDTH / 3 {
            return self.paragraph(label).hanging(INDENT, INDENT.len(), &text.into());
        }
        self.hanging(&format!("{} ", label.lines(WIDTH)[0]), label.width() + 1, &text.into())
    }

    /// A shell command to paste. A long one is continued with backslashes, so it still runs,
    /// but not on Windows, whose shells each continue lines in their own way.
    pub fn command(&mut self, command: &str) -> &mut Self {
        let mut line = format!("{}{INDENT}", self.indent);
        let mut used = line.len();
        let (mut quoted, mut escaped) = (false, false);
        for c in format::harmless(command).chars() {
            if used + columns(c) > WIDTH - 4 && !escaped && !cfg!(windows) {
                // A backslash continues a line only outside quotes, and an indent would split a word.
                let quote = if quoted { "'" } else { "" };
                self.text += &format!("{COMMAND}{line}{quote}\\{COMMAND:#}\n");
                line = quote.to_owned();
                used = line.len();
            }
            quoted ^= c == '\'' && !escaped;
            escaped = c == '\\' && !quoted && !escaped;
            line.push(c);
            used += columns(c);
        }
        self.text += &format!("{COMMAND}{line}{COMMAND:#}\n");
        self
    }

    pub fn table(&mut self, table: &Table) -> &mut Self {
        for line in table.render(WIDTH - self.indent.len()).lines() {
            self.text += format!("{}{line}", self.indent).trim_end();
            self.text.push('\n');
        }
        self
    }

    pub fn blank(&mut self) -> &mut Self {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
        self
    }

    /// The text so far, ending in a newline.
    pub fn finish(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    fn hanging(&mut self, first: &str, hang: usize, text: &Text) -> &mut Self {
        let margin = " ".repeat(hang);
        for (index, line) in text.lines(WIDTH - self.indent.len() - hang).iter().enumerate() {
            let lead = if index == 0 { first } else { &margin };
            self.text += &format!("{}{lead}{line}\n", self.indent);
        }
        self
    }
}

/// A bar of `width` columns, filled to `share`.
pub fn bar(share: f64, width: usize) -> String {
    let filled = (share.clamp(0.0, 1.0) * width as f64).round() as usize;
    "█".repeat(filled) + &"·".repeat(width - filled)
}

fn columns(c: char) -> usize {
    // The emoji selector has no width of its own, but widens the character before it.
    if c == '\u{fe0f}' { 1 } else { c.width().unwrap_or(0) }
}
