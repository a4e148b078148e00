//! What a report is made of, in any medium. In every sentence, names stand in backticks.

use serde::Serialize;
use sweepgate_analysis::report::{FlagKind, StatValue, Verdict};

use super::charts::Topic;
use crate::format;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Section {
    pub heading: &'static str,
    /// A section without parts is left out.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "part", content = "of", rename_all = "snake_case")]
pub(super) enum Part {
    /// An aside, such as how to read a table.
    Note(String),
    Bullets(Vec<String>),
    Sheet(Sheet),
    Flag {
        kind: FlagKind,
        sentences: Vec<String>,
    },
    Command(String),
    /// The charts on a topic, if any were drawn.
    Charts(Topic),
}

/// A table.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Sheet {
    pub header: Vec<String>,
    pub rows: Vec<SheetRow>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "row", content = "of", rename_all = "snake_case")]
pub(super) enum SheetRow {
    Fields(Vec<Field>),
    /// A sentence that heads the rows below it.
    Caption(String),
    /// A sentence on the row above it.
    Remark(String),
}

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Field {
    pub text: String,
    /// Follows the text, unless a terminal has no room for it.
    pub aside: String,
    pub tone: Tone,
    /// Draws a bar, filled to this share.
    pub bar: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Tone {
    #[default]
    Plain,
    /// The name of a cell, a stat or a knob.
    Name,
    Quiet,
    Good,
    Bad,
    Unsure,
}

impl Sheet {
    pub fn new<S: AsRef<str>>(header: impl IntoIterator<Item = S>) -> Self {
        let header = header.into_iter().map(|name| format::harmless(name.as_ref())).collect();
        Self { header, rows: Vec::new() }
    }

    pub fn row(&mut self, fields: impl IntoIterator<Item = Field>) {
        let mut fields: Vec<_> = fields.into_iter().collect();
        fields.resize(self.header.len(), Field::default());
        self.rows.push(SheetRow::Fields(fields));
    }

    /// The table without its empty columns, or nothing if it has no rows.
    pub fn finish(mut self) -> Option<Part> {
        for column in (1..self.header.len()).rev() {
            if self.column(column).all(|field| field.text.is_empty()) {
                self.header.remove(column);
                for row in &mut self.rows {
                    if let SheetRow::Fields(fields) = row {
                        fields.remove(column);
                    }
                }
            }
        }
        (!self.rows.is_empty()).then_some(Part::Sheet(self))
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = &Field> {
        self.rows.iter().filter_map(move |row| match row {
            SheetRow::Fields(fields) => fields.get(column),
            _ => None,
        })
    }
}

impl Field {
    pub fn new(text: impl AsRef<str>, tone: Tone) -> Self {
        const LONGEST: usize = 200;
        let text = format::shortened(&format::harmless(text.as_ref()), LONGEST);
        Self { text, tone, ..Self::default() }
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::new(text, Tone::Plain)
    }

    pub fn verdict(verdict: Option<Verdict>) -> Self {
        let tone = |verdict| match verdict {
            Verdict::PassWithMargin | Verdict::Pass => Tone::Good,
            Verdict::Inconclusive => Tone::Unsure,
            Verdict::Fail => Tone::Bad,
        };
        verdict
            .map(|verdict| Self::new(format::verdict(verdict), tone(verdict)))
            .unwrap_or_default()
    }

    /// A value with its interval aside.
    pub fn estimate(stat: Option<&StatValue>, is_rate: bool) -> Self {
        let Some(stat) = stat.filter(|stat| !stat.value.is_nan()) else {
            return Self::new(format::NONE, Tone::Quiet);
        };
        let aside = stat.ci.map(|ci| format::interval(ci, is_rate)).unwrap_or_default();
        Self { text: format::bounded(stat, is_rate), aside, ..Self::default() }
    }

    pub fn with_aside(&self) -> String {
        if self.aside.is_empty() {
            self.text.clone()
        } else {
            format!("{} {}", self.text, self.aside)
        }
    }
}
