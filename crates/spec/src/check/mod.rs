//! Stats, and the checks that gates make on them.

mod parse;

use std::fmt;

use sweepgate_core::Value;

use crate::expr::{Comparison, Expr, spell_name};
use crate::metric_name::is_pattern;
use crate::scalar::tidy;
pub(crate) use parse::TargetNames;

/// A summary of a cell's runs, such as `median(survival_s)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Stat {
    pub summary: Summary,
    pub of: Expr,
    /// `where`: only the runs for which it holds.
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Summary {
    Median,
    /// Strictly between 0 and 100.
    Percentile(f64),
    Mean,
    Rate,
    /// The sum of the stat's expression over the sum of this one.
    Ratio(Expr),
    Min,
    Max,
    /// For each label, the share of runs that have it.
    Share,
    /// For each stage, the share of the runs reaching it that end there, as this condition says.
    Dropoff(Expr),
}

impl Stat {
    /// `summary` of the metric called `name`.
    pub fn of_metric(summary: Summary, name: &str) -> Self {
        Self { summary, of: Expr::Name(name.to_owned()), filter: None }
    }

    /// For a median or percentile, its share from 0 to 1.
    pub fn quantile(&self) -> Option<f64> {
        match self.summary {
            Summary::Median => Some(0.5),
            Summary::Percentile(percent) => Some(percent / 100.0),
            _ => None,
        }
    }

    pub fn is_rate(&self) -> bool {
        matches!(self.summary, Summary::Rate | Summary::Share | Summary::Dropoff(_))
    }

    /// `min` and `max` describe the runs seen, and have no interval.
    pub fn is_extreme(&self) -> bool {
        matches!(self.summary, Summary::Min | Summary::Max)
    }

    /// One expression, or the two of a ratio or a funnel.
    pub fn arguments(&self) -> impl Iterator<Item = &Expr> {
        let second = match &self.summary {
            Summary::Ratio(second) | Summary::Dropoff(second) => Some(second),
            _ => None,
        };
        std::iter::once(&self.of).chain(second)
    }

    /// The arguments and the filter.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.arguments().chain(&self.filter)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.exprs().flat_map(Expr::names)
    }

    /// The names that hold a `.*`.
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.names().filter(|name| is_pattern(name))
    }

    /// What the stat's groups are keyed by, if it stands for several by itself.
    pub fn own_key(&self) -> Option<String> {
        match (&self.summary, &self.of) {
            (Summary::Share | Summary::Dropoff(_), Expr::Name(name)) => Some(name.clone()),
            (Summary::Share | Summary::Dropoff(_), of) => Some(of.to_string()),
            _ => self.patterns().next().map(|_| "key".to_owned()),
        }
    }
}

/// The canonical spelling, which keys the stat in reports.
impl fmt::Display for Stat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.summary {
            Summary::Median => write!(f, "median"),
            Summary::Percentile(percent) => write!(f, "p{percent}"),
            Summary::Mean => write!(f, "mean"),
            Summary::Rate => write!(f, "rate"),
            Summary::Ratio(_) => write!(f, "ratio"),
            Summary::Min => write!(f, "min"),
            Summary::Max => write!(f, "max"),
            Summary::Share => write!(f, "share"),
            Summary::Dropoff(_) => write!(f, "dropoff"),
        }?;
        write!(f, "({}", self.of)?;
        self.arguments().skip(1).try_for_each(|second| write!(f, ", {second}"))?;
        self.filter.iter().try_for_each(|filter| write!(f, " where {filter}"))?;
        write!(f, ")")
    }
}

/// What a gate demands.
#[derive(Clone, Debug, PartialEq)]
pub enum Check {
    /// One bound for a comparison; a lower and then an upper one for `between` and `within`.
    Bounds { stat: Stat, bounds: Vec<Bound>, text: String },
    /// Every metric equals that of the named arm, seed for seed.
    Identical(String),
}

impl Check {
    pub fn stat(&self) -> Option<&Stat> {
        match self {
            Self::Bounds { stat, .. } => Some(stat),
            Self::Identical(_) => None,
        }
    }

