//! Tests of whether a cell's metrics moved.

use std::collections::BTreeMap;
use std::sync::Arc;

use sweepgate_core::{MetricKind, RunTable, Value, Values};
use sweepgate_measure::{ChangeTest, LEVEL, Pair, SIGNIFICANT, Slice};
use sweepgate_spec::{Comparison, Expr, ListFunction, items_in};
use sweepgate_stats::Degenerate;

use super::{Both, Effect, StatRole};

/// Each further label costs every other test some power, and a checksum has one for each run.
const MOST_LABELS: usize = 12;

pub(super) struct Effects<'a> {
    tables: Both<&'a RunTable>,
    seeded: bool,
    pub found: Vec<Effect>,
    /// Those in `found`, and those that showed no difference on any seed.
    pub tests: usize,
}

impl<'a> Effects<'a> {
    pub fn new(tables: Both<&'a RunTable>, seeded: bool) -> Self {
        Self { tables, seeded, found: Vec::new(), tests: 0 }
    }

    pub fn test_failures(&mut self) {
        if !(self.tables.before.failures().is_empty() && self.tables.after.failures().is_empty()) {
            let failed = self.pair(true, |table, row| Some(table.has_failed(row).into()));
            self.test("failed runs".to_owned(), ChangeTest::of_level(failed));
        }
    }

    /// A list is tested by its size, its total and the labels in it, not item by item.
    pub fn test_metric(&mut self, metric: &str) {
        let value = |table: &RunTable, row| table.column(metric)?.get(row);
        let name = Expr::Name(metric.to_owned());
        self.test_values(&name, &value);
        let kinds = self.tables.map(|table| table.column(metric).and_then(Values::kind));
        if kinds.before.or(kinds.after) == Some(MetricKind::List) {
            for function in [ListFunction::Size, ListFunction::Total] {
                let of_list = |table: &RunTable, row| function.apply(&value(table, row)?);
                let has_one = |table: &RunTable| {
                    (0..table.len())
                        .all(|row| value(table, row).is_none() || of_list(table, row).is_some())
                };
                if has_one(self.tables.before) && has_one(self.tables.after) {
                    self.test_values(&Expr::OfList(function, name.clone().into()), &of_list);
                }
            }
        }
    }

    /// Tests the mean and spread of numbers, the share of each label, and how often there is no value.
    fn test_values(&mut self, name: &Expr, value: &dyn Fn(&RunTable, usize) -> Option<Value>) {
        let value = |table: &RunTable, row| value(table, row).filter(is_finite);
        let present = || {
            let of = |table: &'a RunTable| {
                table.successful_rows().into_iter().map(move |row| value(table, row))
            };
            of(self.tables.before).chain(of(self.tables.after))
        };
        let values: Vec<Option<Value>> = present().collect();
        let each = |this: &Self, is_rate, measure: &dyn Fn(Option<Value>) -> Option<f64>| {
            this.pair(is_rate, |table, row| {
                measure(value(table, row)).filter(|_| !table.has_failed(row))
            })
        };
        let mut numbers = values.iter().flatten().filter_map(Value::as_number).peekable();
        let has_numbers = numbers.peek().is_some();
        if has_numbers {
            let is_rate = numbers.all(|number| number == 0.0 || number == 1.0);
            let pair = each(self, is_rate, &|value| value?.as_number());
            let spread = (!is_rate).then(|| ChangeTest::of_spread(&pair));
            let summary = if is_rate { "rate" } else { "mean" };
            self.test(format!("{summary}({name})"), ChangeTest::of_level(pair));
            spread.into_iter().for_each(|test| self.test(format!("spread({name})"), test));
        }
        let has_lists = values.iter().flatten().any(|value| value.as_list().is_some());
        let has_others = has_numbers || has_lists || values.contains(&None);
        for label in labels_worth_testing(values.iter().flatten().flat_map(items_in), has_others) {
            let has_it = |value: Value| items_in(&value).any(|item| *item == label);
            let shares = each(self, true, &|value| Some(value.is_some_and(has_it).into()));
            let (name, label) = (name.clone().into(), Expr::Constant(label).into());
            let condition = if has_lists {
                Expr::In(label, name)
            } else {
                Expr::Compare(Comparison::Equal, name, label)
            };
            self.test(format!("rate({condition})"), ChangeTest::of_level(shares));
        }
        if values.contains(&None) {
            let missing = each(self, true, &|value| Some(value.is_none().into()));
            self.test(format!("missing({name})"), ChangeTest::of_level(missing));
        }
    }

    /// The later build against the earlier, on the runs for which `read` gives a value.
    fn pair(&self, is_rate: bool, read: impl Fn(&RunTable, usize) -> Option<f64>) -> Pair {
        let Both { before, after } = self.tables.map(|table| {
            let values = (0..table.len()).map(|row| read(table, row).unwrap_or(f64::NAN));
            Slice::of_values(table.seeds(), values.collect(), is_rate, self.seeded).without_lost()
        });
        Pair::new(after, before)
    }

    fn test(&mut self, stat: String, test: ChangeTest) {
        self.tests += 1;
        self.found.extend(Effect::of(stat, test));
    }
}

impl Effect {
    /// `None` if either build has no value, or every seed gave the same in both.
    pub(super) fn of(stat: String, test: ChangeTest) -> Option<Self> {
        let Pair { own: after, other: before, .. } = &test.pair;
        if after.is_empty()
            || before.is_empty()
            || test.pair.degeneracy() == Some(Degenerate::Identical)
        {
            return None;
        }
        let found = test.pair.contrast(1.0).estimate(LEVEL);
        Some(Self {
            stat,
            role: StatRole::Other,
            pool: None,
            before: before.value(),
            after: after.value(),
            difference: found.value,
            ci: found.ci.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]),
            p_adjusted: test.p(),
            noise_level: true,
            is_rate: after.is_rate(),
            to_shuffle: (test.needs_shuffling() && test.p() <= SIGNIFICANT).then_some(test),
        })
    }
}

fn is_finite(value: &Value) -> bool {
    value.as_number().is_none_or(f64::is_finite)
}

/// The commonest labels in both builds together, a choice that says nothing of their difference.
fn labels_worth_testing<'a>(
    values: impl Iterator<Item = &'a Value>,
    has_others: bool,
) -> Vec<Value> {
    let mut counts = BTreeMap::<&Arc<str>, usize>::new();
    for value in values {
        if let Value::Text(label) = value {
            *counts.entry(label).or_default() += 1;
        }
    }
    // Of two labels that every run has one of, one's share tells the other's.
    let most = if counts.len() == 2 && !has_others { 1 } else { MOST_LABELS };
    // Six seeds are the fewest on which a paired test of rates can reach 0.05.
    let mut counts: Vec<_> = counts.into_iter().filter(|&(_, count)| count >= 6).collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts.into_iter().take(most).map(|(label, _)| Value::Text(label.clone())).collect()
}
