//! Columns of values, and the operations of the expression language on them.
//!
//! A capped run's value is only a lower bound. That is carried through arithmetic and
//! comparisons, so `least(survival_s, 360)` and `survival_s >= 180` come out exact again.

use sweepgate_core::{MetricKind, Value, Values};
use sweepgate_spec::{Arithmetic, Comparison, ListFunction, Side, is_in};

/// An expression's value in each run.
#[derive(Clone, Debug, Default)]
pub struct Evaluated {
    /// NaN where a run has none. A condition is 0 or 1.
    pub values: Vec<f64>,
    /// Per run, the ways in which the true value may differ. Empty if every value is exact.
    censoring: Vec<Censoring>,
    /// Every value as it was, where some are labels or lists.
    labels: Option<Vec<Option<Value>>>,
    is_condition: bool,
}

/// The directions in which a true value may differ from the recorded one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Censoring {
    pub higher: bool,
    pub lower: bool,
}

impl Censoring {
    pub fn may_be(self, side: Side) -> bool {
        if side == Side::Above { self.higher } else { self.lower }
    }

    fn or(self, other: Self) -> Self {
        Self { higher: self.higher || other.higher, lower: self.lower || other.lower }
    }

    fn times(self, factor: f64) -> Self {
        match factor {
            0.0 => Self::default(),
            _ if factor < 0.0 => Self { higher: self.lower, lower: self.higher },
            _ => self,
        }
    }
}

/// One run's value, and the range that its true value lies in.
#[derive(Clone, Copy)]
struct Operand {
    value: f64,
    censoring: Censoring,
}

impl Operand {
    fn floor(self) -> f64 {
        if self.censoring.lower { f64::NEG_INFINITY } else { self.value }
    }

    fn ceiling(self) -> f64 {
        if self.censoring.higher { f64::INFINITY } else { self.value }
    }
}

impl Evaluated {
    /// Whether the true value in `row` may lie further to `side` than the recorded one.
    pub fn may_be(&self, side: Side, row: usize) -> bool {
        self.censoring(row).may_be(side)
    }

    #[inline]
    pub(crate) fn censoring(&self, row: usize) -> Censoring {
        self.censoring.get(row).copied().unwrap_or_default()
    }

    pub fn is_exact(&self) -> bool {
        self.censoring.is_empty()
    }

    pub fn is_condition(&self) -> bool {
        self.is_condition
    }

