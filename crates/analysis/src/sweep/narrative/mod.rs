//! The sentences that a report opens with, written from its numbers.

mod advice;
mod findings;
mod groups;
mod reason;
mod settings;
mod situations;

use std::collections::HashMap;

use indexmap::IndexMap;
use sweepgate_gates::Outcome;
use sweepgate_spec::CellId;

use super::{Analysed, Sweep};
use crate::report::{BaselineComparison, Breakdown, Flag, FlagKind, ItemTableReport, KnobReport};

pub(super) struct Narrative<'a> {
    pub sweep: &'a Sweep<'a>,
    pub outcome: Outcome,
    pub cells: &'a [Analysed],
    pub ranking: &'a [usize],
    pub comparisons: &'a [BaselineComparison],
    pub knobs: &'a [KnobReport],
    pub breakdowns: &'a [Breakdown],
    pub item_tables: &'a [(CellId, ItemTableReport)],
    pub shared_flags: &'a [Flag],
}

impl<'a> Narrative<'a> {
    /// The cells for which `keep` holds, those most worth showing first.
    fn cells_where(&self, keep: impl Fn(&Analysed) -> bool) -> Vec<&'a Analysed> {
        self.ranking.iter().map(|&cell| &self.cells[cell]).filter(|cell| keep(cell)).collect()
    }

    fn winners(&self) -> Vec<&'a Analysed> {
        self.cells_where(|cell| cell.wins)
    }

    /// The candidates that `cells` belong to, in their order, each with its name.
    fn candidates_of(&self, cells: &[&'a Analysed]) -> Vec<(String, Vec<&'a Analysed>)> {
        let plan = self.sweep.plan;
        let mut found: IndexMap<CellId, Vec<&Analysed>> = IndexMap::new();
        cells
            .iter()
            .for_each(|cell| found.entry(plan.cells[cell.id].candidate).or_default().push(cell));
        let all: HashMap<CellId, _> =
            plan.candidates().into_iter().map(|cells| (cells[0], cells)).collect();
        let name = |first: CellId| Some(plan.name_of(&all[&first])).filter(|name| !name.is_empty());
        found
            .into_iter()
            .map(|(first, cells)| (name(first).unwrap_or(plan.name.clone()), cells))
            .collect()
    }

    fn candidate_names(&self, cells: &[&'a Analysed]) -> String {
        names(self.candidates_of(cells).iter().map(|(name, _)| name.as_str()))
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
    super::wording::and(parts)
}

fn cell_names(cells: &[&Analysed]) -> String {
    names(cells.iter().map(|cell| cell.report.name.as_str()))
}

/// The form of a word that agrees with `count` things.
fn agree(count: usize, one: &'static str, many: &'static str) -> &'static str {
    if count == 1 { one } else { many }
}
