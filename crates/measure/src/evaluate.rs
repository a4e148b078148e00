//! Evaluates expressions over a cell's runs, a column at a time.

use std::cell::{self, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use sweepgate_core::{KnobValues, MetricKind, RunTable, Value, Values};
use sweepgate_spec::{Arithmetic, Cell, Comparison, Expr, MetricSpec, Plan};

use crate::evaluated::Evaluated;
use crate::lists;

/// Evaluates expressions over one table. A name is a derived metric, a column, part of a list or a knob,
/// in that order; any other name is missing in every run.
pub struct Evaluator<'a> {
    plan: &'a Plan,
    table: &'a RunTable,
    knobs: KnobValues,
    /// The same table read with no value censored, which is what `censored_when` is asked of. `None` in
    /// that evaluator itself.
    recorded: Option<OnceCell<Box<Evaluator<'a>>>>,
    metrics: RefCell<HashMap<String, Rc<Evaluated>>>,
    /// The position among the plan's metrics of the one that is being derived.
    deriving: cell::Cell<Option<usize>>,
}

impl<'a> Evaluator<'a> {
    /// Evaluates nothing until it is asked for.
    pub fn new(plan: &'a Plan, cell: &Cell, table: &'a RunTable) -> Self {
        Self {
            recorded: Some(OnceCell::new()),
            ..Self::uncensored(plan, plan.knobs_of(cell), table)
        }
    }

    fn uncensored(plan: &'a Plan, knobs: KnobValues, table: &'a RunTable) -> Self {
        let (metrics, deriving) = Default::default();
        Self { plan, table, knobs, recorded: None, metrics, deriving }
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
        // A derived metric sees only those before it. An exported table has a column for the others.
        if let Some(deriving) = self.deriving.get()
            && self.position_if_derived(name).is_some_and(|at| at >= deriving)
        {
            return Rc::new(self.read(name));
        }
        if let Some(evaluated) = self.metrics.borrow().get(name) {
            return Rc::clone(evaluated);
        }
        match self.position_if_derived(name) {
            Some(at) => self.derive(at),
            None => self.keep(name, self.read(name)),
        }
        Rc::clone(&self.metrics.borrow()[name])
    }

    /// The values of a sparse or absent metric by row, if they are all that [`metric`](Self::metric)
    /// would give, which takes a pass over every run.
    pub(crate) fn sparse_values(&self, name: &str) -> Option<&'a [(usize, Value)]> {
        let entries = match self.column(name) {
            Some(Values::Sparse(values)) => values.entries(),
            None if !self.knobs.contains_key(name) => &[],
            _ => return None,
        };
        let stands_alone = self.plan.metric(name).is_none_or(MetricSpec::is_as_recorded)
            && self.table.columns_under(name).next().is_none()
            && lists::holder(self.table, name).is_none();
        stands_alone.then_some(entries)
    }

    fn column(&self, name: &str) -> Option<&'a Values> {
        self.table.column(name).or_else(|| self.table.column(&format!("metric.{name}")))
    }

    /// A name that is not derived.
    fn read(&self, name: &str) -> Evaluated {
        let (spec, column) = (self.plan.metric(name), self.column(name).map(Values::dense));
        let evaluated = match column.as_deref() {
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
        self.as_specified(evaluated, spec)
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

    fn position_if_derived(&self, name: &str) -> Option<usize> {
        self.plan.metrics.iter().position(|metric| metric.expr.is_some() && metric.name == name)
    }

    /// Derives a metric and those that it uses, in the plan's order, so that evaluation never recurses
    /// from one into another.
    fn derive(&self, at: usize) {
        let (mut needed, mut waiting) = (BTreeMap::new(), vec![at]);
        while let Some(at) = waiting.pop() {
            let metric = &self.plan.metrics[at];
            let is_new = !self.metrics.borrow().contains_key(&metric.name);
            if let Some(expr) = metric.expr.as_ref().filter(|_| is_new)
                && needed.insert(at, expr).is_none()
            {
                let used = expr.names().into_iter().filter_map(|it| self.position_if_derived(it));
                waiting.extend(used.filter(|&used| used < at));
            }
        }
        for (at, expr) in needed {
            let outer = self.deriving.replace(Some(at));
            let evaluated = Rc::unwrap_or_clone(self.evaluate(expr));
            self.deriving.set(outer);
            let metric = &self.plan.metrics[at];
            self.keep(&metric.name, self.as_specified(evaluated, Some(metric)));
        }
    }

    /// A table of runs keeps its knobs in columns.
    fn knob(&self, name: &str) -> Evaluated {
        let column = || self.table.column(&format!("knob.{name}")).or(self.table.column(name));
        match (self.knobs.get(name), column()) {
            (None, Some(values)) => Evaluated::of(values),
            (value, _) => Evaluated::constant(value, self.table.len()),
        }
    }

    fn keep(&self, name: &str, evaluated: Evaluated) {
        self.metrics.borrow_mut().insert(name.to_owned(), Rc::new(evaluated));
    }

    fn as_specified(&self, evaluated: Evaluated, spec: Option<&MetricSpec>) -> Evaluated {
        let Some(spec) = spec else { return evaluated };
        // A sentinel says that there is no value, which is not the same as an absent key.
        let mut evaluated = spec.absent.iter().fold(evaluated, Evaluated::or);
        evaluated.drop_sentinels(&spec.missing);
        self.censor(evaluated, spec)
    }

    fn censor(&self, evaluated: Evaluated, spec: &MetricSpec) -> Evaluated {
        let cap = spec.cap_given(&self.knobs);
        let Some(recorded) =
            self.recorded.as_ref().filter(|_| cap.is_some() || spec.censored_when.is_some())
        else {
            return evaluated;
        };
        let uncensored = || Self::uncensored(self.plan, self.knobs.clone(), self.table).into();
        let stopped = (spec.censored_when.as_ref())
            .map(|condition| recorded.get_or_init(uncensored).evaluate(condition));
        evaluated.censored(|row, value| {
            // A run that does not say whether it was stopped may have been.
            cap.is_some_and(|cap| value >= cap)
                || stopped.as_ref().is_some_and(|s| s.values[row] != 0.0 && !value.is_nan())
        })
    }
}
