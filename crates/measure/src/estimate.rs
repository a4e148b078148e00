//! Estimates that allow for capped and lost runs.

use serde::Serialize;
use sweepgate_spec::Side;
use sweepgate_stats::{Inference, Interval};

/// An estimate, as every command's JSON spells it. Its field names are a public contract.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct StatValue {
    /// NaN if no run has a value.
    pub value: f64,
    /// `None` for `min` and `max`.
    pub ci: Option<[f64; 2]>,
    /// Runs reached the cap, so the value is a lower bound: print `≥`.
    pub at_least: bool,
    /// The same the other way, as for `360 - survival_s`: print `≤`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub at_most: bool,
}

impl StatValue {
    pub fn exact(value: f64) -> Self {
        Self { value, ci: None, at_least: false, at_most: false }
    }

    /// Whether capped runs make the value only a bound.
    pub fn is_censored(&self) -> bool {
        self.at_least || self.at_most
    }
}

/// A stat, or a difference between two, that can give its interval at any level.
#[derive(Clone, Debug)]
pub struct Estimator {
    /// Without an interval.
    pub recorded: StatValue,
    /// With every open value at its lowest, and at its highest. `None` if none is open.
    pub(crate) lowest: Inference,
    pub(crate) highest: Option<Inference>,
    pub(crate) has_interval: bool,
}

impl Estimator {
    /// What can be inferred with every open value as far to `side` as it can go.
    pub fn toward(&self, side: Side) -> &Inference {
        self.highest.as_ref().filter(|_| side == Side::Above).unwrap_or(&self.lowest)
    }

    pub fn estimate(&self, level: f64) -> StatValue {
        self.with(|inference| inference.interval(level))
    }

    /// With [`Inference::interval_as_seen`], which has both its ends where the runs are thin.
    pub fn estimate_as_seen(&self, level: f64) -> StatValue {
        self.with(|inference| inference.interval_as_seen(level))
    }

    /// For a difference, the two-sided p-value, whichever way the open values went.
    pub fn p(&self) -> f64 {
        let nearest = |side: Side| {
            Some(self.toward(side.opposite())).filter(|end| side.sign() * end.value > 0.0)
        };
        nearest(Side::Above).or(nearest(Side::Below)).map_or(1.0, Inference::p)
    }

    fn with(&self, interval: impl Fn(&Inference) -> Interval) -> StatValue {
        let ci = self.has_interval.then(|| {
            let Interval { low, high } = interval(&self.lowest);
            [low, self.highest.as_ref().map_or(high, |highest| interval(highest).high)]
        });
        StatValue { ci, ..self.recorded }
    }
}
