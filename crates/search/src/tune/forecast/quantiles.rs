//! How a difference between two arms' quantiles relates to the differences between their runs.

use sweepgate_stats::{Pairing, Sample, contrast, normal_quantile};

use super::samples::{SampleValues, side_by_side};

/// Two arms' runs, whose quantiles a gate compares.
pub struct QuantilePair {
    pub own: SampleValues,
    pub other: SampleValues,
    pub scale: f64,
    pub quantile: f64,
}

/// How a difference of quantiles relates to the mean of the runs' differences.
pub struct Relation {
    /// What to add to that mean.
    pub offset: f64,
    /// The standard deviation of a run that would give a mean the quantiles' uncertainty.
    pub spread: Option<f64>,
    pub runs: f64,
}

impl QuantilePair {
    /// From the runs of some samples, each given with how far its setting lies above the mark. That
    /// is taken off, so that the settings' own differences do not pass for noise.
    pub fn relation(&self, samples: &[(usize, f64)]) -> Relation {
        let (mut own, mut other) = (Vec::new(), Vec::new());
        for &(sample, above) in samples {
            let (ours, theirs) = side_by_side(&self.own, &self.other, [sample].into_iter());
            own.extend(ours.iter().map(|value| value - above));
            other.extend(theirs);
        }
        let gap = |of: &dyn Fn(&[f64]) -> f64| of(&own) - self.scale * of(&other);
        let offset = gap(&|values| Sample::Quantile(values, self.quantile).value())
            - gap(&|values| Sample::mean(values).value());
        let runs = own.len().max(1) as f64;
        let spread = (0.0 < self.quantile && self.quantile < 1.0).then(|| {
            let [own, other] = [&own, &other].map(|values| Sample::Quantile(values, self.quantile));
            let interval = contrast(own, other, self.scale, Pairing::Paired).interval(0.9);
            (interval.high - interval.low) / (2.0 * normal_quantile(0.95)) * runs.sqrt()
        });
        let offset = if offset.is_finite() { offset } else { 0.0 };
        Relation { offset, spread: spread.filter(|spread| spread.is_finite()), runs }
    }
}
