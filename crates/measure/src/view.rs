//! A cell's rows as a grouped stat sees them: once from each side, for each item, or for each key.

use std::cell::LazyCell;
use std::rc::Rc;

use sweepgate_core::{Value, Values};
use sweepgate_spec::metric_name::with_key;
use sweepgate_spec::versus::{FIRST, PLAYER, RIVAL, SCORE, Versus};
use sweepgate_spec::{Arithmetic, Expr, items_in};

use crate::evaluate::Evaluator;
use crate::evaluated::{Evaluated, pick};
use crate::key::Hashed;

/// Holds each entry's key under `.*`. No expression can spell it.
pub(crate) const KEY: &str = "`key`";

/// Rows of a table, each any number of times, with names that have a value in each of these entries.
pub(crate) struct RowView<'e, 'a> {
    pub evaluator: &'e Evaluator<'a>,
    /// The table's row behind each entry.
    pub rows: Vec<usize>,
    bound: Vec<(String, Rc<Evaluated>)>,
}

impl<'e, 'a> RowView<'e, 'a> {
    pub fn new(evaluator: &'e Evaluator<'a>, rows: Vec<usize>) -> Self {
        Self { evaluator, rows, bound: Vec::new() }
    }

    pub fn evaluate(&self, expr: &Expr) -> Rc<Evaluated> {
        let bound = |name: &str| self.bound.iter().rfind(|(own, _)| own == name);
        match expr {
            Expr::Name(name) if let Some((_, values)) = bound(name) => Rc::clone(values),
            _ if expr.names().into_iter().any(|name| bound(name).is_some()) => {
                self.evaluator.apply(expr, self.rows.len(), &|operand| self.evaluate(operand))
            }
            _ => Rc::new(self.evaluator.evaluate(expr).select(&self.rows)),
        }
    }

    pub fn named(&self, name: &str) -> Rc<Evaluated> {
        self.evaluate(&Expr::Name(name.to_owned()))
    }

    pub fn bind(&mut self, name: &str, values: impl Into<Rc<Evaluated>>) {
        self.bound.push((name.to_owned(), values.into()));
    }

    /// Every entry as its first side sees it, and then as its second does. Without `mirrors`, those
    /// with the same player on both sides are left out.
    pub fn see_from_both_sides(&mut self, versus: &Versus, mirrors: bool) {
        let [one, other] = versus.sides.each_ref().map(|side| self.named(side));
        let score = self.evaluate(&versus.score);
        let is_mirror = |&at: &usize| one.get(at).is_some() && one.get(at) == other.get(at);
        let kept: Vec<usize> =
            (0..self.rows.len()).filter(|at| mirrors || !is_mirror(at)).collect();
        let [one, other, score] = [one, other, score].map(|values| values.select(&kept));
        let constant = |value: Value| Evaluated::constant(Some(&value), kept.len());
        let reversed =
            Evaluated::arithmetic(Arithmetic::Subtract, &constant(1.0.into()), &score, true);
        let mut scores = Evaluated::chain(&[
            Evaluated::of(&Values::Numbers(score.values.clone())).censored_like(&score),
            reversed,
        ]);
        scores.set_condition(score.is_condition());
        self.repeat(&kept.repeat(2));
        self.bind(PLAYER, Evaluated::chain(&[one.clone(), other.clone()]));
        self.bind(RIVAL, Evaluated::chain(&[other, one]));
        self.bind(FIRST, Evaluated::chain(&[constant(true.into()), constant(false.into())]));
        self.bind(SCORE, scores);
    }

    /// Gives each entry once for each distinct item in `lists`, and returns those items.
    pub fn repeat_for_each_item(&mut self, lists: &Evaluated) -> Rc<Evaluated> {
        let (mut entries, mut items) = (Vec::new(), Vec::new());
        for at in 0..self.rows.len() {
            match lists.get(at) {
                Some(list) => items.extend(distinct_items(&list).into_iter().map(Some)),
                None => items.push(None),
            }
            entries.resize(items.len(), at);
        }
        self.repeat(&entries);
        Rc::new(Evaluated::of_each(items))
    }

