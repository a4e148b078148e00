//! A sentence or a table's entry, with what its colour should convey.

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use sweepgate_analysis::report::{Outcome, StatValue, Verdict};

use crate::format;

const LONGEST_NAME: usize = 200;

/// One line without control characters. Any string converts into it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Text {
    pub(super) words: String,
    /// Follows the words in a table, unless a terminal has no room for it.
    pub(super) aside: String,
    pub(super) tone: Tone,
    /// Draws a bar in a table, filled to this share.
    pub(super) bar: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    #[default]
    Plain,
    /// The name of a cell, a stat or a knob.
    Name,
    Command,
    Strong,
    Quiet,
    Good,
    Bad,
    Unsure,
}

impl Tone {
    pub fn ansi(self) -> Style {
        match self {
            Self::Plain | Self::Name => Style::new(),
            Self::Command => AnsiColor::Cyan.on_default(),
            Self::Strong => Style::new().bold(),
            Self::Quiet => Style::new().dimmed(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Bad => AnsiColor::Red.on_default(),
            Self::Unsure => AnsiColor::Yellow.on_default(),
        }
    }
}

impl Text {
    pub fn new(words: impl AsRef<str>, tone: Tone) -> Self {
        Self { words: format::harmless(words.as_ref()), tone, ..Self::default() }
    }

    pub fn name(name: impl AsRef<str>) -> Self {
        Self::new(format::shortened(name.as_ref(), LONGEST_NAME), Tone::Name)
    }

    pub fn outcome(outcome: Outcome) -> Self {
        let tone = match outcome {
            Outcome::Accepted => Tone::Good,
            Outcome::Ungated => Tone::Plain,
            Outcome::Inconclusive => Tone::Unsure,
            Outcome::Rejected | Outcome::Incomplete => Tone::Bad,
        };
        Self::new(outcome.as_str(), tone)
    }

    pub fn verdict(verdict: Verdict) -> Self {
        let tone = match verdict {
            Verdict::PassWithMargin | Verdict::Pass => Tone::Good,
            Verdict::Inconclusive => Tone::Unsure,
            Verdict::Fail => Tone::Bad,
        };
        Self::new(format::verdict(verdict), tone)
    }

    /// A value with its interval aside.
    pub fn estimate(stat: Option<StatValue>, is_rate: bool) -> Self {
        let Some(stat) = stat.filter(|stat| !stat.value.is_nan()) else {
            return Self::new(format::NONE, Tone::Quiet);
        };
        let interval = stat.ci.map(|ci| format::interval(ci, is_rate)).unwrap_or_default();
        Self::from(format::bounded(&stat, is_rate)).with_aside(&interval)
    }

    pub fn with_aside(self, aside: &str) -> Self {
        Self { aside: format::harmless(aside), ..self }
    }

    pub fn with_bar(self, share: f64) -> Self {
        Self { bar: Some(share), ..self }
    }

    /// Other words in another tone, with the same aside.
    pub fn reworded(self, words: impl FnOnce(&str) -> String, tone: Tone) -> Self {
        Self { words: format::harmless(&words(&self.words)), tone, ..self }
    }

    pub fn tone(&self) -> Tone {
        self.tone
    }

    pub fn words(&self) -> &str {
        &self.words
    }

    /// Without the backticks around names, for a line that is bold anyway.
    pub(super) fn unquoted(&self) -> Self {
        let words: String = format::spans(&self.words).into_iter().map(|span| span.0).collect();
        Self::new(words, self.tone)
    }

    pub(super) fn words_and_aside(&self) -> String {
        if self.aside.is_empty() {
            self.words.clone()
        } else {
            format!("{} {}", self.words, self.aside)
        }
    }
}

impl<S: AsRef<str>> From<S> for Text {
    fn from(words: S) -> Self {
        Self::new(words, Tone::Plain)
    }
}
