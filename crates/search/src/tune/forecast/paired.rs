//! Gates against another arm, and gates on a ratio, as requirements about the mean of one number a run.

use sweepgate_spec::{Bound, CellGate, CellId, Stat, Summary};
use sweepgate_stats::Sample;

use super::quantiles::QuantilePair;
use super::requirement::{Demand, Evidence, ModelledValues, Readout, Requirement};
use super::samples::{RequirementReader, SampleValues, side_by_side};
use crate::tune::power::{Confirmation, PowerCurve};

/// An extreme has no interval: its estimate only has to meet the gate, in each block.
const EXTREME: PowerCurve = PowerCurve { height: 0.3, width: 0.5 };

pub struct Difference<'a> {
    pub reader: &'a RequirementReader<'a>,
    pub id: CellId,
    pub gate: &'a CellGate,
    pub stat: &'a Stat,
    pub bounds: &'a [Bound],
}

/// One arm's values, and denominators if the stat is a ratio.
struct ArmValues {
    of: SampleValues,
    over: Option<SampleValues>,
}

impl Difference<'_> {
    pub fn requirement(&self, confirmation: &Confirmation) -> Requirement {
        // A band between two different arms is followed against the first, and the second is
        // taken at its present estimate.
        let mut arms = self.bounds.iter().zip(&self.gate.targets);
        let first = arms.find_map(|(bound, id)| Some((self.runs((*id)?), bound.target.scale)));
        let followed = first.as_ref().map_or(0.0, |(runs, scale)| scale * runs.lately(self.stat));
        let threshold = |(bound, id): (&Bound, &Option<CellId>)| {
            let value = id.map_or(0.0, |id| self.runs(id).lately(self.stat));
            let target = bound.target_given(value);
            target.scale * value + target.shift
        };
        let thresholds: Vec<f64> =
            self.bounds.iter().zip(&self.gate.targets).map(threshold).collect();
        let own =
            self.runs(self.id).linear(thresholds.iter().sum::<f64>() / thresholds.len() as f64);
        let other = first.map(|(runs, scale)| (runs.linear(runs.lately(self.stat)), scale));
        let values = match &other {
            Some((other, scale)) => combine(&own, other, |own, other| own - scale * other),
            None => own.clone(),
        };
        let demand = |(bound, threshold): (&Bound, &f64)| {
            let evidence = match (share_of(self.stat), &other) {
                (Some(quantile), Some((other, scale))) => {
                    let (own, other) = (own.clone(), other.clone());
                    Evidence::Quantiles(QuantilePair { own, other, scale: *scale, quantile })
                }
                _ => Evidence::Mean,
            };
            let power = if self.stat.is_extreme() { EXTREME } else { confirmation.mean() };
            Demand { sign: bound.side.sign(), mark: threshold - followed, power, evidence }
        };
        let name = format!("{} gate {}", self.id, self.gate.gate);
        Requirement {
            cell: self.id,
            gate: None,
            group: String::new(),
            response: ModelledValues { name, values, is_share: false },
            demands: self.bounds.iter().zip(&thresholds).map(demand).collect(),
            readout: Readout::Amount { threshold: thresholds[0], deviations: 0.0 },
        }
    }

    fn runs(&self, id: CellId) -> ArmValues {
        let over = self.stat.arguments().nth(1).map(|over| self.reader.read(id, over));
        ArmValues { of: self.reader.read(id, &self.stat.of), over }
    }
}

impl ArmValues {
    /// The stat over the later half of the samples, which lie nearest to where the search is going.
    fn lately(&self, stat: &Stat) -> f64 {
        let (of, over) = self.later_half();
        match (share_of(stat), &self.over) {
            (Some(quantile), _) => Sample::Quantile(&of, quantile).value(),
            (None, Some(_)) => Sample::ratio(&of, &over).value(),
            (None, None) => Sample::mean(&of).value(),
        }
    }

    /// Values whose mean is the stat; for a ratio, exactly so where it equals `around`.
    fn linear(&self, around: f64) -> SampleValues {
        let Some(over) = &self.over else { return self.of.clone() };
        let typical = Sample::mean(&self.later_half().1).value();
        combine(&self.of, over, |of, over| around + (of - around * over) / typical)
    }

    fn later_half(&self) -> (Vec<f64>, Vec<f64>) {
        let over = self.over.as_ref().unwrap_or(&self.of);
        side_by_side(&self.of, over, self.of.len() / 2..self.of.len())
    }
}

/// The stat as a quantile, with the extremes at 0 and 1.
fn share_of(stat: &Stat) -> Option<f64> {
    stat.quantile().or(stat.is_extreme().then(|| f64::from(stat.summary == Summary::Max)))
}

fn combine(a: &SampleValues, b: &SampleValues, of: impl Fn(f64, f64) -> f64) -> SampleValues {
    let finite = |(&a, &b)| Some(of(a, b)).filter(|value| value.is_finite()).unwrap_or(f64::NAN);
    a.iter().zip(b).map(|(a, b)| a.iter().zip(b).map(finite).collect()).collect()
}
