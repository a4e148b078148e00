//! Finding cells by the name of an arm or a cell.

use std::collections::HashMap;

use sweepgate_core::text::{count, did_you_mean, list};

use super::arms::Arms;
use super::reader::SpecReader;
use crate::yaml::Node;
use crate::{Cell, CellId};

/// A message, and help to go with it.
type Miss = (String, String);

/// Every arm's name, then the names of the cells that differ from their arm's.
pub(super) fn all(cells: &[Cell]) -> Vec<&str> {
    let mut names: Vec<&str> = cells.iter().filter_map(|cell| cell.arm.as_deref()).collect();
    names.dedup();
    names.extend(cells.iter().filter(|c| c.arm.as_ref() != Some(&c.name)).map(|c| c.name.as_str()));
    names
}

/// The cells of the arm, or the one cell, called `name`.
pub(super) fn cells(cells: &[Cell], name: &str) -> Result<Vec<CellId>, Miss> {
    let is_named = |&id: &CellId| cells[id].name == name || cells[id].arm.as_deref() == Some(name);
    let found: Vec<CellId> = (0..cells.len()).filter(is_named).collect();
    if found.is_empty() {
        let names = all(cells);
        let help =
            did_you_mean(name, &names).unwrap_or_else(|| format!("there are {}", list(&names)));
        return Err((format!("unknown arm or cell `{name}`"), help));
    }
    Ok(found)
}

pub(crate) fn one_cell(all: &[Cell], name: &str) -> Result<CellId, Miss> {
    match cells(all, name)?[..] {
        [only] => Ok(only),
        ref many => Err((
            format!("arm `{name}` has {}", count(many.len(), "cell")),
            format!("name one, such as `{}`", all[many[0]].name),
        )),
    }
}

/// The cells that a name or a list of names stands for.
pub(super) fn read(reader: &mut SpecReader, node: &Node, arms: &Arms) -> Vec<CellId> {
    let items = reader.items(node);
    items.iter().flat_map(|item| read_one(reader, item, arms)).collect()
}

pub(super) fn read_one(reader: &mut SpecReader, node: &Node, arms: &Arms) -> Vec<CellId> {
    let Some(name) = reader.text(node) else { return Vec::new() };
    cells(&arms.cells, name).unwrap_or_else(|(message, help)| {
        let may_be_lost = !arms.whole && (arms.cells.is_empty() || name.contains('='));
        if !may_be_lost && !arms.broken.iter().any(|broken| broken == name) {
            reader.error(&node.span, message).help(help);
        }
        Vec::new()
    })
}

/// The cells of an arm, ready to be matched with other arms' cells.
pub(super) struct Counterparts {
    only: Option<CellId>,
    /// `None` where several cells are at one point, as in a table whose cells name different knobs.
    by_point: HashMap<Vec<String>, Option<CellId>>,
    knobs: Vec<String>,
}

impl Counterparts {
    pub fn new(all: &[Cell], ids: &[CellId]) -> Self {
        let knobs = ids.iter().take(1).flat_map(|&id| &all[id].point).map(|(knob, _)| knob.clone());
        let only = if let [only] = ids { Some(*only) } else { None };
        let mut found = Self { only, by_point: HashMap::new(), knobs: knobs.collect() };
        for &id in ids {
            let Some(point) = found.point(&all[id]) else { continue };
            found.by_point.entry(point).and_modify(|cell| *cell = None).or_insert(Some(id));
        }
        found
    }

    /// The arm's only cell, or its cell at the grid point of `cell`.
    pub fn of(&self, cell: &Cell) -> Option<CellId> {
        self.only.or_else(|| *self.by_point.get(&self.point(cell)?)?)
    }

    fn point(&self, cell: &Cell) -> Option<Vec<String>> {
        self.knobs.iter().map(|knob| cell.set.get(knob).map(ToString::to_string)).collect()
    }
}
