//! The grids of a plan, with each cell's place along each knob.

use indexmap::IndexMap;
use sweepgate_core::Value;
use sweepgate_gates::Counted;
use sweepgate_spec::{CellId, Plan};

use crate::report::Axis;

/// The cells of one arm that have runs.
pub(super) struct ArmGrid {
    pub arm: Option<String>,
    pub cells: Vec<CellId>,
    /// The knobs that take more than one value. Numbers ascend; labels keep the spec's order.
    pub axes: Vec<Axis>,
    /// By cell and then by axis, a position in the axis's values.
    pub places: Vec<Vec<usize>>,
}

impl ArmGrid {
    pub fn all(plan: &Plan, counted: &[Counted]) -> Vec<Self> {
        let mut arms: IndexMap<&Option<String>, Vec<CellId>> = IndexMap::new();
        for (id, cell) in plan.cells.iter().enumerate() {
            if !cell.point.is_empty() && counted[id].blocks.iter().any(|rows| !rows.is_empty()) {
                arms.entry(&cell.arm).or_default().push(id);
            }
        }
        let grids = arms.into_values().filter_map(|cells| Self::new(plan, cells));
        grids.filter(|grid| !grid.axes.is_empty()).collect()
    }

    /// `None` where the cells do not name the same knobs, as in a table joined from two sweeps.
    fn new(plan: &Plan, cells: Vec<CellId>) -> Option<Self> {
        let first = &plan.cells[cells[0]];
        if cells.iter().any(|&id| plan.cells[id].point.len() != first.point.len()) {
            return None;
        }
        // The number 1 and the label "1" are different levels.
        let key = |value: &Value| (std::mem::discriminant(value), value.to_string());
        let (mut axes, mut places) = (Vec::new(), vec![Vec::new(); cells.len()]);
        for (knob, _) in &first.point {
            let value = |&id: &CellId| {
                plan.cells[id].point.iter().find(|(name, _)| name == knob).map(|(_, value)| value)
            };
            let taken: Vec<&Value> = cells.iter().map(value).collect::<Option<_>>()?;
            let mut values: IndexMap<_, &Value> = taken.iter().map(|&v| (key(v), v)).collect();
            if values.len() < 2 {
                continue;
            }
            if values.values().all(|value| matches!(value, Value::Number(_))) {
                let number = |value: &Value| value.as_number().unwrap_or_default();
                values.sort_by(|_, a, _, b| number(a).total_cmp(&number(b)));
            }
            for (place, value) in places.iter_mut().zip(taken) {
                place.extend(values.get_index_of(&key(value)));
            }
            axes.push(Axis {
                knob: knob.clone(),
                unit: plan.knobs.unit(knob),
                values: values.into_values().cloned().collect(),
            });
        }
        Some(Self { arm: first.arm.clone(), cells, axes, places })
    }
}
