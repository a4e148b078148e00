//! What one target asks of one number a seed, the response, which a surface can model.

use crate::tune::power::PowerCurve;

/// For each sample, a value for each seed; NaN where its runs gave none.
pub type SampleValues = Vec<Vec<f64>>;

/// A gate in one cell or group, or the demand that a cell's runs are usable.
pub struct Requirement {
    /// A position in the plan's gates; `None` asks whether runs are usable.
    pub gate: Option<usize>,
    /// The name of its cell or group.
    pub subject: String,
    /// Requirements whose responses have one name share a surface.
    pub response: String,
    pub values: SampleValues,
    pub demands: Vec<Demand>,
    pub readout: Readout,
    /// What the stat must lie between. An open side is infinite.
    pub limits: [f64; 2],
    /// What it always lies between.
    pub range: [f64; 2],
    pub is_rate: bool,
}

/// One bound of a gate.
pub struct Demand {
    /// 1 if the response must be high, and -1 if low.
    pub sign: f64,
    /// The value of the response at which a run turns from bad to good.
    pub mark: f64,
    pub power: PowerCurve,
    /// The share of each seed's rows that count for the gate; `None` if it is on the response's mean.
    pub successes: Option<SampleValues>,
}

/// How to get from the first demand to the gate's stat.
#[derive(Clone, Copy)]
pub enum Readout {
    /// The share of runs that are good for that demand; or, if `inverse`, that are not.
    Share { inverse: bool },
    /// The stat is `threshold` when the run this many deviations above the middle is at the mark.
    Amount { threshold: f64, deviations: f64 },
}

pub fn combine(a: &SampleValues, b: &SampleValues, of: impl Fn(f64, f64) -> f64) -> SampleValues {
    let finite = |(&a, &b)| Some(of(a, b)).filter(|value| value.is_finite()).unwrap_or(f64::NAN);
    a.iter().zip(b).map(|(a, b)| a.iter().zip(b).map(finite).collect()).collect()
}

/// The values of the later half of the samples, which lie nearest to where the search is going; or of
/// all, if those have none.
pub fn lately(column: &SampleValues) -> Vec<f64> {
    let from = |first: usize| column[first..].iter().flatten().copied().filter(|v| !v.is_nan());
    let first = column.len() / 2;
    from(if from(first).next().is_some() { first } else { 0 }).collect()
}
