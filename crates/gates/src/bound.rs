//! Holds a stat against one bound of a check.

use std::sync::Arc;

use sweepgate_measure::{Estimator, LEVEL, Pair, Slice};
use sweepgate_spec::{Bound, CellId, Check, Plan, Side};
use sweepgate_stats::{Basis, Estimate, Interval};

use crate::verdict::Standing;

/// A band is two one-sided tests, of which only one can be wrong, so each gets the full 5%.
const BAND_LEVEL: f64 = 0.90;

/// The confidence at which `check` is judged, widened for a `family` of cells (Bonferroni).
pub fn level_for(check: &Check, family: usize) -> f64 {
    let level = if check.bounds().len() > 1 { BAND_LEVEL } else { LEVEL };
    1.0 - (1.0 - level) / family as f64
}

/// How many candidates a pass could have been picked from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Correction {
    /// Those of which one must pass; 1 for a cell that is not among them.
    pub candidates: usize,
    /// All that have gates.
    pub gated: usize,
}

impl Correction {
    /// Counts the whole spec, whatever `--arm` leaves out.
    pub fn gated_candidates(plan: &Plan) -> usize {
        let gated = plan.cells.iter().filter(|cell| !cell.gates.is_empty());
        gated.map(|cell| cell.candidate).collect::<std::collections::HashSet<_>>().len().max(1)
    }

    /// The correction of each of a sweep's cells.
    pub(crate) fn in_a_sweep(plan: &Plan) -> impl Fn(CellId) -> Self + Sync {
        let gated = Self::gated_candidates(plan);
        move |id| Self { candidates: plan.accept.candidates_with(id), gated }
    }
}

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
struct BoundTest<'a> {
    bound: &'a Bound,
    /// The stat, or its difference from another arm's.
    estimator: Arc<Estimator>,
    /// What that is compared with.
    shift: f64,
    threshold: f64,
    censored_target: bool,
    shared_seeds: Option<usize>,
}

/// All the bounds of a check.
pub(crate) struct CheckTest<'a> {
    bounds: Vec<BoundTest<'a>>,
    /// The stat itself, if some bound is a number.
    pub estimator: Option<Arc<Estimator>>,
    more_to_come: bool,
}

impl<'a> CheckTest<'a> {
    /// `other` gives the runs that the bound at a position is measured from, if there are any.
    pub fn new(bounds: &'a [Bound], own: &Slice, other: impl Fn(usize) -> Option<Slice>) -> Self {
        let mut estimator = None;
        let test = |(index, bound)| match other(index) {
            Some(other) => BoundTest::against(bound, own, other),
            None => {
                let estimator = estimator.get_or_insert_with(|| Arc::new(own.estimator()));
                BoundTest::of_number(bound, Arc::clone(estimator))
            }
        };
        Self {
            bounds: bounds.iter().enumerate().map(test).collect(),
            estimator,
            more_to_come: false,
        }
    }

    /// If more runs are planned, thin ones cannot fail on what was seen so far either.
    pub fn with_more_to_come(self, more_to_come: bool) -> Self {
        Self { more_to_come, ..self }
    }

    /// The standing of one block of several. Its interval matters only where there can be margin.
    pub fn in_a_block(&self, plan: &Plan, check: &Check) -> Standing {
        match plan.until_decided() {
            Some(_) => Standing { misses: self.misses(), ..Standing::default() },
            None => self.read(level_for(check, 1)).0,
        }
    }

    pub fn misses(&self) -> bool {
        self.bounds.iter().any(BoundTest::misses)
    }

    pub fn read(&self, level: f64) -> (Standing, Vec<Limit>) {
        let (each, limits): (Vec<Standing>, _) =
            self.bounds.iter().map(|b| b.read(level, self.more_to_come)).unzip();
        (each.into_iter().fold(Standing::certain(true), Standing::and), limits)
    }
}

impl<'a> BoundTest<'a> {
    fn of_number(bound: &'a Bound, estimator: Arc<Estimator>) -> Self {
        let shift = bound.target.shift;
        Self {
            bound,
            estimator,
            shift,
            threshold: shift,
            censored_target: false,
            shared_seeds: None,
        }
    }

    fn against(bound: &'a Bound, own: &Slice, other: Slice) -> Self {
        let pair = Pair::new(own.clone(), other);
        let arm = pair.other.without_interval();
        let target = bound.target_given(arm.value);
        Self {
            bound,
            estimator: pair.contrast(target.scale).into(),
            shift: target.shift,
            threshold: target.scale * arm.value + target.shift,
            censored_target: arm.is_censored(),
            shared_seeds: (pair.own.len() < own.len()).then(|| pair.own.seed_count()),
        }
    }

    /// Whether the estimate is on the failing side, whichever way the open values went.
    fn misses(&self) -> bool {
        self.refuses(self.estimator.toward(self.bound.side).value)
    }

    fn read(&self, level: f64, more_to_come: bool) -> (Standing, Limit) {
        let side = self.bound.side;
        let (worst, best) = (self.estimator.toward(side.opposite()), self.estimator.toward(side));
        let (near_end, far_end) = if side == Side::Above { (0, 1) } else { (1, 0) };
        let near = worst.interval(level).ends()[near_end];
        // Thin runs cannot pass on what was not seen, but they can fail on what was.
        let far = if more_to_come { best.interval(level) } else { best.interval_as_seen(level) };
        let far = far.ends()[far_end];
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
        !(value - self.shift).is_nan() && !self.admits(value)
    }
}
