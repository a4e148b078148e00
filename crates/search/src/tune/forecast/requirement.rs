//! What a gate asks of one number a run, the response, which a surface can model.

use sweepgate_spec::{CellId, Expr};

use super::quantiles::QuantilePair;
use super::samples::SampleValues;
use crate::tune::power::PowerCurve;

/// Runs fail by the setting more than by luck, so it is enough to keep to where nine in ten work.
const RELIABLE: PowerCurve = PowerCurve { height: 1.0, width: 0.3 };

pub struct Requirement {
    pub cell: CellId,
    /// A position in the plan's gates; `None` asks whether runs fail.
    pub gate: Option<usize>,
    /// Which of the gate's groups it is about; empty if it has none.
    pub group: String,
    pub response: ModelledValues,
    pub demands: Vec<Demand>,
    pub readout: Readout,
}

pub struct ModelledValues {
    /// Questions whose responses have one name share a surface.
    pub name: String,
    pub values: SampleValues,
    pub is_share: bool,
}

/// One bound of a gate.
pub struct Demand {
    /// 1 if the response must be high, and -1 if low.
    pub sign: f64,
    /// The value of the response at which a run turns from bad to good.
    pub mark: f64,
    pub power: PowerCurve,
    pub evidence: Evidence,
}

/// What ties a demand to the surface.
pub enum Evidence {
    /// Nothing is needed: the surface is the probit of the share that the gate is about.
    Probit,
    /// Whether each run counts for the gate.
    Successes(SampleValues),
    /// The gate is on the response's mean.
    Mean,
    /// The response is a difference from another arm's runs, but the gate compares their quantiles.
    Quantiles(QuantilePair),
}

/// How to get from the first demand to the gate's stat.
#[derive(Clone, Copy)]
pub enum Readout {
    /// The share of runs that are good for that demand; or, if `inverse`, that are not.
    Share { inverse: bool },
    /// The stat is `threshold` when the run this many deviations above the middle is at the mark.
    Amount { threshold: f64, deviations: f64 },
}

impl Requirement {
    pub fn of_every_run(cell: CellId, name: String, values: SampleValues) -> Self {
        Self {
            cell,
            gate: None,
            group: String::new(),
            response: ModelledValues { name, values, is_share: true },
            demands: vec![Demand {
                sign: 1.0,
                mark: 0.0,
                power: RELIABLE,
                evidence: Evidence::Probit,
            }],
            readout: Readout::Share { inverse: false },
        }
    }
}

impl ModelledValues {
    pub fn of(id: CellId, expr: &Expr, values: SampleValues, is_share: bool) -> Self {
        let kind = if is_share { "share" } else { "amount" };
        Self { name: format!("{id} {kind} {expr}"), values, is_share }
    }
}
