//! How far the stat is from its target at each value played.

use sweepgate_measure::{LEVEL, Pair};
use sweepgate_spec::Target;
use sweepgate_stats::one_sample_t;

use super::evaluator::LineEvaluator;

/// The stat less its target at one value of the knob, with a 95% interval.
#[derive(Clone, Copy, Debug)]
pub(super) struct Residual {
    pub at: f64,
    pub size: f64,
    pub low: f64,
    pub high: f64,
    /// How far noise reaches from `size`; finite even where an end of the interval is not.
    pub reach: f64,
    /// Capped runs make the stat or its target only a bound.
    pub is_censored: bool,
}

impl Residual {
    /// At every value that `evaluator` has played, ascending.
    pub fn all(evaluator: &LineEvaluator, target: &Target) -> Vec<Self> {
        evaluator.values().into_iter().map(|at| Self::at(evaluator, target, at)).collect()
    }

    /// The target less the stat.
    pub fn flipped(self) -> Self {
        Self { size: -self.size, low: -self.high, high: -self.low, ..self }
    }

    pub fn is_under(&self) -> bool {
        self.high < 0.0
    }

    pub fn is_over(&self) -> bool {
        self.low > 0.0
    }

    pub fn is_on_target(&self) -> bool {
        !self.is_under() && !self.is_over()
    }

    /// On a target of 0% or 100%, where the stat stays and no line can say where it arrived.
    pub fn is_at_bound(&self) -> bool {
        self.size == 0.0 && (self.low == 0.0) != (self.high == 0.0)
    }

    pub fn at(evaluator: &LineEvaluator, target: &Target, at: f64) -> Self {
        let (own, other) = (evaluator.at(at), evaluator.counterpart_at(at));
        let mut size = own.estimate.value - aim(evaluator, target, at);
        if size.abs() <= 1e-12 * own.estimate.value.abs() {
            size = 0.0;
        }
        let mut scores = own.scores.clone();
        let estimator = match other {
            Some(other) => {
                scores.iter_mut().zip(&other.scores).for_each(|(a, b)| *a -= target.scale * b);
                Pair::new(own.slice.clone(), other.slice.clone()).contrast(target.scale)
            }
            None => own.slice.estimator(),
        };
        // A value is located from the runs seen, so a thin mean keeps both its ends.
        let found = estimator.estimate_as_seen(LEVEL);
        let (interval, at_least, at_most) = (found.ci, found.at_least, found.at_most);
        let student = one_sample_t(&scores);
        let noise = student.estimate(LEVEL).interval.high - student.mean;
        // `min` and `max` have no interval, but a search still has to know what is close.
        let [low, high] =
            interval.map_or([size - noise, size + noise], |ci| ci.map(|end| end - target.shift));
        Self {
            at,
            size,
            low: if at_most { f64::NEG_INFINITY } else { low.min(size) },
            high: if at_least { f64::INFINITY } else { high.max(size) },
            reach: if (high - low).is_finite() { (high - low) / 2.0 } else { noise },
            is_censored: at_least || at_most,
        }
    }
}

/// The number that `target` comes to on the seeds of `evaluator`, at a value that it has played.
pub(super) fn aim(evaluator: &LineEvaluator, target: &Target, at: f64) -> f64 {
    target.shift
        + evaluator.counterpart_at(at).map_or(0.0, |other| target.scale * other.estimate.value)
}

/// The share of the way from `from` to `to` at which a straight line between them is zero.
pub(super) fn crossing(from: f64, to: f64) -> f64 {
    let share = from / (from - to);
    if share.is_nan() { 0.5 } else { share.clamp(0.0, 1.0) }
}
