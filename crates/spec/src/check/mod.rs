//! Stats, and the checks that gates make on them.

mod parse;

use std::fmt;

use sweepgate_core::Value;

use crate::expr::{Comparison, Expr, spell_name};
use crate::knobs::tidy;

/// A summary of a cell's runs, such as `median(survival_s)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Stat {
    pub summary: Summary,
    pub of: Expr,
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
}

impl Stat {
    /// `summary` of the metric called `name`.
    pub fn of_metric(summary: Summary, name: &str) -> Self {
        Self { summary, of: Expr::Name(name.to_owned()) }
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
        self.summary == Summary::Rate
    }

    /// `min` and `max` describe the runs seen, and have no interval.
    pub fn is_extreme(&self) -> bool {
        matches!(self.summary, Summary::Min | Summary::Max)
    }

    /// One expression, or a ratio's two.
    pub fn arguments(&self) -> impl Iterator<Item = &Expr> {
        let second = match &self.summary {
            Summary::Ratio(denominator) => Some(denominator),
            _ => None,
        };
        std::iter::once(&self.of).chain(second)
    }
}

/// The canonical spelling, which keys the stat in reports.
impl fmt::Display for Stat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let of = &self.of;
        match &self.summary {
            Summary::Median => write!(f, "median({of})"),
            Summary::Percentile(percent) => write!(f, "p{percent}({of})"),
            Summary::Mean => write!(f, "mean({of})"),
            Summary::Rate => write!(f, "rate({of})"),
            Summary::Ratio(denominator) => write!(f, "ratio({of}, {denominator})"),
            Summary::Min => write!(f, "min({of})"),
            Summary::Max => write!(f, "max({of})"),
        }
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
            Self::Bounds { bounds, .. } => bounds.iter().map(|b| b.target.arm.as_deref()).collect(),
            Self::Identical(arm) => vec![Some(arm)],
        }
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

    pub(crate) fn comparison(&self) -> Comparison {
        match (self.side, self.strict) {
            (Side::Above, true) => Comparison::Greater,
            (Side::Above, false) => Comparison::AtLeast,
            (Side::Below, true) => Comparison::Less,
            (Side::Below, false) => Comparison::AtMost,
        }
    }
}

/// `scale` times the same stat on `arm`, plus `shift`. Without an arm it is the number `shift`.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub arm: Option<String>,
    pub scale: f64,
    pub shift: f64,
}

fn spell_number(number: f64, percent: bool) -> String {
    match percent {
        true => format!("{}%", Value::Number(tidy(number * 100.0))),
        false => Value::Number(number).to_string(),
    }
}