    pub fn bounds(&self) -> &[Bound] {
        match self {
            Self::Bounds { bounds, .. } => bounds,
            Self::Identical(_) => &[],
        }
    }

    /// The arm that each bound is measured against, or the one that `identical to` names.
    pub fn arms(&self) -> Vec<Option<&str>> {
        match self {
            Self::Bounds { bounds, .. } => bounds.iter().map(|b| b.target.arm()).collect(),
            Self::Identical(arm) => vec![Some(arm)],
        }
    }

    /// Whether it is `rises`, `falls` or their `never` forms.
    pub fn is_trend(&self) -> bool {
        self.bounds().iter().any(|bound| bound.target.of == Reference::Previous)
    }

    /// The positions in the plan's `targets` of those that it names.
    pub fn named_targets(&self) -> impl Iterator<Item = usize> {
        self.bounds().iter().filter_map(|bound| bound.target.named())
    }
}

/// The canonical spelling.
impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bounds { stat, text, .. } => write!(f, "{stat} {text}"),
            Self::Identical(arm) => write!(f, "identical to {}", spell_name(arm)),
        }
    }
}

/// One side of a check.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    pub side: Side,
    /// Whether equality misses.
    pub strict: bool,
    pub target: Target,
    /// For `within 10% of ARM`: the share of the target's size that the stat may fall short by.
    /// Which way that scales the target depends on its sign, which only the runs can tell.
    pub relative_slack: f64,
}

/// Where the stat must lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Above,
    Below,
}

impl Side {
    /// 1 for above and -1 for below: the direction in which a stat gets safer.
    pub fn sign(self) -> f64 {
        if self == Self::Above { 1.0 } else { -1.0 }
    }

    pub fn opposite(self) -> Self {
        if self == Self::Above { Self::Below } else { Self::Above }
    }
}

impl Bound {
    /// Whether `value` is on the passing side of `limit`.
    pub fn admits(&self, value: f64, limit: f64) -> bool {
        self.comparison().holds(value, limit)
    }

    /// The target with any relative slack folded in, given the other arm's stat.
    pub fn target_given(&self, arm_value: f64) -> Target {
        let Target { scale, shift, .. } = self.target;
        let sign = if scale * arm_value + shift < 0.0 { -1.0 } else { 1.0 };
        let factor = 1.0 - self.side.sign() * sign * self.relative_slack;
        match factor {
            1.0 => self.target.clone(),
            _ => Target {
                scale: tidy(scale * factor),
                shift: tidy(shift * factor),
                ..self.target.clone()
            },
        }
    }

    /// The same bound, once what it is measured from is known to be `value`.
    pub fn at(&self, value: f64) -> Self {
        let Target { scale, shift, .. } = self.target_given(value);
        Self { target: Target::number(tidy(scale * value + shift)), relative_slack: 0.0, ..*self }
    }

    pub(crate) fn comparison(&self) -> Comparison {
        match (self.side, self.strict) {
            (Side::Above, true) => Comparison::Greater,
            (Side::Above, false) => Comparison::AtLeast,
            (Side::Below, true) => Comparison::Less,
            (Side::Below, false) => Comparison::AtMost,
        }
    }
}

/// `scale` times what it refers to, plus `shift`.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub of: Reference,
    pub scale: f64,
    pub shift: f64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    /// The target is the number `shift`.
    Nothing,
    /// The same stat in another arm.
    Arm(String),
    /// A position in the plan's `targets`.
    Named(usize),
    /// The same stat at the previous value of the knob under `along`.
    Previous,
}

impl Target {
    pub fn number(shift: f64) -> Self {
        Self { of: Reference::Nothing, scale: 0.0, shift }
    }

    pub fn is_number(&self) -> bool {
        self.of == Reference::Nothing
    }

    pub fn arm(&self) -> Option<&str> {
        if let Reference::Arm(arm) = &self.of { Some(arm) } else { None }
    }

    pub fn named(&self) -> Option<usize> {
        if let Reference::Named(target) = self.of { Some(target) } else { None }
    }
}

fn spell_number(number: f64, percent: bool) -> String {
    match percent {
        true => format!("{}%", Value::Number(tidy(number * 100.0))),
        false => Value::Number(number).to_string(),
    }
}
