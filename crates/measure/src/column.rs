//! A stat's arguments in each run of one cell.

use std::rc::Rc;

use sweepgate_core::RunTable;
use sweepgate_spec::{Arithmetic, Expr, Side, Stat, Summary};
use sweepgate_stats::Interval;

use crate::estimate::StatValue;
use crate::evaluate::Evaluator;
use crate::evaluated::{Censoring, Evaluated};
use crate::range::range_of;
use crate::slice::{Form, Slice, StatKind};
use crate::view::RowView;

/// A stat's arguments, evaluated for every row of one table.
pub struct StatColumn<'a> {
    table: &'a RunTable,
    /// For a [`RowView`], the table's row behind each entry.
    rows: Option<&'a [usize]>,
    pub(crate) form: Form,
    summary: Summary,
    of: Rc<Evaluated>,
    /// A ratio's denominator, or whether a funnel's run ended.
    second: Option<Rc<Evaluated>>,
    filter: Option<Rc<Evaluated>>,
}

impl<'a> StatColumn<'a> {
    /// For a stat that [describes a cell](sweepgate_spec::Plan::describes_a_cell).
    pub fn new(evaluator: &Evaluator<'a>, stat: &Stat) -> Self {
        Self::build(evaluator, stat, &|expr| evaluator.evaluate(expr), false)
    }

    pub(crate) fn of_view(view: &'a RowView<'_, 'a>, stat: &Stat, is_two_sided: bool) -> Self {
        let column = Self::build(view.evaluator, stat, &|expr| view.evaluate(expr), is_two_sided);
        Self { rows: Some(&view.rows), ..column }
    }

    fn build(
        evaluator: &Evaluator<'a>,
        stat: &Stat,
        evaluate: &dyn Fn(&Expr) -> Rc<Evaluated>,
        is_two_sided: bool,
    ) -> Self {
        let (plan, mut of) = (evaluator.plan(), evaluate(&stat.of));
        let second = stat.arguments().nth(1).map(evaluate);
        let kind = match &stat.summary {
            Summary::Ratio(_) => {
                let time = second.clone().unwrap_or_default();
                if evaluator.is_fixed(&stat.of) {
                    // A fixed amount over a capped time would have gone on falling.
                    let quotient = Evaluated::arithmetic(Arithmetic::Divide, &of, &time, true);
                    of = of.censored_like(&quotient).into();
                } else if !time.is_exact() {
                    // Where both sums stop at the cap, their ratio is the pace over the time seen.
                    of = of.censored_like(&Evaluated::default()).into();
                }
                StatKind::Ratio
            }
            Summary::Mean if !of.is_condition() => StatKind::Mean,
            Summary::Mean | Summary::Rate | Summary::Share | Summary::Dropoff(_) => StatKind::Rate,
            Summary::Min => StatKind::Extreme(Side::Below),
            Summary::Max => StatKind::Extreme(Side::Above),
            Summary::Median | Summary::Percentile(_) => {
                StatKind::Quantile(stat.quantile().unwrap_or(0.5))
            }
        };
        let range = match kind {
            StatKind::Mean => range_of(evaluator, &stat.of, is_two_sided),
            StatKind::Rate => Interval::UNIT,
            _ => Interval::UNBOUNDED,
        };
        let is_selection = stat.filter.is_some() || matches!(stat.summary, Summary::Dropoff(_));
        Self {
            table: evaluator.table(),
            rows: None,
            form: Form {
                kind,
                range,
                seeded: plan.is_seeded(),
                exact: plan.deterministic,
                is_selection,
                any_time: plan.until_decided().is_some(),
            },
            summary: stat.summary.clone(),
            filter: stat.filter.as_ref().map(evaluate),
            of,
            second,
        }
    }

    /// The stat's first argument.
    pub fn argument(&self) -> &Evaluated {
        &self.of
    }

    /// Whether the stat is a share of runs: a rate, or the mean of a condition.
    pub fn is_rate(&self) -> bool {
        self.form.kind == StatKind::Rate
    }

    /// Whether a mean's values are known to be bounded on some side.
    pub fn has_a_range(&self) -> bool {
        self.form.range != Interval::UNBOUNDED
    }

    /// Whether the run in `row` has every value that the stat needs of it. A failed run has none.
    #[inline]
    pub fn has(&self, row: usize) -> bool {
        if self.is_simple() {
            return !self.usable(self.of.values[row]).is_nan();
        }
        !self.selects(row) || !self.entry(row).0.is_nan()
    }

    /// Whether `where` holds for the run in `row`, or might have if it had not failed or been stopped.
    pub fn selects(&self, row: usize) -> bool {
        self.filter.as_ref().is_none_or(|filter| match filter.values[row] {
            holds if holds.is_nan() || self.has_failed(row) => self.has_failed(row),
            holds => holds != 0.0 || filter.may_be(Side::Above, row),
        })
    }

    /// The first argument or NaN if the run is lost, the second argument, and the first's censoring.
    pub(crate) fn entry(&self, row: usize) -> (f64, f64, Censoring) {
        let (value, second) =
            (self.of.values[row], self.second.as_ref().map_or(1.0, |s| s.values[row]));
        let is_binary = |value: f64| value == 0.0 || value == 1.0;
        let (value, second) = match self.summary {
            Summary::Share => (Some(0.0), second),
            Summary::Dropoff(_) => (
                value.is_finite().then_some(value),
                if is_binary(second) { second } else { f64::NAN },
            ),
            _ => (second.is_finite().then(|| self.usable(value)), second),
        };
        let is_sure = self.filter.as_ref().is_none_or(|f| f.censoring(row) == Censoring::default());
        let value = value.filter(|_| is_sure && !self.has_failed(row));
        (value.unwrap_or(f64::NAN), second, self.of.censoring(row))
    }

    /// The runs in `rows` that the stat selects, the lost ones among them.
    pub fn slice(&self, rows: &[usize]) -> Slice {
        let mut rows = std::borrow::Cow::from(rows);
        if !rows.is_sorted() {
            rows.to_mut().sort_unstable();
        }
        let mut slice = Slice::empty(self.form);
        if self.is_simple() {
            slice.seeds = rows.iter().map(|&row| self.table.seeds()[row]).collect();
            slice.values = rows.iter().map(|&row| self.usable(self.of.values[row])).collect();
            return slice;
        }
        slice.seeds.reserve(rows.len());
        slice.values.reserve(rows.len());
        for &row in rows.iter().filter(|&&row| self.selects(row)) {
            let (value, second, censoring) = self.entry(row);
            slice.push(self.table.seeds()[row], value, second, 1.0, censoring);
        }
        slice.compacted()
    }

    /// Whether each row's [`entry`](Self::entry) is only its [`usable`](Self::usable) value, as is usual.
    #[inline]
    fn is_simple(&self) -> bool {
        self.filter.is_none()
            && self.second.is_none()
            && self.of.is_exact()
            && self.table.failures().is_empty()
            && !matches!(self.summary, Summary::Share)
    }

    /// `value`, or NaN if the stat can make nothing of it.
    #[inline]
    fn usable(&self, value: f64) -> f64 {
        let fits = if self.is_rate() { (value == 0.0) | (value == 1.0) } else { value.is_finite() };
        if fits { value } else { f64::NAN }
    }

    fn has_failed(&self, row: usize) -> bool {
        self.table.has_failed(self.rows.map_or(row, |rows| rows[row]))
    }

    /// The estimate from those of `rows` that are not lost.
    pub fn estimate(&self, rows: &[usize], level: f64) -> StatValue {
        self.slice(rows).without_lost().estimator().estimate(level)
    }
}
