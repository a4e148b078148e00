//! What a runs.parquet says of itself, so that reading it back gives the same verdicts.
//!
//! The notes are JSON under one key of the file's metadata. Files outlive versions: add fields
//! with defaults, and never change the meaning of one.

use serde::{Deserialize, Serialize};
use sweepgate_core::Cap;
use sweepgate_spec::{Expr, MetricSpec};

pub(crate) const KEY: &str = "sweepgate";
pub(crate) const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Notes {
    pub format: u32,
    /// Whether two cells that play one seed share its luck.
    pub seeded: bool,
    /// In the order of play.
    pub blocks: Vec<String>,
    pub knobs: Vec<ColumnNote>,
    pub metrics: Vec<ColumnNote>,
    /// How many runs a cell has depended on how they went.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stop_early: bool,
    /// The most seeds of a cell, if the cells played until decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until_decided: Option<u64>,
    /// A seed may have several rows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_all_rows: bool,
    /// The column that holds each row's rare metrics.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rare_metrics: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ColumnNote {
    pub name: String,
    /// `name`, or that behind `knob.` or `metric.` where names clash.
    pub column: String,
    /// A text column in which some values were numbers, booleans or lists, written as JSON.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub mixed: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub unit: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expr: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cap: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cap_knob: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub censored_when: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub driven_by: Option<String>,
    /// An infinite end is `null`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[Option<f64>; 2]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignore: bool,
}

impl ColumnNote {
    pub fn of_metric(metric: &MetricSpec) -> Self {
        let (cap, cap_knob) = match &metric.cap {
            Some(Cap::Fixed(cap)) => (Some(*cap), None),
            Some(Cap::Knob(knob)) => (None, Some(knob.clone())),
            None => (None, None),
        };
        Self {
            name: metric.name.clone(),
            unit: metric.unit.clone(),
            expr: metric.expr.as_ref().map(Expr::to_string),
            censored_when: metric.censored_when.as_ref().map(Expr::to_string),
            driven_by: metric.driven_by.clone(),
            range: metric.range.map(|ends| ends.map(Some)),
            labels: metric.labels.clone(),
            ignore: metric.ignore,
            cap,
            cap_knob,
            ..Self::default()
        }
    }

    pub fn to_metric(&self) -> Result<MetricSpec, String> {
        let parse = |text: &Option<String>| {
            let expr = text.as_deref().map(Expr::parse).transpose();
            expr.map_err(|why| format!("the file's notes on `{}` are damaged: {why}", self.name))
        };
        Ok(MetricSpec {
            name: self.name.clone(),
            unit: self.unit.clone(),
            expr: parse(&self.expr)?,
            cap: self.cap.map(Cap::Fixed).or(self.cap_knob.clone().map(Cap::Knob)),
            censored_when: parse(&self.censored_when)?,
            driven_by: self.driven_by.clone(),
            range: (self.range)
                .map(|[low, high]| [low.unwrap_or(-f64::INFINITY), high.unwrap_or(f64::INFINITY)]),
            labels: self.labels.clone(),
            ignore: self.ignore,
            ..MetricSpec::default()
        })
    }
}
