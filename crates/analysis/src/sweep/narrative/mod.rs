//! The sentences that a report opens with, written from its numbers.

mod advice;
mod findings;
mod reason;

use sweepgate_gates::Outcome;

use super::{Analysed, Sweep};
use crate::report::{Comparison, FlagKind, KnobReport};

pub(super) struct Narrative<'a> {
    pub sweep: &'a Sweep<'a>,
    pub outcome: Outcome,
    pub cells: &'a [Analysed],
    pub ranking: &'a [usize],
    pub comparisons: &'a [Comparison],
    pub knobs: &'a [KnobReport],
}

impl<'a> Narrative<'a> {
    /// The cells for which `keep` holds, those most worth showing first.
    fn cells_where(&self, keep: impl Fn(&Analysed) -> bool) -> Vec<&'a Analysed> {
        self.ranking.iter().map(|&cell| &self.cells[cell]).filter(|cell| keep(cell)).collect()
    }

    fn winners(&self) -> Vec<&'a Analysed> {
        self.cells_where(|cell| cell.wins(self.sweep.plan))
    }

    fn flagged(&self, kinds: &[FlagKind]) -> Vec<&'a Analysed> {
        self.cells_where(|cell| cell.report.flags.iter().any(|flag| kinds.contains(&flag.kind)))
    }
}

/// "`a`", "`a` and `b`", "`a`, `b`, `c` and 4 more". Of long names, fewer are given.
fn names<'n>(names: impl ExactSizeIterator<Item = &'n str>) -> String {
    const ROOM: usize = 80;
    let total = names.len();
    let mut parts: Vec<String> =
        names.take(if total > 4 { 3 } else { 4 }).map(|name| format!("`{name}`")).collect();
    while parts.len() > 1 && parts.concat().chars().count() > ROOM {
        parts.pop();
    }
    if total > parts.len() {
        parts.push(format!("{} more", sweepgate_core::text::grouped(total - parts.len())));
    }
    match parts.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}

fn cell_names(cells: &[&Analysed]) -> String {
    names(cells.iter().map(|cell| cell.report.name.as_str()))
}

/// The form of a word that agrees with `count` things.
fn agree(count: usize, one: &'static str, many: &'static str) -> &'static str {
    if count == 1 { one } else { many }
}
