//! Named targets, whose value depends on knobs.

use sweepgate_core::text::list;
use sweepgate_core::{KnobValues, Value};

use crate::scalar::tidy;
use crate::{Comparison, Expr};

#[derive(Clone, Debug)]
pub struct NamedTarget {
    pub name: String,
    pub rule: TargetRule,
}

#[derive(Clone, Debug)]
pub enum TargetRule {
    Expr(Expr),
    /// A rule for each listed value of a knob. Between two numbers, the target follows a straight line.
    ByKnob(String, Vec<(Value, TargetRule)>),
}

impl NamedTarget {
    pub fn value(&self, knobs: &KnobValues) -> Result<f64, String> {
        self.rule
            .value(knobs)
            .map_err(|why| format!("the target `{}` has no value: {why}", self.name))
    }

    /// The knobs that it depends on.
    pub fn names(&self) -> Vec<&str> {
        let (mut names, mut waiting) = (Vec::new(), vec![&self.rule]);
        while let Some(rule) = waiting.pop() {
            match rule {
                TargetRule::Expr(expr) => expr.walk(&mut |part| {
                    if let Expr::Name(name) | Expr::Knob(name) = part {
                        names.push(name.as_str());
                    }
                }),
                TargetRule::ByKnob(knob, entries) => {
                    names.push(knob);
                    waiting.extend(entries.iter().map(|(_, rule)| rule));
                }
            }
        }
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl TargetRule {
    fn value(&self, knobs: &KnobValues) -> Result<f64, String> {
        let (knob, entries) = match self {
            Self::ByKnob(knob, entries) => (knob, entries),
            Self::Expr(expr) => {
                let number = expr.evaluate(knobs)?.as_number().filter(|number| number.is_finite());
                return number.map(tidy).ok_or_else(|| format!("`{expr}` is not a finite number"));
            }
        };
        let value = knobs.get(knob).ok_or_else(|| format!("knob `{knob}` has no value"))?;
        let is_it = |listed: &Value| Comparison::Equal.of_values(listed, value) == Some(true);
        if let Some((_, rule)) = entries.iter().find(|(listed, _)| is_it(listed)) {
            return rule.value(knobs);
        }
        let nearest = |sign: f64| {
            let away = |listed: &Value| Some(sign * (listed.as_number()? - value.as_number()?));
            let each = entries.iter().filter_map(|(listed, rule)| Some((away(listed)?, rule)));
            each.filter(|(away, _)| *away > 0.0).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let Some(((below, low), (above, high))) = nearest(-1.0).zip(nearest(1.0)) else {
            let listed = list(entries.iter().map(|(listed, _)| listed.to_string()));
            return Err(format!("`{knob}` is `{value}`, and it lists only {listed}"));
        };
        Ok(tidy((low.value(knobs)? * above + high.value(knobs)? * below) / (below + above)))
    }
}
