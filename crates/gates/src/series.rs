//! Columns of values, and the operations of the expression language on them.
//!
//! A capped run's value is only a lower bound. That doubt is carried through arithmetic and
//! comparisons, so `least(survival_s, 360)` and `survival_s >= 180` come out exact again.

use sweepgate_core::{MetricKind, Value, Values};
use sweepgate_spec::{Arithmetic, Comparison, Side};

/// An expression's value in each run.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// NaN where a run has none. A condition is 0 or 1.
    pub values: Vec<f64>,
    /// Per run, the ways in which the true value may differ. Empty if every value is exact.
    doubts: Vec<Doubt>,
    /// Every value as it was, where some are labels.
    labels: Option<Vec<Option<Value>>>,
    is_condition: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Doubt {
    higher: bool,
    lower: bool,
}

impl Doubt {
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
    doubt: Doubt,
}

impl Operand {
    fn floor(self) -> f64 {
        if self.doubt.lower { f64::NEG_INFINITY } else { self.value }
    }

    fn ceiling(self) -> f64 {
        if self.doubt.higher { f64::INFINITY } else { self.value }
    }
}

impl Series {
    /// Whether the true value in `row` may lie further to `side` than the recorded one.
    pub fn may_be(&self, side: Side, row: usize) -> bool {
        self.doubts.get(row).is_some_and(|d| if side == Side::Above { d.higher } else { d.lower })
    }

    pub fn is_exact(&self) -> bool {
        self.doubts.is_empty()
    }

    pub fn is_condition(&self) -> bool {
        self.is_condition
    }

    pub fn get(&self, row: usize) -> Option<Value> {
        match (&self.labels, self.values[row]) {
            (Some(labels), _) => labels[row].clone(),
            (None, value) if value.is_nan() => None,
            (None, value) if self.is_condition => Some((value != 0.0).into()),
            (None, value) => Some(value.into()),
        }
    }

    pub(crate) fn of(values: &Values) -> Self {
        let labels = if let Values::Mixed(labels) = values { Some(labels.clone()) } else { None };
        let is_condition = values.kind() == Some(MetricKind::Bool);
        Self { values: values.numbers().into_owned(), doubts: Vec::new(), labels, is_condition }
    }

    pub(crate) fn constant(value: Option<&Value>, len: usize) -> Self {
        Self {
            values: vec![value.and_then(Value::as_number).unwrap_or(f64::NAN); len],
            doubts: Vec::new(),
            labels: value.and_then(Value::as_text).map(|_| vec![value.cloned(); len]),
            is_condition: matches!(value, Some(Value::Bool(_))),
        }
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
        let doubt = |row: usize| {
            let higher = is_stopped(row, self.values[row]);
            self.operand(row).doubt.or(Doubt { higher, lower: false })
        };
        let doubts: Vec<Doubt> = (0..self.values.len()).map(doubt).collect();
        self.with_doubts(doubts.into_iter())
    }

    /// These values, in doubt wherever `other` is.
    pub(crate) fn doubted_like(&self, other: &Self) -> Self {
        Self { doubts: other.doubts.clone(), ..self.clone() }
    }

    fn operand(&self, row: usize) -> Operand {
        Operand {
            value: self.values[row],
            doubt: self.doubts.get(row).copied().unwrap_or_default(),
        }
    }

    fn with_doubts(mut self, doubts: impl Iterator<Item = Doubt>) -> Self {
        self.doubts = doubts.collect();
        if self.doubts.iter().all(|&doubt| doubt == Doubt::default()) {
            self.doubts = Vec::new();
        }
        self
    }

    fn combine(
        a: &Self,
        b: &Self,
        value: impl Fn(f64, f64) -> f64,
        doubt: impl Fn(Operand, Operand) -> Doubt,
    ) -> Self {
        let values = a.values.iter().zip(&b.values).map(|(&a, &b)| value(a, b)).collect();
        let rows = if a.is_exact() && b.is_exact() { 0 } else { a.values.len() };
        Self { values, ..Self::default() }
            .with_doubts((0..rows).map(|row| doubt(a.operand(row), b.operand(row))))
    }

    pub(crate) fn arithmetic(op: Arithmetic, a: &Self, b: &Self, fixed_numerator: bool) -> Self {
        let doubt = |a: Operand, b: Operand| match op {
            Arithmetic::Add => a.doubt.or(b.doubt),
            Arithmetic::Subtract => a.doubt.or(b.doubt.times(-1.0)),
            Arithmetic::Multiply => a.doubt.times(b.value).or(b.doubt.times(a.value)),
            Arithmetic::Divide if fixed_numerator => b.doubt.times(-a.value),
            // A count over a capped time is the pace during the time seen, which is known.
            Arithmetic::Divide if b.doubt.higher => Doubt::default(),
            Arithmetic::Divide => a.doubt.times(b.value).or(b.doubt.times(-a.value)),
            Arithmetic::Least | Arithmetic::Greatest => Doubt {
                higher: op.apply(a.ceiling(), b.ceiling()) > op.apply(a.value, b.value),
                lower: op.apply(a.floor(), b.floor()) < op.apply(a.value, b.value),
            },
        };
        Self::combine(a, b, |a, b| op.apply(a, b), doubt)
    }

    pub(crate) fn compare(op: Comparison, a: &Self, b: &Self) -> Self {
        if a.labels.is_some() || b.labels.is_some() {
            let holds = |row| op.of_values(&a.get(row)?, &b.get(row)?).map(f64::from);
            let values = (0..a.values.len()).map(|row| holds(row).unwrap_or(f64::NAN)).collect();
            return Self { values, is_condition: true, ..Self::default() };
        }
        // An infinite value counts as missing, or a division by zero would pass `x > 5`.
        let value = |a: f64, b: f64| {
            if a.is_finite() && b.is_finite() { op.holds(a, b).into() } else { f64::NAN }
        };
        let doubt = |a: Operand, b: Operand| {
            // `survival_s == 360` asks about the recorded value.
            let holds = op.holds(a.value, b.value);
            let ends = [op.holds(a.ceiling(), b.floor()), op.holds(a.floor(), b.ceiling())];
            let may_flip = !op.is_equality() && ends.contains(&!holds);
            Doubt { higher: may_flip && !holds, lower: may_flip && holds }
        };
        Self { is_condition: true, ..Self::combine(a, b, value, doubt) }
    }

    /// `and` when `decisive` is false, `or` when it is true. A decisive operand settles the result
    /// even if the other is missing, so `boss_seen and boss_s < 200` needs no `boss_s` without a boss.
    pub(crate) fn logic(decisive: bool, a: &Self, b: &Self) -> Self {
        let value = |a: f64, b: f64| match [a, b] {
            both if both.iter().any(|v| !v.is_nan() && (*v != 0.0) == decisive) => decisive.into(),
            both if both.iter().any(|v| v.is_nan()) => f64::NAN,
            _ => (!decisive).into(),
        };
        let doubt = |a: Operand, b: Operand| {
            let [best, worst] = [Operand::ceiling, Operand::floor]
                .map(|end| value(end(a).clamp(0.0, 1.0), end(b).clamp(0.0, 1.0)));
            Doubt { higher: best > value(a.value, b.value), lower: worst < value(a.value, b.value) }
        };
        Self { is_condition: true, ..Self::combine(a, b, value, doubt) }
    }
}
