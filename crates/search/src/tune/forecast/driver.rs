//! Finds the number behind a yes or no.
//!
//! A rate is flat wherever every run fails, and a run's yes or no says little even where it is not.
//! The time survived, or the score, says how near each run came.

use indexmap::IndexSet;
use sweepgate_core::MetricKind;
use sweepgate_measure::Evaluator;
use sweepgate_spec::{Arithmetic, CellId, Comparison, Expr, Plan};

use super::requirement::{SampleValues, combine};
use crate::tune::evaluator::SettingEvaluator;

/// The share of pairs of a yes and a no that a driver must put in order: one that the spec points
/// to, and one that merely turned up among the metrics.
const NAMED_ORDER: f64 = 0.93;
const FOUND_ORDER: f64 = 0.98;
/// With fewer of either outcome, any metric may put them in order by luck.
const FEWEST: usize = 3;

pub struct Driver {
    pub expr: Expr,
    pub values: SampleValues,
    /// 1 if a higher value makes a yes more likely, and -1 if a lower one does.
    pub sign: f64,
    /// The value at which no turns to yes.
    pub cut: f64,
    /// The count of the rarer outcome.
    rarer: usize,
    /// The share of the pairs of a yes and a no that it puts in order.
    order: f64,
}

/// What the search knows of one condition.
pub struct Outcomes<'a> {
    pub condition: &'a Expr,
    pub values: &'a SampleValues,
    /// Every run has gone the same way, and the gate needs some that go the other.
    pub is_stuck: bool,
    /// Counts the rounds, so that a stuck search tries its guesses in turn.
    pub turn: usize,
}

pub fn find(evaluator: &SettingEvaluator, id: CellId, outcomes: &Outcomes) -> Option<Driver> {
    let plan = evaluator.plan;
    let members = || evaluator.samples.iter().map(|sample| sample.cell_set.member(id));
    let read = |expr: &Expr| {
        let runs = members().map(|one| Evaluator::new(plan, &one.cell, &one.table).evaluate(expr));
        let values = runs.map(|runs| runs.values.to_vec()).collect();
        combine(&values, outcomes.values, |value, yes| if yes.is_nan() { yes } else { value })
    };
    let lead = Lead::behind(plan, outcomes.condition);
    let candidate = |lead: &Lead| Driver::new(lead, read(&lead.expr), outcomes.values);
    let named = lead.as_ref().and_then(candidate);
    if lead.is_some_and(|lead| lead.cut.is_some()) {
        return named;
    }
    let unnamed = || {
        let columns = members().flat_map(|one| one.table.columns());
        let numbers = columns.filter(|column| column.values.kind() == Some(MetricKind::Number));
        // An ignored metric, such as a wall-clock time, would make the search differ from day to day.
        let names: IndexSet<&String> =
            numbers.map(|it| &it.name).filter(|it| !plan.ignores(it)).collect();
        let lead = |name: &String| Lead { expr: Expr::Name(name.clone()), sign: 1.0, cut: None };
        names.sorted_by(Ord::cmp).map(lead).filter_map(|lead| candidate(&lead))
    };
    if outcomes.is_stuck {
        let wants_yes = !outcomes.values.concat().contains(&1.0);
        return guess(named, unnamed().collect(), outcomes.turn, wants_yes);
    }
    let named = named.filter(|c| c.rarer > 0 && (c.rarer < FEWEST || c.order >= NAMED_ORDER));
    let found = || {
        let fit = unnamed().filter(|c| c.rarer >= FEWEST && c.order >= FOUND_ORDER);
        fit.max_by(|a, b| a.order.total_cmp(&b.order))
    };
    named.or_else(found)
}

/// With no run of the other kind, nothing says which way to push: a named driver goes up twice and
/// down once, and otherwise each metric goes up and then down. Every fourth turn has no driver.
fn guess(
    named: Option<Driver>,
    mut others: Vec<Driver>,
    turn: usize,
    wants_yes: bool,
) -> Option<Driver> {
    let attempt = turn - turn / 4;
    let (candidate, up) = match named {
        _ if turn % 4 == 3 => return None,
        Some(named) => (named, attempt % 3 < 2),
        None if others.is_empty() => return None,
        None => (others.swap_remove(attempt / 2 % others.len()), attempt.is_multiple_of(2)),
    };
    // The cut lies just beyond every run so far.
    let values = candidate.values.iter().flatten().copied();
    let cut = values.fold(f64::NAN, if up { f64::max } else { f64::min });
    Some(Driver { sign: if up == wants_yes { 1.0 } else { -1.0 }, cut, ..candidate })
}

/// What the spec says lies behind a condition.
struct Lead {
    expr: Expr,
    sign: f64,
    /// Known where the condition is a comparison, which makes the driver exact.
    cut: Option<f64>,
}

impl Lead {
    fn behind(plan: &Plan, condition: &Expr) -> Option<Self> {
        match condition {
            Expr::Not(inner) => Self::behind(plan, inner).map(|l| Self { sign: -l.sign, ..l }),
            Expr::Compare(op, a, b) if !op.is_equality() => {
                let above = matches!(op, Comparison::Greater | Comparison::AtLeast);
                let (expr, cut) = match &**b {
                    Expr::Constant(value) => ((**a).clone(), value.as_number()?),
                    _ => (Expr::Arithmetic(Arithmetic::Subtract, a.clone(), b.clone()), 0.0),
                };
                Some(Self { expr, sign: if above { 1.0 } else { -1.0 }, cut: Some(cut) })
            }
            Expr::And(a, b) | Expr::Or(a, b) => {
                let part = Self::behind(plan, a).or_else(|| Self::behind(plan, b))?;
                Some(Self { cut: None, ..part })
            }
            Expr::Name(name) => {
                let metric = plan.metric(name)?;
                let derived = metric.expr.as_ref().and_then(|expr| Self::behind(plan, expr));
                let declared = |name| Self { expr: Expr::Name(name), sign: 1.0, cut: None };
                derived.or(metric.driven_by.clone().map(declared))
            }
            _ => None,
        }
    }
}

impl Driver {
    /// `None` for a value that is missing in a run that has an outcome, or that never changes.
    fn new(lead: &Lead, values: SampleValues, outcomes: &SampleValues) -> Option<Self> {
        let runs = values.iter().flatten().zip(outcomes.iter().flatten());
        let mut runs: Vec<(f64, bool)> = runs
            .filter(|(_, yes)| !yes.is_nan())
            .map(|(&value, &yes)| (value, yes > 0.0))
            .collect();
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        if runs.iter().any(|run| !run.0.is_finite()) || runs.first()?.0 == runs.last()?.0 {
            return None;
        }
        let (mut noes, mut ordered) = (0, 0.0);
        for tied in runs.chunk_by(|a, b| a.0 == b.0) {
            let yeses = tied.iter().filter(|run| run.1).count();
            ordered += yeses as f64 * (noes as f64 + (tied.len() - yeses) as f64 / 2.0);
            noes += tied.len() - yeses;
        }
        let yeses = runs.len() - noes;
        let rising = ordered / (noes * yeses).max(1) as f64;
        let found_sign = if rising >= 0.5 { 1.0 } else { -1.0 };
        let sign = if lead.cut.is_some() { lead.sign } else { found_sign };
        let below = if sign > 0.0 { noes } else { yeses };
        let between = runs[below.saturating_sub(1)].0.midpoint(runs[below.min(runs.len() - 1)].0);
        let (cut, order) = (lead.cut.unwrap_or(between), rising.max(1.0 - rising));
        Some(Self { expr: lead.expr.clone(), values, sign, cut, rarer: noes.min(yeses), order })
    }
}
