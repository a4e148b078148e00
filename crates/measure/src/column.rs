//! A stat's arguments in each run of one cell.

use std::rc::Rc;

use sweepgate_core::RunTable;
use sweepgate_spec::{Arithmetic, Side, Stat, Summary};
use sweepgate_stats::Interval;

use crate::estimate::StatValue;
use crate::evaluate::Evaluator;
use crate::evaluated::{Censoring, Evaluated};
use crate::range::range_of;
use crate::slice::{Form, Kind, Slice};

/// A stat's arguments, evaluated for every run of one table.
pub struct StatColumn<'a> {
    table: &'a RunTable,
    form: Form,
    of: Rc<Evaluated>,
    over: Option<Rc<Evaluated>>,
}

impl<'a> StatColumn<'a> {
    pub fn new(evaluator: &Evaluator<'a>, stat: &Stat) -> Self {
        let (plan, mut of, mut over) = (evaluator.plan(), evaluator.evaluate(&stat.of), None);
        let kind = match &stat.summary {
            Summary::Ratio(denominator) => {
                let time = evaluator.evaluate(denominator);
                if evaluator.is_fixed(&stat.of) {
                    // A fixed amount over a capped time would have gone on falling.
                    let quotient = Evaluated::arithmetic(Arithmetic::Divide, &of, &time, true);
                    of = of.censored_like(&quotient).into();
                } else if !time.is_exact() {
                    // Where both sums stop at the cap, their ratio is the pace over the time seen.
                    of = of.censored_like(&Evaluated::default()).into();
                }
                over = Some(time);
                Kind::Ratio
            }
            Summary::Mean if !of.is_condition() => Kind::Mean,
            Summary::Mean | Summary::Rate => Kind::Rate,
            Summary::Min => Kind::Extreme(Side::Below),
            Summary::Max => Kind::Extreme(Side::Above),
            Summary::Median | Summary::Percentile(_) => {
                Kind::Quantile(stat.quantile().unwrap_or(0.5))
            }
        };
        let range = match kind {
            Kind::Mean => range_of(evaluator, &stat.of),
            Kind::Rate => Interval::UNIT,
            _ => Interval::UNBOUNDED,
        };
        let form = Form { kind, range, seeded: plan.is_seeded(), exact: plan.deterministic };
        Self { table: evaluator.table(), form, of, over }
    }

    /// The stat's first argument.
    pub fn argument(&self) -> &Evaluated {
        &self.of
    }

    /// Whether the stat is a share of runs: a rate, or the mean of a condition.
    pub fn is_rate(&self) -> bool {
        self.form.kind == Kind::Rate
    }

    /// Whether a mean's values are known to be bounded on some side.
    pub fn has_a_range(&self) -> bool {
        self.form.range != Interval::UNBOUNDED
    }

    /// Whether the run in `row` has every value that the stat needs. A failed run has none.
    pub fn has(&self, row: usize) -> bool {
        let value = self.of.values[row];
        let fits = if self.is_rate() { value == 0.0 || value == 1.0 } else { value.is_finite() };
        fits && self.over.as_ref().is_none_or(|over| over.values[row].is_finite())
            && !self.table.has_failed(row)
    }

    /// The runs in `rows`, the lost ones among them.
    pub fn slice(&self, rows: &[usize]) -> Slice {
        let mut rows = std::borrow::Cow::from(rows);
        if !rows.is_sorted() {
            rows.to_mut().sort_unstable();
        }
        let value = |&row: &usize| if self.has(row) { self.of.values[row] } else { f64::NAN };
        let over = |over: &Evaluated| rows.iter().map(|&row| over.values[row]).collect();
        let censoring: Vec<Censoring> = match self.of.is_exact() {
            true => Vec::new(),
            false => rows.iter().map(|&row| self.of.censoring(row)).collect(),
        };
        Slice {
            form: self.form,
            seeds: rows.iter().map(|&row| self.table.seeds()[row]).collect(),
            values: rows.iter().map(value).collect(),
            denominators: self.over.as_deref().map(over).unwrap_or_default(),
            censoring,
        }
    }

    /// The estimate from those of `rows` that are not lost.
    pub fn estimate(&self, rows: &[usize], level: f64) -> StatValue {
        self.slice(rows).without_lost().estimator().estimate(level)
    }
}
