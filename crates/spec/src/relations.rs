//! How a plan's cells belong together: pools, candidates, and targets that depend on their knobs.

use std::borrow::Cow;
use std::collections::HashSet;

use indexmap::IndexMap;
use sweepgate_core::{KnobValues, Value};

use crate::versus::{self, Versus};
use crate::{Cell, CellId, CellPool, Check, Grouping, ITEM, Plan, Stat};

/// Divides `ids` into the sets of one arm that differ only in `knobs`, keeping their order.
pub fn pools(
    cells: &[Cell],
    ids: impl IntoIterator<Item = CellId>,
    knobs: &[String],
) -> Vec<CellPool> {
    let mut pools: IndexMap<_, CellPool> = IndexMap::new();
    for id in ids {
        let Cell { arm, point, .. } = &cells[id];
        let rest = point.iter().filter(|(knob, _)| !knobs.contains(knob));
        let rest: Vec<_> = rest.map(|(knob, value)| (knob, value.to_string())).collect();
        // Cells of a table may have names that say no grid point.
        let alone = (rest.len() == point.len()).then_some(id);
        pools.entry((arm, rest, alone)).or_default().push(id);
    }
    pools.into_values().collect()
}

pub(crate) fn is_two_sided(versus: Option<&Versus>, stat: &Stat, grouping: &Grouping) -> bool {
    versus.is_some() && versus::NAMES.iter().any(|name| grouping.uses(stat, name))
}

/// The knobs in which the cells of one pool differ.
pub(crate) fn pooled_knobs(
    versus: Option<&Versus>,
    stat: &Stat,
    grouping: &Grouping,
) -> Vec<String> {
    let sides = versus.filter(|_| is_two_sided(versus, stat, grouping)).map(|versus| &versus.sides);
    grouping.over.iter().chain(sides.into_iter().flatten()).cloned().collect()
}

impl Plan {
    /// Whether the stat sees each run from both sides of `versus`.
    pub fn is_two_sided(&self, stat: &Stat, grouping: &Grouping) -> bool {
        is_two_sided(self.versus.as_ref(), stat, grouping)
    }

    /// The knobs in which the cells of one of the stat's pools differ.
    pub fn pooled_knobs(&self, stat: &Stat, grouping: &Grouping) -> Vec<String> {
        pooled_knobs(self.versus.as_ref(), stat, grouping)
    }

    /// Whether knobs alone say which cells make up each group in the pool of `cell`, so that a group
    /// can be played on its own.
    pub fn groups_are_cells(&self, stat: &Stat, grouping: &Grouping, cell: &Cell) -> bool {
        let is_knob = |name: &String| cell.point.iter().any(|(knob, _)| knob == name);
        let is_side = |name: &String| {
            [versus::PLAYER, versus::RIVAL, versus::FIRST].contains(&&**name)
                && self.versus.as_ref().is_some_and(|versus| versus.sides.iter().all(is_knob))
        };
        !grouping.by.is_empty()
            && grouping.by.iter().all(|by| is_knob(by) || is_side(by))
            && stat.own_key().is_none()
            && stat.filter.is_none()
            && !self.keeps_all_rows()
    }

    /// Whether `stat` has one value in a cell, with no groups to tell it what it is about.
    pub fn describes_a_cell(&self, stat: &Stat) -> bool {
        let is_item = |name: &str| name == ITEM && self.metric(ITEM).is_none();
        stat.own_key().is_none()
            && !self.is_two_sided(stat, &Grouping::default())
            && !stat.names().any(is_item)
    }

    /// A gate's check, and how it is grouped.
    pub fn gate_title(&self, gate: usize) -> String {
        let gate = &self.gates[gate];
        let grouping = gate.grouped.map(|at| self.grouped[at].grouping.to_string());
        format!("{}{}", gate.check, grouping.unwrap_or_default())
    }

    /// The grid values that `cells` share.
    pub fn shared_point(&self, cells: &[CellId]) -> Vec<(String, Value)> {
        let mut point = cells.first().map(|&id| self.cells[id].point.clone()).unwrap_or_default();
        point.retain(|pair| cells.iter().all(|&id| self.cells[id].point.contains(pair)));
        point
    }

    /// Names cells of one arm by what they share, as a cell is named. Empty if that is nothing.
    pub fn name_of(&self, cells: &[CellId]) -> String {
        let (point, first) = (self.shared_point(cells), &self.cells[cells[0]]);
        match cells.len() {
            1 => first.name.clone(),
            _ if point.is_empty() && first.arm.is_none() => String::new(),
            _ => crate::read::cell_name(first.arm.as_deref(), &point),
        }
    }

    /// The cells of each candidate.
    pub fn candidates(&self) -> Vec<CellPool> {
        pools(&self.cells, 0..self.cells.len(), &self.situations)
    }

    /// The mean of a named target over `cells`, for the group with these `keys`.
    pub fn target_value(
        &self,
        target: usize,
        cells: &[&Cell],
        keys: &KnobValues,
    ) -> Result<f64, String> {
        let in_cell = |cell: &&Cell| {
            let mut knobs = self.knobs_of(cell);
            knobs.extend(keys.clone());
            self.targets[target].value(&knobs)
        };
        Ok(cells.iter().map(in_cell).sum::<Result<f64, _>>()? / cells.len() as f64)
    }

    /// `check` with each named target as the number that it is for `cells` and `keys`.
    pub fn resolve<'c>(
        &self,
        check: &'c Check,
        cells: &[&Cell],
        keys: &KnobValues,
    ) -> Result<Cow<'c, Check>, String> {
        let mut resolved = Cow::Borrowed(check);
        for (index, bound) in check.bounds().iter().enumerate() {
            if let Some(target) = bound.target.named()
                && let Check::Bounds { bounds, .. } = resolved.to_mut()
            {
                bounds[index] = bound.at(self.target_value(target, cells, keys)?);
            }
        }
        Ok(resolved)
    }

    /// The check of a gate that is not grouped, in one of its cells. Reading the spec proved that its
    /// targets have values there; a search that moves them out of range gets a check that none meets.
    pub fn check_in(&self, gate: usize, cell: &Cell) -> Cow<'_, Check> {
        let check = &self.gates[gate].check;
        self.resolve(check, &[cell], &KnobValues::new()).unwrap_or_else(|_| {
            let mut unmet = check.clone();
            if let Check::Bounds { bounds, .. } = &mut unmet {
                bounds.iter_mut().for_each(|b| b.target = crate::Target::number(f64::NAN));
            }
            Cow::Owned(unmet)
        })
    }

    /// For each cell, whether it is among `wanted` or is needed to judge one of them.
    pub fn with_dependencies(&self, mut wanted: Vec<CellId>) -> Vec<bool> {
        let (mut found, mut lines) = (vec![false; self.cells.len()], HashSet::new());
        while let Some(id) = wanted.pop() {
            if std::mem::replace(&mut found[id], true) {
                continue;
            }
            let cell = &self.cells[id];
            wanted.extend(cell.targets().chain(cell.baseline));
            for gate in &cell.gates {
                let grouped = self.gates[gate.gate].grouped;
                if let Some(grouped) = grouped.filter(|&at| lines.insert((at, gate.line))) {
                    wanted.extend(self.grouped[grouped].lines[gate.line].iter().flatten());
                }
            }
        }
        found
    }
}
