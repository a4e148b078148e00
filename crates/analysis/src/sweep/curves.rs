//! Lays cells out along a knob that is a situation, as levels are.

use std::collections::HashSet;

use sweepgate_core::Value;
use sweepgate_spec::{CellId, CellPool, Plan, pools};

use crate::report::Curves;

const FEWEST_POINTS: usize = 3;
const MOST_SERIES: usize = 6;

/// `shown` are the cells of the report, and `first` is the one most worth showing.
pub(super) fn of(plan: &Plan, shown: &[CellId], first: CellId) -> Option<Curves> {
    let place =
        |id: CellId, name: &str| match plan.cells[id].point.iter().find(|(knob, _)| knob == name) {
            Some((_, Value::Number(value))) => Some(*value),
            _ => None,
        };
    let sides = plan.versus.iter().flat_map(|versus| &versus.sides);
    let situations = plan.situations.iter().filter(|name| sides.clone().all(|side| side != *name));
    let knobs =
        situations.map(String::as_str).chain(plan.targets.iter().flat_map(|target| target.names()));
    let size = |name: &str| {
        shown
            .iter()
            .filter_map(|&id| place(id, name))
            .map(f64::to_bits)
            .collect::<HashSet<_>>()
            .len()
    };
    let knob =
        knobs.max_by_key(|name| size(name)).filter(|name| size(name) >= FEWEST_POINTS)?.to_owned();

    let mut lines = pools(&plan.cells, shown.iter().copied(), std::slice::from_ref(&knob));
    lines.retain(|line| line.len() > 1);
    if lines.len() > MOST_SERIES {
        let candidate = plan.cells[first].candidate;
        let is_first =
            |line: &CellPool| line.iter().any(|&id| plan.cells[id].candidate == candidate);
        lines.retain(is_first);
        lines.truncate(MOST_SERIES);
    }
    let all = Some(lines.concat()).filter(|all| !all.is_empty())?;
    let is_one_arm = all.iter().all(|&id| plan.cells[id].arm == plan.cells[all[0]].arm);
    let shared = plan.shared_point(&all);
    let series = |line: &CellPool| {
        let own = plan.shared_point(line).into_iter().filter(|pair| !shared.contains(pair));
        let own = own.map(|(knob, value)| {
            if value.as_text().is_some() { value.to_string() } else { format!("{knob}={value}") }
        });
        let arm = plan.cells[line[0]].arm.clone().filter(|_| !is_one_arm);
        let mut points: Vec<_> = line
            .iter()
            .filter_map(|&id| place(id, &knob).zip(shown.binary_search(&id).ok()))
            .collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        (arm.into_iter().chain(own).collect::<Vec<_>>().join(", "), points)
    };
    let name = if is_one_arm { plan.name_of(&all) } else { String::new() };
    Some(Curves { series: lines.iter().map(series).collect(), knob, name })
}
