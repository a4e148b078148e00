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

impl<'a> Test<'a> {
    pub fn new(bound: &'a Bound, own: Rows, target: Option<Rows>, terms: Terms) -> Self {
        let usable = |side: Rows| side.measured.usable(side.table, side.rows);
        let kept = |side: Rows| if terms.worst_case { side.rows.to_vec() } else { usable(side) };
        let in_doubt = |side: Rows| !side.measured.series().is_exact() || terms.worst_case;
        let is_bound = |side: Rows| {
            let reading = (!side.measured.series().is_exact())
                .then(|| side.measured.read(side.table, side.rows, 0.5));
            reading.is_some_and(|reading| reading.at_least || reading.at_most)
        };
        let (safe, risky) = (bound.side, bound.side.opposite());
        let Some(other) = target else {
            let rows = kept(own);
            let spread =
                |side| Spread::Alone(own.measured.gather_toward(side, own.table, &rows), side);
            let (worst, best) = (spread(risky), in_doubt(own).then(|| spread(safe)));
            let shift = bound.target.shift;
            return Self {
                bound,
                shift,
                threshold: shift,
                worst,
                best,
                censored: is_bound(own),
                censored_target: false,
            };
        };
        let shared = pair((own.table, &kept(own)), (other.table, &kept(other)), terms.seeded);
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
        let censored_target = is_bound(other);
        Self {
            bound,
            shift: target.shift,
            threshold: target.scale * arm_value + target.shift,
            worst: spread(risky),
            best: (in_doubt(own) || in_doubt(other)).then(|| spread(safe)),
            censored: censored_target || is_bound(own),
            censored_target,
        }
    }

    pub fn read(&self, level: f64) -> (Standing, Limit) {
        let worst = self.worst.estimate(level);
        let best = self.best.as_ref().map_or(worst, |best| best.estimate(level));
        let (near, far) = match self.bound.side {
            Side::Above => (worst.interval.low, best.interval.high),
            Side::Below => (worst.interval.high, best.interval.low),
        };
        let admits = |value: f64| self.bound.admits(value, self.shift);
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
        (
            standing,
            Limit {
                side: self.bound.side,
                threshold: self.threshold,
                slack,
                censored: self.censored,
            },
        )
    }
}