    /// Gives each entry once for each of `keys` that it has under all of `patterns`. A failed run stays,
    /// with no key.
    pub fn repeat_for_each_key(&mut self, patterns: &[&str], keys: &[String]) {
        let (evaluator, all) = (self.evaluator, 0..self.rows.len());
        let failed = all.clone().filter(|&at| evaluator.table().has_failed(self.rows[at]));
        let mut entries: Vec<usize> = failed.collect();
        let mut key_values = vec![None; entries.len()];
        let mut parts = vec![vec![Evaluated::constant(None, entries.len())]; patterns.len()];
        let plain_list = match patterns {
            [only] if evaluator.plan().metric(only).is_none() => only.strip_suffix(".*"),
            _ => None,
        };
        if let Some(list) = plain_list.filter(|list| evaluator.table().column(list).is_some()) {
            // One long list among short ones must not cost a pass over all runs for each of its items.
            let (lists, mut values) = (self.named(list), Vec::new());
            for at in all {
                let items = lists.label(at).and_then(Value::as_list).unwrap_or_default();
                for (key, item) in items.iter().enumerate().filter(|(_, item)| !item.is_missing()) {
                    entries.push(at);
                    key_values.push(Some((key as f64).into()));
                    values.push(Some(item.clone()));
                }
            }
            parts[0].push(Evaluated::of_each(values));
        } else {
            let by_row = LazyCell::new(|| {
                let mut by_row: Vec<(usize, usize)> = self.rows.iter().copied().zip(0..).collect();
                by_row.sort_unstable();
                by_row
            });
            for key in keys {
                let names: Vec<String> = patterns.iter().map(|p| with_key(p, key)).collect();
                let sparse: Option<Vec<_>> =
                    names.iter().map(|n| evaluator.sparse_values(n)).collect();
                let (having, values) = match sparse {
                    Some(sparse) => having_sparse(&sparse, &by_row),
                    None => self.having(&names),
                };
                parts.iter_mut().zip(values).for_each(|(parts, values)| parts.push(values));
                entries.extend(having);
                let position = key.parse::<u32>().ok().filter(|at| at.to_string() == *key);
                let value = position.map_or(key.as_str().into(), |at| f64::from(at).into());
                key_values.resize(entries.len(), Some(value));
            }
        }
        self.repeat(&entries);
        self.bind(KEY, Evaluated::of_each(key_values));
        patterns
            .iter()
            .zip(parts)
            .for_each(|(pattern, parts)| self.bind(pattern, Evaluated::chain(&parts)));
    }

    /// The entries that have a value under each of `names`, and those values.
    fn having(&self, names: &[String]) -> (Vec<usize>, Vec<Evaluated>) {
        let columns: Vec<_> = names.iter().map(|name| self.evaluator.metric(name)).collect();
        let has_it = |row: usize| {
            !self.evaluator.table().has_failed(row) && columns.iter().all(|c| c.get(row).is_some())
        };
        let having: Vec<usize> = (0..self.rows.len()).filter(|&at| has_it(self.rows[at])).collect();
        let rows = pick(&self.rows, &having);
        (having, columns.iter().map(|column| column.select(&rows)).collect())
    }

    fn repeat(&mut self, entries: &[usize]) {
        self.rows = pick(&self.rows, entries);
        self.bound.iter_mut().for_each(|(_, values)| *values = Rc::new(values.select(entries)));
    }
}

/// [`RowView::having`] for sparse metrics. `by_row` has each entry's row and position, sorted.
fn having_sparse(
    columns: &[&[(usize, Value)]],
    by_row: &[(usize, usize)],
) -> (Vec<usize>, Vec<Evaluated>) {
    let value = |column: &[(usize, Value)], row: usize| {
        Some(column[column.binary_search_by_key(&row, |(row, _)| *row).ok()?].1.clone())
    };
    let rows = columns[0].iter().map(|(row, _)| *row);
    let mut having = Vec::new();
    for row in rows.filter(|&row| columns.iter().all(|column| value(column, row).is_some())) {
        let from = &by_row[by_row.partition_point(|entry| entry.0 < row)..];
        having.extend(from.iter().take_while(|entry| entry.0 == row));
    }
    having.sort_unstable_by_key(|&(_, at): &(usize, usize)| at);
    let values = |column| Evaluated::of_each(having.iter().map(|&(row, _)| value(column, row)));
    (having.iter().map(|&(_, at)| at).collect(), columns.iter().copied().map(values).collect())
}

pub(crate) fn distinct_items(list: &Value) -> Vec<Value> {
    let items: indexmap::IndexSet<Hashed<&Value>> = items_in(list).map(Hashed).collect();
    items.into_iter().map(|item| item.0.clone()).collect()
}
