//! Tests of whether a cell's metrics moved.

use std::collections::BTreeMap;
use std::sync::Arc;

use sweepgate_core::{RunTable, Value};
use sweepgate_gates::LEVEL;
use sweepgate_spec::{Comparison, Expr};
use sweepgate_stats::{Degenerate, Pairing, Sample, contrast};

use super::{Both, Effect};

/// Each further label costs every other test some power, and a checksum has one for each run.
const MOST_LABELS: usize = 12;

pub(super) struct Effects<'a> {
    tables: Both<&'a RunTable>,
    /// When paired, the two rows at one position are of one seed.
    rows: Both<Vec<usize>>,
    pairing: Pairing,
    pub found: Vec<Effect>,
    /// Those in `found`, and those that showed no difference on any seed.
    pub tests: usize,
}

impl<'a> Effects<'a> {
    pub fn new(tables: Both<&'a RunTable>, rows: Both<Vec<usize>>, pairing: Pairing) -> Self {
        Self { tables, rows, pairing, found: Vec::new(), tests: 0 }
    }

    pub fn test_failures(&mut self) {
        if !(self.tables.before.failures().is_empty() && self.tables.after.failures().is_empty()) {
            let failed = self.gather(|table, row| Some(table.has_failed(row).into()));
            self.test("failed runs".to_owned(), &failed, true);
        }
    }

    /// Tests the mean and spread of its numbers, the share of each label, and how often it has no value.
    pub fn test_metric(&mut self, metric: &str) {
        // The outer `None` is a failed run.
        let values = self.gather(|table, row| {
            let value = || table.column(metric)?.get(row).filter(is_finite);
            (!table.has_failed(row)).then(value)
        });
        let name = Expr::Name(metric.to_owned());
        let each = |measure: &dyn Fn(Option<&Value>) -> Option<f64>| {
            values
                .as_ref()
                .map(|runs| runs.iter().map(|run| measure(run.as_ref()?.as_ref())).collect())
        };
        let present = || values.before.iter().chain(&values.after).flatten();
        let mut numbers = present().flatten().filter_map(Value::as_number).peekable();
        let has_numbers = numbers.peek().is_some();
        if has_numbers {
            let is_rate = numbers.all(|number| number == 0.0 || number == 1.0);
            let stat = format!("{}({name})", if is_rate { "rate" } else { "mean" });
            let numbers = each(&|value| value?.as_number());
            self.test(stat, &numbers, is_rate);
            if !is_rate {
                self.test_spread(format!("spread({name})"), &numbers);
            }
        }
        for label in labels_worth_testing(present().flatten(), has_numbers) {
            let shares = each(&|value| Some((*value? == label).into()));
            let condition =
                Expr::Compare(Comparison::Equal, name.clone().into(), Expr::Constant(label).into());
            self.test(format!("rate({condition})"), &shares, true);
        }
        if present().any(Option::is_none) {
            self.test(
                format!("missing({name})"),
                &each(&|value| Some(value.is_none().into())),
                true,
            );
        }
    }

    /// The mean distance from the build's own median (Brown and Forsythe, 1974). A change that makes
    /// runs more extreme at both ends moves no mean.
    fn test_spread(&mut self, stat: String, numbers: &Both<Vec<Option<f64>>>) {
        let distances = numbers.as_ref().map(|runs| {
            let known: Vec<f64> = runs.iter().flatten().copied().collect();
            let median = Sample::Quantile(&known, 0.5).value();
            runs.iter().map(|run| run.map(|value| (value - median).abs())).collect::<Vec<_>>()
        });
        // A constant shift leaves the distances equal but for rounding, which is no effect.
        let size = numbers.before.iter().chain(&numbers.after).flatten();
        let rounding = 1e-12 * size.fold(0.0, |size, value| value.abs().max(size));
        let is_same = |(a, b): (&Option<f64>, &Option<f64>)| {
            a.zip(*b).is_none_or(|(a, b)| (a - b).abs() <= rounding)
        };
        if self.pairing == Pairing::Paired
            && distances.before.iter().zip(&distances.after).all(is_same)
        {
            self.tests += 1;
        } else {
            self.test(stat, &distances, false);
        }
    }

    fn gather<T>(&self, read: impl Fn(&RunTable, usize) -> Option<T>) -> Both<Vec<Option<T>>> {
        let side = |table, rows: &[usize]| rows.iter().map(|&row| read(table, row)).collect();
        Both {
            before: side(self.tables.before, &self.rows.before),
            after: side(self.tables.after, &self.rows.after),
        }
    }

    fn test(&mut self, stat: String, values: &Both<Vec<Option<f64>>>, is_rate: bool) {
        let (before, after): (Vec<f64>, Vec<f64>) = match self.pairing {
            Pairing::Paired => {
                values.before.iter().zip(&values.after).filter_map(|(a, b)| a.zip(*b)).unzip()
            }
            Pairing::Unpaired => {
                let known = values.as_ref().map(|runs| runs.iter().flatten().copied().collect());
                (known.before, known.after)
            }
        };
        let [before, after] = [&before, &after]
            .map(|values| if is_rate { Sample::Rate(values) } else { Sample::Mean(values) });
        let found = contrast(after, before, 1.0, self.pairing, 1);
        self.tests += 1;
        if found.difference.is_nan() || found.degenerate == Some(Degenerate::Identical) {
            return;
        }
        self.found.push(Effect {
            stat,
            before: before.value(),
            after: after.value(),
            difference: found.difference,
            ci: found.interval(LEVEL).ends(),
            p_adjusted: found.p,
            noise_level: true,
            is_rate,
        });
    }
}

fn is_finite(value: &Value) -> bool {
    value.as_number().is_none_or(f64::is_finite)
}

/// The commonest labels in both builds together, a choice that says nothing of their difference.
fn labels_worth_testing<'a>(
    values: impl Iterator<Item = &'a Value>,
    has_numbers: bool,
) -> Vec<Value> {
    let mut counts = BTreeMap::<&Arc<str>, usize>::new();
    for value in values {
        if let Value::Text(label) = value {
            *counts.entry(label).or_default() += 1;
        }
    }
    // Of two labels, one's share tells the other's.
    let most = if counts.len() == 2 && !has_numbers { 1 } else { MOST_LABELS };
    // Six seeds are the fewest on which a paired test of rates can reach 0.05.
    let mut counts: Vec<_> = counts.into_iter().filter(|&(_, count)| count >= 6).collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts.into_iter().take(most).map(|(label, _)| Value::Text(label.clone())).collect()
}
