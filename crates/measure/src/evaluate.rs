//! Evaluates expressions over a cell's runs, a column at a time.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use sweepgate_core::{KnobValues, RunTable};
use sweepgate_spec::{Arithmetic, Cell, Comparison, Expr, MetricSpec, Plan};

use crate::evaluated::Evaluated;

/// Evaluates expressions over one table. A name is a derived metric, a column or a knob, in that
/// order; any other name is missing in every run.
pub struct Evaluator<'a> {
    plan: &'a Plan,
    table: &'a RunTable,
    knobs: KnobValues,
    /// The same table read with no value censored, which is what `censored_when` is asked of.
    recorded: Option<Box<Evaluator<'a>>>,
    metrics: RefCell<HashMap<String, Rc<Evaluated>>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(plan: &'a Plan, cell: &Cell, table: &'a RunTable) -> Self {
        let plain =
            |knobs| Self { plan, table, knobs, recorded: None, metrics: RefCell::default() };
        let knobs = plan.knobs_of(cell);
        let censors = plan.metrics.iter().any(|m| m.cap.is_some() || m.censored_when.is_some());
        let recorded = censors.then(|| plain(knobs.clone()).with_derived().into());
        Self { recorded, ..plain(knobs) }.with_derived()
    }

    pub(crate) fn plan(&self) -> &'a Plan {
        self.plan
    }

    pub fn table(&self) -> &'a RunTable {
        self.table
    }

    pub fn knobs(&self) -> &KnobValues {
        &self.knobs
    }

    pub fn evaluate(&self, expr: &Expr) -> Rc<Evaluated> {
        let constant = |value: f64| Evaluated::constant(Some(&value.into()), self.table.len());
        Rc::new(match expr {
            Expr::Name(name) => return self.metric(name),
            Expr::Knob(name) => self.knob(name),
            Expr::Constant(value) => Evaluated::constant(Some(value), self.table.len()),
            Expr::Negate(a) => {
                Evaluated::arithmetic(Arithmetic::Subtract, &constant(0.0), &self.evaluate(a), true)
            }
            Expr::Not(a) => {
                Evaluated::compare(Comparison::AtMost, &self.evaluate(a), &constant(0.0))
            }
            Expr::Arithmetic(op, a, b) => {
                Evaluated::arithmetic(*op, &self.evaluate(a), &self.evaluate(b), self.is_fixed(a))
            }
            Expr::Compare(op, a, b) => {
                Evaluated::compare(*op, &self.evaluate(a), &self.evaluate(b))
            }
            Expr::And(a, b) => Evaluated::logic(false, &self.evaluate(a), &self.evaluate(b)),
            Expr::Or(a, b) => Evaluated::logic(true, &self.evaluate(a), &self.evaluate(b)),
        })
    }

    pub fn metric(&self, name: &str) -> Rc<Evaluated> {
        if let Some(evaluated) = self.metrics.borrow().get(name) {
            return Rc::clone(evaluated);
        }
        let spec = self.plan.metric(name);
        let column =
            self.table.column(name).or_else(|| self.table.column(&format!("metric.{name}")));
        let evaluated = match column {
            Some(values) => Evaluated::of(values),
            None if spec.is_some() => Evaluated::constant(None, self.table.len()),
            None => self.knob(name),
        };
        self.keep(name, evaluated, spec)
    }

    /// Whether `expr` uses no metric, and so is the same however long a run goes on.
    pub(crate) fn is_fixed(&self, expr: &Expr) -> bool {
        let is_metric =
            |name: &str| self.plan.metric(name).is_some() || self.table.column(name).is_some();
        !expr.names().into_iter().any(is_metric)
    }

    /// In the plan's order, so that evaluation never recurses from one metric into another.
    fn with_derived(self) -> Self {
        for metric in &self.plan.metrics {
            if let Some(expr) = &metric.expr {
                self.keep(&metric.name, Rc::unwrap_or_clone(self.evaluate(expr)), Some(metric));
            }
        }
        self
    }

    /// A table of runs keeps its knobs in columns.
    fn knob(&self, name: &str) -> Evaluated {
        let column = || self.table.column(&format!("knob.{name}")).or(self.table.column(name));
        match (self.knobs.get(name), column()) {
            (None, Some(values)) => Evaluated::of(values),
            (value, _) => Evaluated::constant(value, self.table.len()),
        }
    }

    fn keep(
        &self,
        name: &str,
        mut evaluated: Evaluated,
        spec: Option<&MetricSpec>,
    ) -> Rc<Evaluated> {
        if let Some(spec) = spec {
            evaluated.drop_sentinels(&spec.missing);
            evaluated = self.censor(evaluated, spec);
        }
        let evaluated = Rc::new(evaluated);
        self.metrics.borrow_mut().insert(name.to_owned(), Rc::clone(&evaluated));
        evaluated
    }

    fn censor(&self, evaluated: Evaluated, spec: &MetricSpec) -> Evaluated {
        let cap = spec.cap_given(&self.knobs);
        let Some(recorded) =
            self.recorded.as_ref().filter(|_| cap.is_some() || spec.censored_when.is_some())
        else {
            return evaluated;
        };
        let stopped = spec.censored_when.as_ref().map(|condition| recorded.evaluate(condition));
        evaluated.censored(|row, value| {
            // A run that does not say whether it was stopped may have been.
            cap.is_some_and(|cap| value >= cap)
                || stopped.as_ref().is_some_and(|s| s.values[row] != 0.0 && !value.is_nan())
        })
    }
}
