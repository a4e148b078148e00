//! Holds what a spec says of the game against its runs.

use sweepgate_core::text::{did_you_mean, list};
use sweepgate_core::{RunTable, Value};
use sweepgate_spec::metric_name::{is_pattern, possible_suppliers, supplies, with_key};
use sweepgate_spec::{Cell, Expr, Plan};

use crate::evaluate::Evaluator;
use crate::variation::Variation;
use crate::{labels, lists};

/// Finds a name or label that no run has, a value outside its `range`, and chance in a game that is
/// declared `deterministic`. Any of them would make an estimate from `exprs` wrong. Returns warnings.
pub fn audit<'e>(
    plan: &'e Plan,
    exprs: impl IntoIterator<Item = &'e Expr>,
    cells: &[(&Cell, &RunTable)],
) -> Result<Vec<String>, String> {
    let derived = plan.metrics.iter().flat_map(|metric| [&metric.expr, &metric.censored_when]);
    let exprs: Vec<&Expr> = exprs.into_iter().chain(derived.flatten()).collect();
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
        cells.iter().any(|(_, table)| has(table, name))
            || plan.metrics.iter().any(|metric| metric.name == *name && !is_pattern(name))
            || plan.provides(name)
            || cells.iter().any(|(cell, _)| cell.set.contains_key(*name))
    };
    let unknown = exprs.iter().flat_map(|expr| expr.names()).find(|name| !is_known(name));
    let (Some(name), Some(first)) = (unknown, printed.next()) else { return Ok(()) };
    let printed: std::collections::BTreeSet<&str> = printed.chain([first]).collect();
    let help = did_you_mean(name, &printed).unwrap_or(format!("the runs have {}", list(&printed)));
    Err(format!("unknown metric `{name}`; {help}"))
}

fn has(table: &RunTable, name: &str) -> bool {
    let (starts, outer) = possible_suppliers(name);
    let under = table.columns_under(outer).map(|column| &*column.name);
    let mut related = starts.filter(|start| table.column(start).is_some()).chain(under);
    related.any(|printed| supplies(printed, name))
}

fn check_ranges(plan: &Plan, cell: &Cell, table: &RunTable) -> Result<(), String> {
    const WIDEN: &str = "widen the range, or list that value under `missing`";
    let mut ranges = Vec::new();
    for (name, range) in plan.metrics.iter().filter_map(|m| Some((&m.name, m.range?))) {
        let names = match is_pattern(name) {
            true => lists::keys(name, [table]).iter().map(|key| with_key(name, key)).collect(),
            false => vec![name.clone()],
        };
        ranges.extend(
            names.into_iter().map(|name| (Expr::Name(name), range, "its `range` of", WIDEN)),
        );
    }
    let score =
        "write `versus.score` as a condition, such as `winner == 1`, or with 0.5 for a draw";
    ranges.extend(
        plan.versus.iter().map(|v| (v.score.clone(), [0.0, 1.0], "a score's range of", score)),
    );
    let mut evaluator = None;
    for (expr, [low, high], whose, help) in ranges {
        let values =
            evaluator.get_or_insert_with(|| Evaluator::new(plan, cell, table)).evaluate(&expr);
        let is_outside = |value: &f64| value.is_finite() && !(low..=high).contains(value);
        if let Some(row) = values.values.iter().position(is_outside) {
            let [value, low, high] = [values.values[row], low, high].map(Value::Number);
            let (seed, cell) = (table.seeds()[row], &cell.name);
            return Err(format!(
                "`{expr}` is {value} on seed {seed} of `{cell}`, outside {whose} {low} to {high}; {help}"
            ));
        }
    }
    Ok(())
}
