//! Holds what a spec says of the game against its runs.

use sweepgate_core::text::{did_you_mean, list};
use sweepgate_core::{RunTable, Value};
use sweepgate_spec::{Cell, Expr, Plan, Stat};

use crate::evaluate::Evaluator;
use crate::labels;
use crate::variation::Variation;

/// Finds a name or label that no run has, a value outside its `range`, and chance in a game that is
/// declared `deterministic`. Any of them would make an estimate of `stats` wrong. Returns warnings.
pub fn audit(
    plan: &Plan,
    stats: &[&Stat],
    cells: &[(&Cell, &RunTable)],
) -> Result<Vec<String>, String> {
    let derived = plan.metrics.iter().flat_map(|metric| [&metric.expr, &metric.censored_when]);
    let exprs: Vec<&Expr> =
        stats.iter().flat_map(|stat| stat.arguments()).chain(derived.flatten()).collect();
    check_names(plan, &exprs, cells)?;
    for &(cell, table) in cells {
        check_ranges(plan, cell, table)?;
        if plan.deterministic
            && let Variation::Varies { metric, seeds: [a, b] } =
                Variation::of(plan, table, 0..table.len())
        {
            return Err(format!(
                "the spec says `deterministic: true`, but in `{}`, `{metric}` differs between seeds \
                 {a} and {b}; remove that line, or `ignore` the metric if it is a clock",
                cell.name
            ));
        }
    }
    labels::check(plan, &exprs, cells)
}

/// A command's metrics are unknown until it has run, so a misspelt one shows only then.
fn check_names(plan: &Plan, exprs: &[&Expr], cells: &[(&Cell, &RunTable)]) -> Result<(), String> {
    let mut printed = cells.iter().flat_map(|(_, table)| table.columns()).map(|c| &*c.name);
    let is_known = |name: &&str| {
        plan.metric(name).is_some()
            || printed.clone().any(|printed| printed == *name)
            || cells.iter().any(|(cell, _)| plan.knobs_of(cell).contains_key(*name))
    };
    let unknown = exprs.iter().flat_map(|expr| expr.names()).find(|name| !is_known(name));
    let (Some(name), Some(first)) = (unknown, printed.next()) else { return Ok(()) };
    let printed: std::collections::BTreeSet<&str> = printed.chain([first]).collect();
    let help = did_you_mean(name, &printed).unwrap_or(format!("the runs have {}", list(&printed)));
    Err(format!("unknown metric `{name}`; {help}"))
}

fn check_ranges(plan: &Plan, cell: &Cell, table: &RunTable) -> Result<(), String> {
    let mut evaluator = None;
    for (metric, [low, high]) in plan.metrics.iter().filter_map(|m| Some((&m.name, m.range?))) {
        let values =
            evaluator.get_or_insert_with(|| Evaluator::new(plan, cell, table)).metric(metric);
        let is_outside = |value: &f64| value.is_finite() && !(low..=high).contains(value);
        if let Some(row) = values.values.iter().position(is_outside) {
            let [value, low, high] = [values.values[row], low, high].map(Value::Number);
            return Err(format!(
                "`{metric}` is {value} on seed {} of `{}`, outside its `range` of {low} to {high}; \
                 widen the range, or list that value under `missing`",
                table.seeds()[row],
                cell.name
            ));
        }
    }
    Ok(())
}
