//! Making cells: from an arm's grid, or from the names in a data file.

use sweepgate_core::text::count;
use sweepgate_core::{KnobValues, Value};

use super::DataCell;
use super::grid::Grid;
use super::reader::SpecReader;
use super::scope::Condition;
use crate::diagnostic::Span;
use crate::knobs::infer_value;
use crate::{Cell, KnobSpace, limits};

/// A `where` may thin a grid to fit the limit on cells, but every point has to be tried.
const MOST_POINTS: usize = 10 * limits::CELLS;

pub(super) struct CellMaker<'a> {
    knobs: &'a KnobSpace,
    /// The top-level `set`.
    pub shared: KnobValues,
    pub cells: Vec<Cell>,
    points_tried: usize,
    over_limit: bool,
}

impl<'a> CellMaker<'a> {
    /// Starts with the cells of a data file, if there is one.
    pub fn new(knobs: &'a KnobSpace, shared: KnobValues, data: &[DataCell]) -> Self {
        let cells = data.iter().map(data_cell).collect();
        Self { knobs, shared, cells, points_tried: 0, over_limit: false }
    }

    /// Adds an arm's cells, stopping at the first that is wrong.
    pub fn add(
        &mut self,
        reader: &mut SpecReader,
        arm: Option<&str>,
        span: &Span,
        own: &KnobValues,
        grid: &Grid,
        filters: [Option<&Condition>; 2],
    ) {
        let filters: Vec<&Condition> = filters.into_iter().flatten().collect();
        let before = self.cells.len();
        self.points_tried = self.points_tried.saturating_add(grid.size());
        if self.points_tried > MOST_POINTS
            || (filters.is_empty() && before + grid.size() > limits::CELLS)
        {
            return self.refuse(reader, span, before.saturating_add(grid.size()));
        }
        for point in grid.points() {
            let mut set = self.shared.clone();
            set.extend(own.clone().into_iter().chain(point.iter().cloned()));
            let name = cell_name(arm, &point);
            if !filters.is_empty() || !self.knobs.links.is_empty() {
                let knobs =
                    self.resolve(&set, own.keys().chain(point.iter().map(|(knob, _)| knob)));
                let knobs =
                    knobs.map_err(|why| reader.error(span, format!("cell `{name}`: {why}")));
                let Ok(knobs) = knobs else { return };
                match filters.iter().try_fold(true, |all, f| Some(all && f.holds(reader, &knobs)?))
                {
                    Some(true) => {}
                    Some(false) => continue,
                    None => return,
                }
            }
            if self.cells.len() == limits::CELLS {
                return self.refuse(reader, span, self.points_tried);
            }
            self.cells.push(Cell {
                name,
                arm: arm.map(str::to_owned),
                point,
                set,
                ..Cell::default()
            });
        }
        if let Some(filter) = filters.last().filter(|_| self.cells.len() == before) {
            let whose = arm.map(|arm| format!(" of arm `{arm}`")).unwrap_or_default();
            reader.error(&filter.span, format!("`where` keeps no grid point{whose}"));
        }
    }

    /// Every knob's value under `set`, of which the arm or its grid gave those in `direct`.
    fn resolve<'k>(
        &self,
        set: &KnobValues,
        mut direct: impl Iterator<Item = &'k String>,
    ) -> Result<KnobValues, String> {
        match direct.find_map(|knob| Some((knob, self.knobs.overrider(set, knob)?))) {
            Some((knob, link)) => Err(format!("`{knob}` is both set and driven by `{link}`")),
            None => self.knobs.resolve(set),
        }
    }

    fn refuse(&mut self, reader: &mut SpecReader, span: &Span, cells: usize) {
        if !std::mem::replace(&mut self.over_limit, true) {
            let message = format!("this makes {}; the limit is 100,000", count(cells, "cell"));
            reader.error(span, message).help("use a coarser grid, or search with `sweepgate tune`");
        }
    }
}

/// An exported table or an earlier folder names its cells as we do, which gives their points back.
pub(super) fn data_cell(cell: &DataCell) -> Cell {
    let inside = match &cell.arm {
        Some(arm) => {
            cell.name.strip_prefix(arm).and_then(|rest| rest.strip_prefix('[')?.strip_suffix(']'))
        }
        None => Some(cell.name.as_str()),
    };
    let point = inside.and_then(|inside| point_in(inside, &cell.knobs)).unwrap_or_default();
    let set = point.iter().cloned().chain(cell.knobs.clone()).collect();
    Cell { name: cell.name.clone(), arm: cell.arm.clone(), point, set, ..Cell::default() }
}

/// Reads `hp=3,weapons=bow,axe`. Where the cell's `knobs` are known, only their names start a pair.
fn point_in(text: &str, knobs: &KnobValues) -> Option<Vec<(String, Value)>> {
    let mut pairs: Vec<(&str, String)> = Vec::new();
    for part in text.split(',') {
        match part.split_once('=').filter(|(name, _)| knobs.is_empty() || knobs.contains_key(*name))
        {
            Some((name, value)) => pairs.push((name, value.to_owned())),
            None => pairs.last_mut()?.1 += &format!(",{part}"),
        }
    }
    let read = |(name, text): (&str, String)| {
        Some((name.to_owned(), knobs.get(name).cloned().or_else(|| infer_value(&text).ok())?))
    };
    pairs.into_iter().map(read).collect()
}

pub(crate) fn cell_name(arm: Option<&str>, point: &[(String, Value)]) -> String {
    let pairs: Vec<String> = point.iter().map(|(knob, value)| format!("{knob}={value}")).collect();
    match (arm, pairs.is_empty()) {
        (Some(arm), true) => arm.to_owned(),
        (Some(arm), false) => format!("{arm}[{}]", pairs.join(",")),
        (None, true) => "default".to_owned(),
        (None, false) => pairs.join(","),
    }
}
