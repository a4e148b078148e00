//! What a report is about: its stats, the metrics behind them and the knobs that vary.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use sweepgate_core::MetricKind;
use sweepgate_core::text::{number, percent};
use sweepgate_spec::{Arithmetic, Expr, Gate, Plan, Stat, Summary};

use super::wording::with_unit;
use crate::report::{StatInfo, StatValue};

pub(super) struct Catalog {
    /// Shown, then gated.
    pub stats: Vec<ReportedStat>,
    /// For each of the plan's gates, the position of its stat, if that is among them.
    pub of_gates: Vec<Option<usize>>,
    /// The positions of the stats, less those that are of the same values as an earlier one.
    pub of_own_values: Vec<usize>,
    /// The number quantities whose distribution matters.
    pub quantities: Vec<Quantity>,
    pub varied: IndexMap<String, String>,
}

pub(super) struct ReportedStat {
    pub stat: Stat,
    pub info: StatInfo,
    pub is_gated: bool,
    /// For a median, its `p25` and `p75`.
    pub quartiles: Vec<Stat>,
}

pub(super) struct Quantity {
    pub expr: Expr,
    pub name: String,
    pub unit: String,
}

impl Catalog {
    pub fn new(plan: &Plan) -> Self {
        let mut stats: Vec<ReportedStat> =
            plan.stats().into_iter().map(|stat| ReportedStat::new(plan, stat)).collect();
        let positions: HashMap<&String, usize> =
            stats.iter().map(|entry| &entry.info.text).zip(0..).collect();
        let position = |gate: &Gate| positions.get(&gate.check.stat()?.to_string()).copied();
        let of_gates: Vec<_> = plan.gates.iter().map(position).collect();
        of_gates.iter().flatten().for_each(|&at| stats[at].is_gated = true);
        let mut seen = HashSet::new();
        let is_new = |&at: &usize| {
            seen.insert(stats[at].stat.exprs().map(ToString::to_string).collect::<Vec<_>>())
        };
        let of_own_values = (0..stats.len()).filter(is_new).collect();
        let mut exprs: Vec<Expr> = Vec::new();
        // The flags on a distribution are about all runs, not those that a `where` selects.
        let unfiltered = stats.iter().filter(|one| one.stat.filter.is_none());
        for &ReportedStat { ref stat, ref info, is_gated, .. } in unfiltered {
            match stat.summary {
                Summary::Ratio(_) => {
                    stat.arguments().for_each(|e| add_numbers(plan, e, false, &mut exprs))
                }
                _ if info.is_rate => add_numbers(plan, &stat.of, is_gated, &mut exprs),
                _ => exprs.push(stat.of.clone()),
            }
        }
        let quantities: IndexMap<String, Expr> =
            exprs.into_iter().map(|expr| (name_of(&expr), expr)).collect();
        let quantity =
            |(name, expr): (String, Expr)| Quantity { unit: unit(plan, &expr), expr, name };
        let with_unit = |name: String| {
            let unit = plan.knobs.unit(&name);
            (name, unit)
        };
        Self {
            stats,
            of_gates,
            of_own_values,
            quantities: quantities.into_iter().map(quantity).collect(),
            varied: plan.varied_knobs().into_iter().map(with_unit).collect(),
        }
    }
}

impl ReportedStat {
    pub fn new(plan: &Plan, stat: &Stat) -> Self {
        let quartile = |percent| Stat { summary: Summary::Percentile(percent), ..stat.clone() };
        let quartiles = (stat.summary == Summary::Median).then(|| [25.0, 75.0].map(quartile));
        let is_rate = plan.is_share(stat);
        let unit = match &stat.summary {
            _ if is_rate => String::new(),
            Summary::Ratio(over) => per(&unit(plan, &stat.of), &unit(plan, over)),
            _ => unit(plan, &stat.of),
        };
        let info = StatInfo {
            text: stat.to_string(),
            unit,
            is_rate,
            approximate: !is_rate && matches!(stat.summary, Summary::Mean | Summary::Ratio(_)),
            quartiles: quartiles.as_ref().map(|both| both.each_ref().map(ToString::to_string)),
        };
        Self {
            stat: stat.clone(),
            info,
            is_gated: false,
            quartiles: quartiles.into_iter().flatten().collect(),
        }
    }

    /// The metric that flags on this stat name.
    pub fn metric(&self) -> String {
        self.stat
            .of
            .names()
            .first()
            .map_or_else(|| self.stat.of.to_string(), |&name| name.to_owned())
    }

    /// A value of this stat, without its unit.
    pub fn bare(&self, value: f64) -> String {
        if self.info.is_rate { percent(value) } else { number(value) }
    }

    pub fn value(&self, value: f64) -> String {
        with_unit(self.bare(value), &self.info.unit)
    }

    /// An end of a difference's interval: signed, and without its unit.
    pub fn bare_change(&self, change: f64) -> String {
        format!(
            "{}{}",
            if change > 0.0 { "+" } else { "" },
            self.bare(change).trim_end_matches('%')
        )
    }

    /// A difference in this stat, with its sign.
    pub fn change(&self, change: f64) -> String {
        let sign = if change > 0.0 { "+" } else { "" };
        match self.info.is_rate {
            true => format!("{sign}{} points", percent(change).trim_end_matches('%')),
            false => format!("{sign}{}", self.value(change)),
        }
    }

    /// An estimate, marked if it is only a bound.
    pub fn estimate(&self, estimate: &StatValue) -> String {
        let mark = if estimate.at_least {
            "≥ "
        } else if estimate.at_most {
            "≤ "
        } else {
            ""
        };
        format!("{mark}{}", self.value(estimate.value))
    }
}

pub(super) fn name_of(expr: &Expr) -> String {
    if let Expr::Name(name) = expr { name.clone() } else { expr.to_string() }
}

/// Adds the number metrics that `expr` uses, looking through derived conditions, and with
/// `drivers` the numbers behind its booleans.
fn add_numbers(plan: &Plan, expr: &Expr, drivers: bool, exprs: &mut Vec<Expr>) {
    let (mut waiting, mut seen) = (expr.names(), Vec::new());
    while let Some(name) = waiting.pop() {
        let Some(metric) = plan.metric(name).filter(|_| !seen.contains(&name)) else { continue };
        seen.push(name);
        waiting.extend(metric.driven_by.as_deref().filter(|_| drivers));
        let is_the_condition =
            metric.expr.is_none() && *expr == Expr::Name(name.to_owned()) && drivers;
        match metric.kind {
            Some(MetricKind::Number) if !is_the_condition => {
                exprs.push(Expr::Name(name.to_owned()))
            }
            _ => waiting.extend(metric.expr.iter().flat_map(Expr::names)),
        }
    }
}

/// The unit of an expression, where it is plain to see.
fn unit(plan: &Plan, expr: &Expr) -> String {
    match expr {
        Expr::Name(name) => plan.metric(name).map(|metric| metric.unit.clone()).unwrap_or_default(),
        Expr::Arithmetic(Arithmetic::Divide, a, b) => per(&unit(plan, a), &unit(plan, b)),
        Expr::Arithmetic(op, a, b) if *op != Arithmetic::Multiply => {
            unit(plan, a).max(unit(plan, b))
        }
        _ => String::new(),
    }
}

fn per(numerator: &str, denominator: &str) -> String {
    match (numerator, denominator) {
        _ if denominator.is_empty() || numerator == denominator => String::new(),
        ("", _) => format!("per {denominator}"),
        _ => format!("{numerator}/{denominator}"),
    }
}
