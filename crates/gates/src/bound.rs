//! Holds a stat against one bound of a check.

use sweepgate_measure::{Estimator, Pair, Slice};
use sweepgate_spec::{Bound, Side};
use sweepgate_stats::{Basis, Estimate, Interval};

use crate::verdict::Standing;

/// A bound's threshold, and how far some runs are from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub side: Side,
    /// For a bound on another arm, what that arm's estimate makes it.
    pub threshold: f64,
    /// How far the stat is on the passing side of the threshold, at worst; negative if it misses.
    pub slack: Estimate,
    /// What the end of the interval that must clear rests on.
    pub basis: Basis,
    /// The stat or its target is itself only a bound, because runs reached a cap.
    pub censored: bool,
    /// The seeds that were compared, where pairing with another arm left some of the cell's out.
    pub shared_seeds: Option<usize>,
}

/// One bound, ready to be read at any level of confidence.
pub(crate) struct BoundTest<'a> {
    bound: &'a Bound,
    /// The stat, or its difference from another arm's.
    estimator: Estimator,
    /// What that is compared with.
    shift: f64,
    threshold: f64,
    censored_target: bool,
    shared_seeds: Option<usize>,
}

impl<'a> BoundTest<'a> {
    /// `other` has the runs of the arm that the bound is measured from, if there is one.
    pub fn new(bound: &'a Bound, own: &Slice, other: Option<Slice>) -> Self {
        let Some(other) = other else {
            let (estimator, shift) = (own.estimator(), bound.target.shift);
            let (censored_target, shared_seeds) = (false, None);
            return Self {
                bound,
                estimator,
                shift,
                threshold: shift,
                censored_target,
                shared_seeds,
            };
        };
        let pair = Pair::new(own.clone(), other);
        let arm = pair.other.without_interval();
        let target = bound.target_given(arm.value);
        Self {
            bound,
            estimator: pair.contrast(target.scale),
            shift: target.shift,
            threshold: target.scale * arm.value + target.shift,
            censored_target: arm.is_censored(),
            shared_seeds: Some(pair.own.len()).filter(|&seeds| seeds < own.len()),
        }
    }

    /// Whether the estimate is on the failing side, whichever way the open values went.
    pub fn misses(&self) -> bool {
        self.refuses(self.estimator.toward(self.bound.side).value)
    }

    pub fn read(&self, level: f64) -> (Standing, Limit) {
        let side = self.bound.side;
        let (worst, best) = (self.estimator.toward(side.opposite()), self.estimator.toward(side));
        let (near_end, far_end) = if side == Side::Above { (0, 1) } else { (1, 0) };
        let near = worst.interval(level).ends()[near_end];
        // Thin runs cannot pass on what was not seen, but they can fail on what was.
        let far = best.interval_as_seen(level).ends()[far_end];
        let standing = Standing {
            meets: self.admits(worst.value),
            misses: self.misses(),
            clears: self.admits(near) && self.admits(worst.value) && !self.censored_target,
            excluded: self.refuses(far) && self.misses(),
        };
        let slack = |value: f64| side.sign() * (value - self.shift);
        let interval = Interval { low: slack(near), high: slack(far) };
        let limit = Limit {
            side,
            threshold: self.threshold,
            slack: Estimate { value: slack(worst.value), interval },
            basis: worst.bases()[near_end],
            censored: self.estimator.recorded.is_censored(),
            shared_seeds: self.shared_seeds,
        };
        (standing, limit)
    }

    fn admits(&self, value: f64) -> bool {
        // 28 of 40 is exactly ten points under 32 of 40, though not in binary.
        let rounding = 1e-14 * self.shift.abs().max(self.threshold.abs());
        let is_tie = (value - self.shift).abs() <= rounding && rounding.is_finite();
        self.bound.admits(if is_tie { self.shift } else { value }, self.shift)
    }

    fn refuses(&self, value: f64) -> bool {
        !value.is_nan() && !self.admits(value)
    }
}
