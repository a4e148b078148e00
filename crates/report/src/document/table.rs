//! Rows of text under a header.

use std::ops::RangeBounds;

use serde::Serialize;

use super::text::{Text, Tone};

#[derive(Clone, Debug, Serialize)]
pub struct Table {
    pub(super) header: Vec<Text>,
    /// For each column, whether it is aligned to the right.
    pub(super) right: Vec<bool>,
    pub(super) rows: Vec<TableRow>,
    /// How many of the first columns say what a row is about. Each part of a split table has them.
    #[serde(skip)]
    pub(super) keys: usize,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "snake_case")]
pub(super) enum TableRow {
    Entries(Vec<Text>),
    Caption(Text),
    Remark(Text),
}

impl Table {
    pub fn new<S: AsRef<str>>(header: impl IntoIterator<Item = S>) -> Self {
        let header: Vec<_> = header.into_iter().map(|name| Text::new(name, Tone::Quiet)).collect();
        Self { right: vec![false; header.len()], header, rows: Vec::new(), keys: 1 }
    }

    /// A table of `entry(row, column)`. A row of empty entries is left out.
    pub fn matrix(rows: &[Text], columns: &[&str], entry: impl Fn(usize, usize) -> Text) -> Self {
        let mut table = Self::new([""].iter().chain(columns));
        for (row, name) in rows.iter().enumerate() {
            let entries: Vec<_> = (0..columns.len()).map(|column| entry(row, column)).collect();
            if entries.iter().any(|entry| !entry.words.is_empty()) {
                table.row([name.clone()].into_iter().chain(entries));
            }
        }
        table
    }

    pub fn right_aligned(self, columns: impl RangeBounds<usize>) -> Self {
        Self { right: (0..self.header.len()).map(|at| columns.contains(&at)).collect(), ..self }
    }

    pub fn keyed_by(self, keys: usize) -> Self {
        Self { keys, ..self }
    }

    /// A short row is filled with empty entries.
    pub fn row<T: Into<Text>>(&mut self, entries: impl IntoIterator<Item = T>) {
        let mut entries: Vec<_> = entries.into_iter().map(Into::into).collect();
        entries.resize(self.header.len(), Text::default());
        self.rows.push(TableRow::Entries(entries));
    }

    /// A sentence that heads the rows added after it.
    pub fn caption(&mut self, sentence: impl AsRef<str>) {
        self.rows.push(TableRow::Caption(Text::new(sentence, Tone::Strong)));
    }

    /// A sentence on the row added last.
    pub fn remark(&mut self, sentence: impl AsRef<str>) {
        self.rows.push(TableRow::Remark(Text::new(sentence, Tone::Quiet)));
    }

    pub(super) fn column(&self, column: usize) -> impl Iterator<Item = &Text> {
        self.rows.iter().filter_map(move |row| match row {
            TableRow::Entries(entries) => entries.get(column),
            _ => None,
        })
    }

    pub(super) fn without_empty_columns(mut self) -> Self {
        let is_kept = |at: usize| at < self.keys || self.column(at).any(|it| !it.words.is_empty());
        let kept: Vec<bool> = (0..self.header.len()).map(is_kept).collect();
        keep(&mut self.header, &kept);
        keep(&mut self.right, &kept);
        for row in &mut self.rows {
            if let TableRow::Entries(entries) = row {
                keep(entries, &kept);
            }
        }
        self
    }
}

fn keep<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}
