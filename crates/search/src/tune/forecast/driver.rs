//! Finds the number behind a yes or no.
//!
//! A rate is flat wherever every run fails, and a run's yes or no says little even where it is not.
//! The time survived, or the score, says how near each run came.

use sweepgate_spec::{Arithmetic, Comparison, Expr, Plan};

use super::samples::SampleValues;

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
}

/// What the search knows of one condition.
pub struct Outcomes<'a> {
    pub condition: &'a Expr,
    pub values: &'a SampleValues,
    /// Every run has gone the same way, and the gate needs some that go the other.
    pub stuck: bool,
    /// Counts the rounds, so that a stuck search tries its guesses in turn.
    pub turn: usize,
}

/// `metrics` are the names of the numbers that runs have, and `read` evaluates one in every run.
pub fn find(
    plan: &Plan,
    outcomes: &Outcomes,
    metrics: &[&str],
    read: impl Fn(&Expr) -> SampleValues,
) -> Option<Driver> {
    let lead = Lead::behind(plan, outcomes.condition);
    let candidate = |lead: &Lead| Candidate::new(lead, read(&lead.expr), outcomes.values);
    let named = lead.as_ref().and_then(candidate);
    if lead.is_some_and(|lead| lead.cut.is_some()) {
        return named.map(Candidate::into_driver);
    }
    let unnamed = || {
        let lead =
            |name: &&str| Lead { expr: Expr::Name((*name).to_owned()), sign: 1.0, cut: None };
        metrics.iter().map(lead).filter_map(|lead| candidate(&lead))
    };
    if outcomes.stuck {
        return guess(named, unnamed().collect(), outcomes.turn).map(Candidate::into_driver);
    }
    let named = named.filter(|c| c.rarer > 0 && (c.rarer < FEWEST || c.order >= NAMED_ORDER));
    let found = || {
        let fit = unnamed().filter(|c| c.rarer >= FEWEST && c.order >= FOUND_ORDER);
        fit.max_by(|a, b| a.order.total_cmp(&b.order))
    };
    named.or_else(found).map(Candidate::into_driver)
}

/// With no run of the other kind, nothing says which way to push: a named driver goes up twice and
/// down once, and otherwise each metric goes up and then down. Every fourth turn has no driver.
fn guess(named: Option<Candidate>, mut others: Vec<Candidate>, turn: usize) -> Option<Candidate> {
    let attempt = turn - turn / 4;
    let (candidate, up) = match named {
        _ if turn % 4 == 3 => return None,
        Some(named) => (named, attempt % 3 < 2),
        None if others.is_empty() => return None,
        None => (others.swap_remove(attempt / 2 % others.len()), attempt.is_multiple_of(2)),
    };
    let toward_yes = if up == (candidate.noes > 0) { 1.0 } else { -1.0 };
    Some(Candidate { sign: toward_yes, ..candidate })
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

struct Candidate {
    expr: Expr,
    values: SampleValues,
    sign: f64,
    cut: Option<f64>,
    /// The values of the runs that have an outcome, ascending.
    sorted: Vec<f64>,
    noes: usize,
    /// The count of the rarer outcome.
    rarer: usize,
    order: f64,
}

impl Candidate {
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
        Some(Self {
            expr: lead.expr.clone(),
            values,
            sign: if lead.cut.is_some() { lead.sign } else { found_sign },
            cut: lead.cut,
            sorted: runs.iter().map(|run| run.0).collect(),
            noes,
            rarer: noes.min(yeses),
            order: rising.max(1.0 - rising),
        })
    }

    fn into_driver(self) -> Driver {
        let last = self.sorted.len() - 1;
        let below = if self.sign > 0.0 { self.noes } else { self.sorted.len() - self.noes };
        let between = self.sorted[below.saturating_sub(1)].midpoint(self.sorted[below.min(last)]);
        let cut = self.cut.unwrap_or(between);
        Driver { expr: self.expr, values: self.values, sign: self.sign, cut }
    }
}
