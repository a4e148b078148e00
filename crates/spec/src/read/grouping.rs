//! The keys that a gate and an entry of `show` share: which cells, and which groups of their runs.

use sweepgate_core::text::{count, did_you_mean, list};
use sweepgate_core::{KnobValues, Value};

use super::arms::Arms;
use super::names;
use super::reader::{Fields, SpecReader};
use super::scope::Scope;
use crate::diagnostic::Span;
use crate::relations::{is_two_sided, pooled_knobs, pools};
use crate::yaml::Node;
use crate::{Cell, CellId, CellPool, GroupedStat, Grouping, Origin, Stat};

/// The cells that `arms`, `except` and `where` leave.
pub(super) fn chosen_cells(
    reader: &mut SpecReader,
    fields: Option<&Fields>,
    scope: &Scope,
    arms: &mut Arms,
    is_gate: bool,
) -> Vec<CellId> {
    let get = |key| fields.and_then(|fields| fields.get(key));
    let mut cells = match get("arms") {
        Some(node) => names::read(reader, node, arms),
        // An earlier build is there to be compared with, and is gated only by name.
        None => (0..arms.cells.len())
            .filter(|&id| !is_gate || arms.cells[id].earlier.is_none())
            .collect(),
    };
    cells.sort_unstable();
    cells.dedup();
    let mut except = get("except").map(|node| names::read(reader, node, arms)).unwrap_or_default();
    except.sort_unstable();
    cells.retain(|cell| except.binary_search(cell).is_err());
    if let Some(filter) =
        get("where").and_then(|node| scope.without_metrics().condition(reader, node))
    {
        let (mut sound, offered) = (true, cells.clone());
        cells.retain(|&cell| {
            let holds =
                sound.then(|| filter.holds(reader, &knobs_of(scope, &arms.cells[cell]))).flatten();
            sound = holds.is_some();
            holds == Some(true)
        });
        arms.gate_filters.extend(is_gate.then_some((filter, offered)));
    }
    cells
}

pub(super) fn read(
    reader: &mut SpecReader,
    fields: Option<&Fields>,
    scope: &Scope,
    arms: &Arms,
) -> Grouping {
    let get = |key| fields.and_then(|fields| fields.get(key));
    let by = get("by").map(|node| reader.items(node)).unwrap_or_default();
    let mut by: Vec<String> = by.iter().filter_map(|item| scope.read_name(reader, item)).collect();
    by.dedup();
    let over = grid_knobs(reader, get("over"), scope, arms);
    let along = get("along").and_then(|node| {
        let knob = grid_knob(reader, node, scope, arms)?;
        if over.contains(&knob) || by.contains(&knob) {
            reader.error(
                &node.span,
                format!("`{knob}` is under `along`, so it cannot be under `over` or `by`"),
            );
        }
        Some(knob)
    });
    let min_runs = get("min_runs").and_then(|node| reader.whole(node, 0)).unwrap_or(0) as usize;
    Grouping { by, over, along, min_runs }
}

/// A name or a list of names, each of a knob in some grid.
pub(super) fn grid_knobs(
    reader: &mut SpecReader,
    node: Option<&Node>,
    scope: &Scope,
    arms: &Arms,
) -> Vec<String> {
    let items = node.map(|node| reader.items(node)).unwrap_or_default();
    items.iter().filter_map(|item| grid_knob(reader, item, scope, arms)).collect()
}

fn grid_knob(reader: &mut SpecReader, node: &Node, scope: &Scope, arms: &Arms) -> Option<String> {
    let name = reader.string(node)?;
    let knobs = || arms.cells.iter().flat_map(|cell| &cell.point).map(|(knob, _)| knob);
    if arms.whole && !knobs().any(|knob| *knob == name) {
        let knobs: std::collections::BTreeSet<&String> = knobs().collect();
        let help = did_you_mean(&name, &knobs).unwrap_or_else(|| match scope.is_metric(&name) {
            true if scope.is_data => {
                "list it under `data.knob_columns`, or split runs with `by`".into()
            }
            true => "it is a metric; split runs by it with `by`".into(),
            false if knobs.is_empty() => "give it several values under `grid`".into(),
            false => format!("the grid has {}", list(&knobs)),
        });
        reader.error(&node.span, format!("`{name}` is not a knob of the grid")).help(help);
    }
    Some(name)
}

/// Whether a stat is about anything but each cell's runs as a whole.
pub(super) fn is_grouped(scope: &Scope, stat: &Stat, grouping: &Grouping) -> bool {
    *grouping != Grouping::default()
        || stat.own_key().is_some()
        || is_two_sided(scope.versus.as_ref(), stat, grouping)
}

/// Arranges `ids` into pools, and those into lines.
pub(super) fn grouped(
    scope: &Scope,
    cells: &[Cell],
    ids: &[CellId],
    (stat, grouping): (Stat, Grouping),
    origin: Origin,
) -> GroupedStat {
    let pooled = pooled_knobs(scope.versus.as_ref(), &stat, &grouping);
    let in_a_line = [&pooled[..], grouping.along.as_slice()].concat();
    let line = |ids: CellPool| {
        let mut line = pools(cells, ids, &pooled);
        let place = |pool: &CellPool| match cells[pool[0]].set.get(grouping.along.as_ref()?) {
            Some(Value::Number(value)) => Some(*value),
            _ => None,
        };
        // A table's rows may come in any order.
        if scope.is_data && line.iter().all(|pool| place(pool).is_some()) {
            line.sort_by(|a, b| {
                place(a).partial_cmp(&place(b)).unwrap_or(std::cmp::Ordering::Equal)
            });
        }
        line
    };
    let lines = pools(cells, ids.iter().copied(), &in_a_line).into_iter().map(line).collect();
    GroupedStat { stat, grouping, lines, origin }
}

/// A line of one pool has no neighbours to compare, and would pass for nothing.
pub(super) fn check_lines(
    reader: &mut SpecReader,
    span: &Span,
    grouped: &GroupedStat,
    cells: &[Cell],
) {
    let Some(knob) = &grouped.grouping.along else { return };
    if let Some(line) = grouped.lines.iter().find(|line| line.len() < 2) {
        let (cell, values) = (&cells[line[0][0]].name, count(line.len(), "value"));
        (reader.error(
            span,
            format!("`along` needs neighbours, but `{knob}` has {values} beside `{cell}`"),
        ))
        .help("widen the grid, or leave those cells out with `where` or `except`");
    }
}

pub(super) fn knobs_of(scope: &Scope, cell: &Cell) -> KnobValues {
    scope.knobs.resolve(&cell.set).unwrap_or_else(|_| cell.set.clone())
}
