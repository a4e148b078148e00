//! Finds the knobs in files that a sweep varied, and that changed no run at all.

use std::collections::HashMap;

use sweepgate_gates::Runs;
use sweepgate_measure::compare_runs;
use sweepgate_spec::{Plan, RunSource};

/// A warning for each. Such a knob has most likely never reached the game.
pub(crate) fn warnings(plan: &Plan, runs: &Runs) -> Vec<String> {
    let RunSource::Command(command) = &plan.player else { return Vec::new() };
    let idle = command.patches.knobs().filter(|(name, ..)| is_idle(plan, runs, name));
    idle.map(|(name, file, site)| {
        format!(
            "`{name}` ({}:{}) changed no run, so the game may never read that value; `check` \
             tries it further",
            file.name(),
            site.line()
        )
    })
    .collect()
}

/// Whether some cells differ in `knob` alone, and all such cells have the same runs.
fn is_idle(plan: &Plan, runs: &Runs, knob: &str) -> bool {
    let (mut first_by_others, mut was_compared) = (HashMap::new(), false);
    for (cell, table) in plan.cells.iter().zip(runs).filter(|(cell, _)| plan.is_played(cell)) {
        let mut others = plan.knobs_of(cell);
        others.retain(|name, _| !plan.knobs.is_linked(name));
        let value = others.remove(knob);
        let key = serde_json::json!(others).to_string();
        let (first_value, first) = first_by_others.entry(key).or_insert((value.clone(), table));
        if *first_value != value {
            let identity = compare_runs(first, table, table.seeds(), |name| plan.ignores(name));
            if !identity.differing.is_empty() || first.failures().len() != table.failures().len() {
                return false;
            }
            was_compared |= identity.compared > 0;
        }
    }
    was_compared
}
