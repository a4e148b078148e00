//! Labels that a spec asks about and no run has.
//!
//! With a misspelt label, `rate(end == "dide") < 5%` would pass whatever the game does.

use std::collections::BTreeSet;

use sweepgate_core::text::{closest, list};
use sweepgate_core::{RunTable, Value};
use sweepgate_spec::versus::{PLAYER, RIVAL};
use sweepgate_spec::{Cell, Comparison, Expr, Plan, items_in};

use crate::evaluate::Evaluator;

/// An error for such a label that is near one which runs have, and a warning for any other.
pub(crate) fn check(
    plan: &Plan,
    exprs: &[&Expr],
    cells: &[(&Cell, &RunTable)],
) -> Result<Vec<String>, String> {
    let mut warnings = Vec::new();
    for (metric, label) in asked_about(exprs) {
        let declared = plan.metric(metric).map(|metric| &metric.labels[..]).unwrap_or_default();
        if declared.iter().any(|known| known == label) {
            continue;
        }
        if let Some(twin) = in_another_case(metric, label, cells) {
            return Err(format!(
                "the spec compares `{metric}` with `{label}`, and runs have `{twin}`; did you mean \
                 `{twin}`? Print one spelling if they are one label; if they are two, list both \
                 under `metrics: {{{metric}: {{labels: [...]}}}}`"
            ));
        }
        let Some(mut seen) = labels_besides(plan, metric, label, cells) else { continue };
        seen.extend(declared.iter().cloned());
        // `boss3` is another boss than `boss2`, not a slip for it.
        let letters = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
        if let Some(near) = closest(label, seen.iter().filter(|s| letters(s) != letters(label))) {
            return Err(format!(
                "no run has `{metric}` equal to `{label}`; did you mean `{near}`? If the game can \
                 give `{label}` too, list it under `metrics: {{{metric}: {{labels: [...]}}}}`"
            ));
        }
        if !seen.is_empty() {
            warnings.push(format!(
                "no run has `{metric}` equal to `{label}`; check its spelling against {}",
                list(&seen)
            ));
        }
    }
    Ok(warnings)
}

/// A label of some run that differs from `label` only in letter case, and so would go uncounted.
fn in_another_case(metric: &str, label: &str, cells: &[(&Cell, &RunTable)]) -> Option<Value> {
    let lower = |text: &str| text.chars().flat_map(char::to_lowercase).collect::<String>();
    let folded = lower(label);
    let is_twin = |text: &str| text.len() == label.len() && text != label && lower(text) == folded;
    let columns = cells.iter().filter_map(|(_, table)| table.column(metric));
    let mut values = columns.flat_map(|values| (0..values.len()).filter_map(|row| values.get(row)));
    values.find(|value| value.as_text().is_some_and(is_twin))
}

/// The values that runs have for `metric`; `None` if one of them is `label`.
fn labels_besides(
    plan: &Plan,
    metric: &str,
    label: &str,
    cells: &[(&Cell, &RunTable)],
) -> Option<BTreeSet<String>> {
    let asked = Value::from(label);
    let is_asked = |value: &Value| Comparison::Equal.of_values(value, &asked) == Some(true);
    let mut seen = BTreeSet::new();
    let names = match &plan.versus {
        Some(versus) if [PLAYER, RIVAL].contains(&metric) => versus.sides.to_vec(),
        _ => vec![metric.to_owned()],
    };
    for (cell, table, name) in cells.iter().flat_map(|(c, t)| names.iter().map(move |n| (c, t, n)))
    {
        let values = Evaluator::new(plan, cell, table).metric(name);
        let values: Vec<Value> = (0..table.len()).filter_map(|row| values.get(row)).collect();
        for value in values.iter().flat_map(items_in) {
            // A boolean that is never true is no sign of a misspelt `yes`.
            if is_asked(value) || matches!(*value, Value::Bool(flag) if is_asked(&(!flag).into())) {
                return None;
            }
            if value.as_text().is_none_or(|label| !seen.contains(label)) {
                seen.insert(value.to_string());
            }
        }
    }
    Some(seen)
}

/// Each name that is compared with a label, and that label.
fn asked_about<'a>(exprs: &[&'a Expr]) -> BTreeSet<(&'a str, &'a str)> {
    let mut found = BTreeSet::new();
    for expr in exprs {
        expr.walk(&mut |part| {
            let (Expr::Compare(_, a, b) | Expr::In(a, b)) = part else { return };
            if let (Expr::Name(name), Expr::Constant(Value::Text(label)))
            | (Expr::Constant(Value::Text(label)), Expr::Name(name)) = (&**a, &**b)
            {
                found.insert((name.as_str(), &**label));
            }
        });
    }
    found
}
