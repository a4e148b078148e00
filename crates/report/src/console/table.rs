//! Tables that wrap their cells, and then split by columns, until they fit.

use std::ops::RangeBounds;

use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Padding, Style};

use super::{DIM, INDENT, Text, WIDTH};

const GAP: usize = 2;
/// Cells up to this wide, such as an estimate with its interval, are never wrapped.
const UNBROKEN: usize = 32;
/// Headers wrap between words, and within a word only if it is longer than this.
const UNBROKEN_HEADER: usize = 24;

/// Rows under a header. Columns that do not fit go to a further table that repeats the first.
#[derive(Clone, Debug)]
pub struct Table {
    header: Vec<Text>,
    right: Vec<bool>,
    rows: Vec<Vec<Text>>,

    captions: Vec<Caption>,
}

#[derive(Clone, Debug)]
struct Caption {
    rows_above: usize,
    /// Stands before the first line; further lines are indented as far.
    lead: &'static str,
    text: Text,
}

impl Table {
    pub fn new<S: AsRef<str>>(header: impl IntoIterator<Item = S>) -> Self {
        let header: Vec<_> = header.into_iter().map(|name| Text::styled(name, DIM)).collect();
        Self { right: vec![false; header.len()], header, rows: Vec::new(), captions: Vec::new() }
    }

    pub fn right_aligned(mut self, columns: impl RangeBounds<usize>) -> Self {
        for (column, right) in self.right.iter_mut().enumerate() {
            *right |= columns.contains(&column);
        }
        self
    }

    /// A short row is filled with empty cells. A column that is empty in every row is left out.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Text>) -> &mut Self {
        let mut cells: Vec<_> = cells.into_iter().collect();
        cells.resize(self.header.len(), Text::default());
        self.rows.push(cells);
        self
    }

    /// A line across all the columns, under the rows so far. Rows are then indented.
    pub fn caption(&mut self, text: Text) -> &mut Self {
        self.captions.push(Caption { rows_above: self.rows.len(), lead: "", text });
        self
    }

    /// A sentence on the last row so far.
    pub fn remark(&mut self, text: Text) -> &mut Self {
        self.captions.push(Caption { rows_above: self.rows.len(), lead: "  └ ", text });
        self
    }

    /// How many tables the columns are split into, under a heading.
    pub fn pieces(&self) -> usize {
        self.parts(WIDTH - INDENT.len() - self.indent().len()).len()
    }

    pub(super) fn render(&self, width: usize) -> String {
        let parts = self.parts(width - self.indent().len());
        parts.iter().map(|part| self.render_part(part, width)).collect::<Vec<_>>().join("\n\n")
    }

    fn indent(&self) -> &'static str {
        if self.captions.is_empty() { "" } else { INDENT }
    }

    fn parts(&self, width: usize) -> Vec<Vec<usize>> {
        let mut parts = vec![vec![0]];
        for column in (1..self.header.len()).filter(|&column| self.body_width(column) > 0) {
            let part = parts.last_mut().expect("there is a first part");
            let used: usize = part.iter().map(|&column| self.least_width(column) + GAP).sum();
            if used + self.least_width(column) <= width {
                part.push(column);
            } else {
                parts.push(vec![0, column]);
            }
        }
        parts
    }

    fn body_width(&self, column: usize) -> usize {
        self.rows.iter().map(|row| row[column].width()).max().unwrap_or(0)
    }

    fn least_width(&self, column: usize) -> usize {
        let words = self.header[column].text.split(' ').map(|word| Text::from(word).width());
        let header = words.max().unwrap_or(0).min(UNBROKEN_HEADER);
        self.body_width(column).min(UNBROKEN).max(header)
    }

    /// Spare room goes first to wrapped cells, then to wrapped headers.
    fn widths(&self, columns: &[usize], width: usize) -> Vec<usize> {
        let mut widths: Vec<_> = columns.iter().map(|&column| self.least_width(column)).collect();
        let mut spare = (width + GAP).saturating_sub(widths.iter().map(|width| width + GAP).sum());
        let bodies: Vec<_> = columns.iter().map(|&column| self.body_width(column)).collect();
        let headers = columns.iter().map(|&column| self.header[column].width()).collect();
        for wanted in [bodies, headers] {
            while spare > 0 {
                let short = (0..widths.len()).filter(|&at| widths[at] < wanted[at]);
                let Some(nearest) = short.min_by_key(|&at| wanted[at] - widths[at]) else { break };
                widths[nearest] += 1;
                spare -= 1;
            }
        }
        widths
    }

    fn render_part(&self, columns: &[usize], width: usize) -> String {
        let widths = self.widths(columns, width - self.indent().len());
        let (mut builder, mut heights) = (Builder::new(), Vec::new());
        for row in [&self.header].into_iter().chain(&self.rows) {
            let lines = |(&column, &width): (&usize, &usize)| row[column].lines(width);
            let cells: Vec<_> = columns.iter().zip(&widths).map(lines).collect();
            heights.push(cells.iter().map(Vec::len).max().unwrap_or(1));
            builder.push_record(cells.iter().map(|lines| lines.join("\n")));
        }
        let mut table = builder.build();
        table.with(Style::empty()).with(Padding::new(0, GAP, 0, 0));
        for (at, _) in columns.iter().enumerate().filter(|(_, column)| self.right[**column]) {
            table.modify(Columns::one(at), Alignment::right());
        }
        let table = table.to_string();
        let (mut drawn, mut lines) = (table.lines(), Vec::new());
        for (above, height) in heights.into_iter().enumerate() {
            lines.extend(drawn.by_ref().take(height).map(|line| self.indent().to_owned() + line));
            for Caption { lead, text, .. } in self.captions.iter().filter(|c| c.rows_above == above)
            {
                let hang = " ".repeat(lead.chars().count());
                let leads = [*lead].into_iter().chain(std::iter::repeat(&*hang));
                lines.extend(
                    leads
                        .zip(text.lines(width - hang.len()))
                        .map(|(lead, line)| lead.to_owned() + &line),
                );
            }
        }
        lines.join("\n")
    }
}
