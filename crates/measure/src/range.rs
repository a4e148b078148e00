//! What an expression's value is known to lie in, whatever the run.

use sweepgate_spec::{Arithmetic, Expr, ListFunction, versus};
use sweepgate_stats::Interval;

use crate::evaluate::Evaluator;

/// By interval arithmetic, from each metric's `range` and the constants in `least` and `greatest`.
pub(crate) fn range_of(evaluator: &Evaluator, expr: &Expr, is_two_sided: bool) -> Interval {
    let known = &mut Vec::new();
    // Derived metrics follow those that they use, so nothing recurses from one into another.
    let used =
        |metric: &&sweepgate_spec::MetricSpec| metric.range.is_some() || metric.expr.is_some();
    for metric in evaluator.plan().metrics.iter().filter(used) {
        let [low, high] = metric.range.unwrap_or(Interval::UNBOUNDED.ends());
        let derived = metric.expr.as_ref().map_or(Interval::UNBOUNDED, |e| of(evaluator, known, e));
        known.push((
            &*metric.name,
            Interval { low: low.max(derived.low), high: high.min(derived.high) },
        ));
    }
    known.extend(is_two_sided.then_some((versus::SCORE, Interval::UNIT)));
    of(evaluator, known, expr)
}

fn of(evaluator: &Evaluator, known: &[(&str, Interval)], expr: &Expr) -> Interval {
    let range = |expr| of(evaluator, known, expr);
    let point = |value: f64| Interval { low: value, high: value };
    let knob = |name: &str| evaluator.knobs().get(name)?.as_number().map(point);
    match expr {
        Expr::Constant(value) => value.as_number().map(point),
        Expr::Knob(name) => knob(name),
        Expr::Name(name) => match known.iter().rfind(|(metric, _)| {
            evaluator.plan().metric(name).map_or(&**name, |m| &m.name) == *metric
        }) {
            Some((_, range)) => Some(*range),
            None if evaluator.is_fixed(expr) => knob(name),
            None => evaluator.metric(name).is_condition().then_some(Interval::UNIT),
        },
        Expr::Negate(inner) => Some(range(inner).times(-1.0)),
        Expr::Arithmetic(op, a, b) => arithmetic(*op, range(a), range(b)),
        Expr::OfList(ListFunction::Size, _) => Some(Interval { low: 0.0, high: f64::INFINITY }),
        other => other.is_logical().then_some(Interval::UNIT),
    }
    .unwrap_or(Interval::UNBOUNDED)
}

fn arithmetic(op: Arithmetic, a: Interval, b: Interval) -> Option<Interval> {
    let product = |b: Interval| {
        let (first, second) = (a.times(b.low), a.times(b.high));
        first.including(second.low).including(second.high)
    };
    Some(match op {
        Arithmetic::Add => a.minus(b.times(-1.0)),
        Arithmetic::Subtract => a.minus(b),
        Arithmetic::Multiply => product(b),
        Arithmetic::Divide if b.contains(0.0) => return None,
        Arithmetic::Divide => product(Interval { low: b.high.recip(), high: b.low.recip() }),
        Arithmetic::Least | Arithmetic::Greatest => {
            Interval { low: op.apply(a.low, b.low), high: op.apply(a.high, b.high) }
        }
    })
}
