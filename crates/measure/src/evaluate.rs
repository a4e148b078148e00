//! Evaluates expressions over a cell's runs, a column at a time.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use sweepgate_core::{KnobValues, MetricKind, RunTable, Values};
use sweepgate_spec::{Arithmetic, Cell, Comparison, Expr, MetricSpec, Plan};

use crate::evaluated::Evaluated;
use crate::lists;

/// Evaluates expressions over one table. A name is a derived metric, a column, part of a list or a knob,
/// in that order; any other name is missing in every run.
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
        self.apply(expr, self.table.len(), &|operand| self.evaluate(operand))
    }

    /// The outermost step of `expr`, on operands of `len` rows.
    pub(crate) fn apply(
        &self,
        expr: &Expr,
        len: usize,
        operand: &dyn Fn(&Expr) -> Rc<Evaluated>,
    ) -> Rc<Evaluated> {
        let zero = || Evaluated::constant(Some(&0.0.into()), len);
        Rc::new(match expr {
            Expr::Name(name) => return self.metric(name),
            Expr::Knob(name) => self.knob(name),
            Expr::Constant(value) => Evaluated::constant(Some(value), len),
            Expr::Negate(a) => {
                Evaluated::arithmetic(Arithmetic::Subtract, &zero(), &operand(a), true)
            }
            Expr::Not(a) => Evaluated::compare(Comparison::AtMost, &operand(a), &zero()),
            Expr::Arithmetic(op, a, b) => {
                Evaluated::arithmetic(*op, &operand(a), &operand(b), self.is_fixed(a))
            }
            Expr::Compare(op, a, b) => Evaluated::compare(*op, &operand(a), &operand(b)),
            Expr::And(a, b) => Evaluated::logic(false, &operand(a), &operand(b)),
            Expr::Or(a, b) => Evaluated::logic(true, &operand(a), &operand(b)),
            Expr::In(item, list) => Evaluated::is_in(&operand(item), &operand(list)),
            Expr::OfList(function, list) => Evaluated::of_list(*function, &operand(list)),
        })
    }

    pub fn metric(&self, name: &str) -> Rc<Evaluated> {
        if let Some(evaluated) = self.metrics.borrow().get(name) {
            return Rc::clone(evaluated);
        }
        let spec = self.plan.metric(name);
        let column =
            self.table.column(name).or_else(|| self.table.column(&format!("metric.{name}")));
        let evaluated = match column.map(Values::dense).as_deref() {
            // An array of objects is a column for each field, but an empty one is an empty list.
            Some(values @ Values::Mixed(own))
                if values.kind() == Some(MetricKind::List)
                    && let Some(whole) = lists::assembled(self.table, name) =>
            {
                Evaluated::of_each(
                    own.iter().enumerate().map(|(row, own)| own.clone().or(whole.get(row))),
                )
            }
            Some(values) => Evaluated::of(values),
            None if spec.is_none() && self.knobs.contains_key(name) => self.knob(name),
            None if let Some(part) = lists::item(self.table, name) => part,
            None if let Some(whole) = lists::assembled(self.table, name) => whole,
            None if spec.is_some() => Evaluated::constant(None, self.table.len()),
            None if name == "seed" => Evaluated::of_each(
                self.table.seeds().iter().map(|&seed| Some((seed as f64).into())),
            ),
            None => self.knob(name),
        };
        self.keep(name, evaluated, spec)
    }

    /// Whether `expr` uses no metric, and so is the same however long a run goes on.
    pub(crate) fn is_fixed(&self, expr: &Expr) -> bool {
        let is_knob = |name: &str| {
            self.knobs.contains_key(name)
                && self.plan.metric(name).is_none()
                && self.table.column(name).is_none()
        };
        expr.names().into_iter().all(is_knob)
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
            // A sentinel says that there is no value, which is not the same as an absent key.
            evaluated = spec.absent.iter().fold(evaluated, Evaluated::or);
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
