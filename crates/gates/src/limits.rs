//! Holds a stat against the bounds of a check.

use sweepgate_core::RunTable;
use sweepgate_spec::{Bound, Side};
use sweepgate_stats::{Estimate, Interval, contrast};

use crate::measure::{Gathered, point};
use crate::verdict::Standing;
use crate::{Measured, pair};

/// A stat in some rows of one cell.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub measured: &'a Measured,
    pub table: &'a RunTable,
    pub rows: &'a [usize],
}

/// How one bound is to be judged.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub seeded: bool,
    /// Whether unusable runs stand in as the worst case. Otherwise they are left out.
    pub worst_case: bool,
    /// The largest family that a level will be corrected for.
    pub family: usize,
}

/// A bound's threshold, and how far some runs are from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub side: Side,
    /// For a bound on another arm, what that arm's estimate makes it.
    pub threshold: f64,
    /// How far the stat is on the passing side of the threshold, at worst; negative if it misses.
    pub slack: Estimate,
    /// The stat or its target is itself only a bound, because runs reached a cap.
    pub censored: bool,
    /// The seeds that were compared, where pairing with another arm left some of the cell's out.
    pub shared_seeds: Option<usize>,
}

/// One bound, ready to be read at any level of confidence.
pub(crate) struct Test<'a> {
    bound: &'a Bound,
    /// What `worst` and `best` are compared with.
    shift: f64,
    threshold: f64,
    worst: Spread,
    /// `None` when no value is in doubt, which makes it the same as `worst`.
    best: Option<Spread>,
    censored: bool,
    censored_target: bool,
    shared_seeds: Option<usize>,
}

/// A stat, or its difference from another arm's.
enum Spread {
    Alone(Gathered, Side),
    Difference(sweepgate_stats::Contrast),
    Certain(f64),
}

impl Spread {
    fn estimate(&self, level: f64) -> Estimate {
        match self {
            Self::Alone(gathered, side) => gathered.estimate_toward(*side, level),
            Self::Difference(found) => {
                Estimate { value: found.difference, interval: found.interval(level) }
            }
            Self::Certain(value) => point(*value),
        }
    }
}

impl Rows<'_> {
    /// The rows that are judged.
    fn kept(self, terms: Terms) -> Vec<usize> {
        if terms.worst_case {
            self.rows.to_vec()
        } else {
            self.measured.usable(self.table, self.rows)
        }
    }

    /// Whether some value could be better than it is taken to be.
    fn is_in_doubt(self, terms: Terms) -> bool {
        terms.worst_case || !self.measured.series().is_exact()
    }

    /// Whether capped runs make the stat itself only a bound.
    fn is_censored(self) -> bool {
        if self.measured.series().is_exact() {
            return false;
        }
        let reading = self.measured.read(self.table, self.rows, 0.5);
        reading.at_least || reading.at_most
    }
}

impl<'a> Test<'a> {
    /// For a bound that is a plain number.
    pub fn alone(bound: &'a Bound, own: Rows, terms: Terms) -> Self {
        let rows = own.kept(terms);
        let spread = |side| Spread::Alone(own.measured.gather_toward(side, own.table, &rows), side);
        Self {
            bound,
            shift: bound.target.shift,
            threshold: bound.target.shift,
            worst: spread(bound.side.opposite()),
            best: own.is_in_doubt(terms).then(|| spread(bound.side)),
            censored: own.is_censored(),
            censored_target: false,
            shared_seeds: None,
        }
    }

    /// For a bound that is measured from the same stat in `other`.
    pub fn against(bound: &'a Bound, own: Rows, other: Rows, terms: Terms) -> Self {
        let kept = own.kept(terms);
        let shared = pair((own.table, &kept), (other.table, &other.kept(terms)), terms.seeded);
        let arm_value =
            other.measured.gather(&other.measured.usable(other.table, &shared.other)).value();
        let target = bound.target_given(arm_value);
        let spread = |side: Side| {
            let a = own.measured.gather_toward(side, own.table, &shared.own);
            let b = other.measured.gather_toward(side.opposite(), other.table, &shared.other);
            match (a.sample(), b.sample()) {
                _ if a.unbounded || b.unbounded => Spread::Certain(side.sign() * f64::INFINITY),
                (Some(a), Some(b)) => {
                    Spread::Difference(contrast(a, b, target.scale, shared.pairing, terms.family))
                }
                _ => Spread::Certain(a.value() - target.scale * b.value()),
            }
        };
        let censored_target = other.is_censored();
        Self {
            bound,
            shift: target.shift,
            threshold: target.scale * arm_value + target.shift,
            worst: spread(bound.side.opposite()),
            best: (own.is_in_doubt(terms) || other.is_in_doubt(terms)).then(|| spread(bound.side)),
            censored: censored_target || own.is_censored(),
            censored_target,
            shared_seeds: Some(shared.own.len()).filter(|&seeds| seeds < kept.len()),
        }
    }

    pub fn read(&self, level: f64) -> (Standing, Limit) {
        let worst = self.worst.estimate(level);
        let best = self.best.as_ref().map_or(worst, |best| best.estimate(level));
        let (near, far) = match self.bound.side {
            Side::Above => (worst.interval.low, best.interval.high),
            Side::Below => (worst.interval.high, best.interval.low),
        };
        // 28 of 40 is exactly ten points under 32 of 40, though not in binary.
        let rounding = 1e-14 * self.shift.abs().max(self.threshold.abs());
        let is_tie = |value: f64| (value - self.shift).abs() <= rounding && rounding.is_finite();
        let admits = |value: f64| {
            self.bound.admits(if is_tie(value) { self.shift } else { value }, self.shift)
        };
        let refuses = |value: f64| !value.is_nan() && !best.value.is_nan() && !admits(value);
        let standing = Standing {
            meets: admits(worst.value),
            misses: refuses(best.value),
            clears: admits(near) && admits(worst.value) && !self.censored_target,
            excluded: refuses(far) && refuses(best.value),
        };
        let slack = |value: f64| self.bound.side.sign() * (value - self.shift);
        let slack = Estimate {
            value: slack(worst.value),
            interval: Interval { low: slack(near), high: slack(far) },
        };
        let limit = Limit {
            side: self.bound.side,
            threshold: self.threshold,
            slack,
            censored: self.censored,
            shared_seeds: self.shared_seeds,
        };
        (standing, limit)
    }
}