    pub(crate) fn set_condition(&mut self, is_condition: bool) {
        self.is_condition = is_condition;
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<Value> {
        match (&self.labels, self.values[row]) {
            (Some(labels), _) => labels[row].clone(),
            (None, value) if value.is_nan() => None,
            (None, value) if self.is_condition => Some((value != 0.0).into()),
            (None, value) => Some(value.into()),
        }
    }

    pub(crate) fn of(values: &Values) -> Self {
        let values = &*values.dense();
        let labels = if let Values::Mixed(labels) = values { Some(labels.clone()) } else { None };
        let is_condition = values.kind() == Some(MetricKind::Bool);
        Self { values: values.numbers().into_owned(), censoring: Vec::new(), labels, is_condition }
    }

    pub(crate) fn constant(value: Option<&Value>, len: usize) -> Self {
        Self {
            values: vec![value.and_then(Value::as_number).unwrap_or(f64::NAN); len],
            censoring: Vec::new(),
            labels: value.filter(|v| v.as_number().is_none()).map(|_| vec![value.cloned(); len]),
            is_condition: matches!(value, Some(Value::Bool(_))),
        }
    }

    pub(crate) fn of_each(values: impl IntoIterator<Item = Option<Value>>) -> Self {
        let values: Vec<Option<Value>> =
            values.into_iter().map(|value| value.filter(|v| !v.is_missing())).collect();
        let all_are = |kind| values.iter().flatten().all(|value| MetricKind::of(value) == kind);
        let is_plain = all_are(MetricKind::Number) || all_are(MetricKind::Bool);
        let evaluated = Self::of(&Values::Mixed(values));
        if is_plain { Self { labels: None, ..evaluated } } else { evaluated }
    }

    /// The label or list in `row`, without a copy. A number among labels counts as one.
    pub(crate) fn label(&self, row: usize) -> Option<&Value> {
        self.labels.as_ref()?[row].as_ref()
    }

    /// Whether [`values`](Self::values) alone say everything: there is no label and no list.
    pub fn is_plain(&self) -> bool {
        self.labels.is_none()
    }

    pub(crate) fn has_lists(&self) -> bool {
        self.labels.iter().flatten().flatten().any(|value| value.as_list().is_some())
    }

    /// The given rows, in the given order.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            values: pick(&self.values, rows),
            censoring: pick(&self.censoring, rows),
            labels: self.labels.as_ref().map(|labels| pick(labels, rows)),
            is_condition: self.is_condition,
        }
    }

    /// The rows of one part after those of another.
    pub(crate) fn chain(parts: &[Self]) -> Self {
        let rows =
            || parts.iter().flat_map(|part| (0..part.values.len()).map(move |row| (part, row)));
        Self::of_each(rows().map(|(part, row)| part.get(row)))
            .with_censoring(rows().map(|(part, row)| part.censoring(row)))
    }

    /// With `value` wherever there is none.
    pub(crate) fn or(self, value: &Value) -> Self {
        let filled =
            (0..self.values.len()).map(|row| self.get(row).or_else(|| Some(value.clone())));
        Self::of_each(filled).censored_like(&self)
    }

    /// A run without the list has none of its items, as one without a label has none of the labels.
    pub(crate) fn is_in(item: &Self, list: &Self) -> Self {
        let holds = |row| match (list.label(row), item.label(row)) {
            (Some(list), Some(item)) => is_in(item, list),
            _ => item.get(row).zip(list.get(row)).is_some_and(|(item, list)| is_in(&item, &list)),
        };
        let values = (0..item.values.len()).map(|row| holds(row).into()).collect();
        Self { values, is_condition: true, ..Self::default() }
    }

    pub(crate) fn of_list(function: ListFunction, list: &Self) -> Self {
        Self::of_each((0..list.values.len()).map(|row| function.apply(list.label(row)?)))
    }

    pub(crate) fn drop_sentinels(&mut self, sentinels: &[Value]) {
        for row in (0..self.values.len()).filter(|_| !sentinels.is_empty()) {
            if self.get(row).is_some_and(|value| sentinels.contains(&value)) {
                self.values[row] = f64::NAN;
                self.labels.iter_mut().for_each(|labels| labels[row] = None);
            }
        }
    }

    /// Marks as lower bounds the values for which `is_stopped(row, value)` holds.
    pub(crate) fn censored(self, is_stopped: impl Fn(usize, f64) -> bool) -> Self {
        let censoring = |row: usize| {
            let higher = is_stopped(row, self.values[row]);
            self.operand(row).censoring.or(Censoring { higher, lower: false })
        };
        let censoring: Vec<Censoring> = (0..self.values.len()).map(censoring).collect();
        self.with_censoring(censoring.into_iter())
    }

    /// These values, censored wherever `other` is.
    pub(crate) fn censored_like(&self, other: &Self) -> Self {
        Self { censoring: other.censoring.clone(), ..self.clone() }
    }

    fn operand(&self, row: usize) -> Operand {
        Operand { value: self.values[row], censoring: self.censoring(row) }
    }

    fn with_censoring(mut self, censoring: impl Iterator<Item = Censoring>) -> Self {
        self.censoring = censoring.collect();
        if self.censoring.iter().all(|&censoring| censoring == Censoring::default()) {
            self.censoring = Vec::new();
        }
        self
    }

    fn combine(
        a: &Self,
        b: &Self,
        value: impl Fn(f64, f64) -> f64,
        censoring: impl Fn(Operand, Operand) -> Censoring,
    ) -> Self {
        let values = a.values.iter().zip(&b.values).map(|(&a, &b)| value(a, b)).collect();
        let rows = if a.is_exact() && b.is_exact() { 0 } else { a.values.len() };
        Self { values, ..Self::default() }
            .with_censoring((0..rows).map(|row| censoring(a.operand(row), b.operand(row))))
    }

    pub(crate) fn arithmetic(op: Arithmetic, a: &Self, b: &Self, fixed_numerator: bool) -> Self {
        let censoring = |a: Operand, b: Operand| match op {
            Arithmetic::Add => a.censoring.or(b.censoring),
            Arithmetic::Subtract => a.censoring.or(b.censoring.times(-1.0)),
            Arithmetic::Multiply => a.censoring.times(b.value).or(b.censoring.times(a.value)),
            Arithmetic::Divide if fixed_numerator => b.censoring.times(-a.value),
            // A count over a capped time is the pace during the time seen, which is known.
            Arithmetic::Divide if b.censoring.higher => Censoring::default(),
            Arithmetic::Divide => a.censoring.times(b.value).or(b.censoring.times(-a.value)),
            Arithmetic::Least | Arithmetic::Greatest => Censoring {
                higher: op.apply(a.ceiling(), b.ceiling()) > op.apply(a.value, b.value),
                lower: op.apply(a.floor(), b.floor()) < op.apply(a.value, b.value),
            },
        };
        Self::combine(a, b, |a, b| op.apply(a, b), censoring)
    }

    pub(crate) fn compare(op: Comparison, a: &Self, b: &Self) -> Self {
        if a.labels.is_some() || b.labels.is_some() {
            // A run with no label, such as a win with no cause of death, has none of the labels.
            let is_about_labels = op.is_equality() && !a.is_condition && !b.is_condition;
            let holds = |row| match (a.get(row), b.get(row)) {
                (Some(a), Some(b)) => op.of_values(&a, &b).map(f64::from),
                (Some(Value::Number(_)), None) | (None, Some(Value::Number(_))) => None,
                _ => is_about_labels.then_some(f64::from(op == Comparison::NotEqual)),
            };
            let values = (0..a.values.len()).map(|row| holds(row).unwrap_or(f64::NAN)).collect();
            return Self { values, is_condition: true, ..Self::default() };
        }
        // An infinite value counts as missing, or a division by zero would pass `x > 5`.
        let value = |a: f64, b: f64| {
            if a.is_finite() && b.is_finite() { op.holds(a, b).into() } else { f64::NAN }
        };
        let censoring = |a: Operand, b: Operand| {
            // `survival_s == 360` asks about the recorded value.
            let holds = op.holds(a.value, b.value);
            let ends = [op.holds(a.ceiling(), b.floor()), op.holds(a.floor(), b.ceiling())];
            let may_flip = !op.is_equality() && ends.contains(&!holds);
            Censoring { higher: may_flip && !holds, lower: may_flip && holds }
        };
        Self { is_condition: true, ..Self::combine(a, b, value, censoring) }
    }

    /// `and` when `decisive` is false, `or` when it is true. A decisive operand settles the result
    /// even if the other is missing, so `boss_seen and boss_s < 200` needs no `boss_s` without a boss.
    pub(crate) fn logic(decisive: bool, a: &Self, b: &Self) -> Self {
        let value = |a: f64, b: f64| match [a, b] {
            both if both.iter().any(|v| !v.is_nan() && (*v != 0.0) == decisive) => decisive.into(),
            both if both.iter().any(|v| v.is_nan()) => f64::NAN,
            _ => (!decisive).into(),
        };
        let censoring = |a: Operand, b: Operand| {
            let [best, worst] = [Operand::ceiling, Operand::floor]
                .map(|end| value(end(a).clamp(0.0, 1.0), end(b).clamp(0.0, 1.0)));
            Censoring {
                higher: best > value(a.value, b.value),
                lower: worst < value(a.value, b.value),
            }
        };
        Self { is_condition: true, ..Self::combine(a, b, value, censoring) }
    }
}

/// The given rows of `from`, or nothing if it is empty.
pub(crate) fn pick<T: Clone>(from: &[T], rows: &[usize]) -> Vec<T> {
    if from.is_empty() { Vec::new() } else { rows.iter().map(|&row| from[row].clone()).collect() }
}
