//! Labels that a gate asks about and no run has.
//!
//! With a misspelt label, `rate(end == "dide") < 5%` would pass whatever the game does.

use std::collections::BTreeSet;

use sweepgate_core::Value;
use sweepgate_core::text::list;
use sweepgate_gates::Runs;
use sweepgate_spec::{Comparison, Expr, Plan};

/// A warning for each such label.
pub(crate) fn unseen(plan: &Plan, runs: &Runs) -> Vec<String> {
    let warning = |(metric, label): (&str, &str)| {
        let asked = Value::from(label);
        let is_asked = |value: Value| Comparison::Equal.of_values(&value, &asked) == Some(true);
        let mut seen = BTreeSet::new();
        for table in runs {
            let Some(values) = table.column(metric) else { continue };
            for value in (0..table.len()).filter_map(|row| values.get(row)) {
                // A boolean that is never true is no sign of a misspelt `yes`.
                let is_its_opposite =
                    matches!(value, Value::Bool(flag) if is_asked((!flag).into()));
                if is_its_opposite || is_asked(value.clone()) {
                    return None;
                }
                seen.insert(value.to_string());
            }
        }
        (!seen.is_empty()).then(|| {
            format!(
                "no run has `{metric}` equal to `{label}`; check its spelling against {}",
                list(&seen)
            )
        })
    };
    asked_about(plan).into_iter().filter_map(warning).collect()
}

/// Each name that is compared with a label, and that label.
fn asked_about(plan: &Plan) -> BTreeSet<(&str, &str)> {
    let gated = plan.gates.iter().filter_map(|gate| gate.check.stat());
    let derived = plan.metrics.iter().filter_map(|metric| metric.expr.as_ref());
    let mut found = BTreeSet::new();
    for expr in gated.flat_map(|stat| stat.arguments()).chain(derived) {
        expr.walk(&mut |part| {
            let Expr::Compare(_, a, b) = part else { return };
            if let (Expr::Name(name), Expr::Constant(Value::Text(label)))
            | (Expr::Constant(Value::Text(label)), Expr::Name(name)) = (&**a, &**b)
            {
                found.insert((name.as_str(), &**label));
            }
        });
    }
    found
}
