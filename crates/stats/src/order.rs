//! Quantiles and their distribution-free intervals.

use std::cell::Cell;

use crate::distributions::{binomial_at_least, binomial_at_most, normal_quantile};
use crate::interval::{Interval, tail_of};

/// The `q` quantile of `sorted` values: type 7 of Hyndman and Fan (1996), as in NumPy and R.
///
/// NaN for an empty sample. Between an infinite value and a finite one it is the infinite one.
pub fn quantile(sorted: &[f64], q: f64) -> f64 {
    if sorted.is_empty() {
        return f64::NAN;
    }
    let position = Position::of_quantile(sorted.len(), q);
    position.between(sorted[position.below], sorted[position.above])
}

/// The ranks, from 1, of the order statistics that enclose the `q` quantile of `n` values.
///
/// The number of values under the true quantile is binomial (Thompson, 1936), so this assumes only
/// independent values, and ties make it conservative. `None` is an end that `n` values cannot bound.
pub fn quantile_ranks(n: usize, q: f64, level: f64) -> (Option<usize>, Option<usize>) {
    type Ranks = (Option<usize>, Option<usize>);
    type Answered = ((usize, f64, f64), Ranks);
    thread_local! {
        // The cells of a sweep ask the same few questions over and over.
        static RECENT: Cell<[Option<Answered>; 24]> = const { Cell::new([None; 24]) };
    }
    let question = (n, q, level);
    let mut recent = RECENT.get();
    if let Some((_, ranks)) = recent.iter().flatten().find(|(asked, _)| *asked == question) {
        return *ranks;
    }
    let (q, tail) = (q.clamp(0.0, 1.0), tail_of(level));
    let from_bottom = deepest_rank(n, q, tail, |rank| binomial_at_most(rank - 1, n, q));
    let from_top = deepest_rank(n, 1.0 - q, tail, |rank| binomial_at_least(n + 1 - rank, n, q));
    let ranks = (from_bottom, from_top.map(|rank| n + 1 - rank));
    recent.rotate_right(1);
    recent[0] = Some((question, ranks));
    RECENT.set(recent);
    ranks
}

/// The values of `sorted` at [`quantile_ranks`]. A missing rank gives an unbounded end.
pub fn quantile_interval(sorted: &[f64], q: f64, level: f64) -> Interval {
    let (low, high) = quantile_ranks(sorted.len(), q, level);
    Interval {
        low: low.map_or(f64::NEG_INFINITY, |rank| sorted[rank - 1]),
        high: high.map_or(f64::INFINITY, |rank| sorted[rank - 1]),
    }
}

/// A place between two neighbouring indices of a sorted sample.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub below: usize,
    pub above: usize,
    fraction: f64,
}

impl Position {
    /// The fractional `index`, held within a sample of `n > 0` values.
    pub fn at(n: usize, index: f64) -> Self {
        let index = index.clamp(0.0, (n - 1) as f64);
        let below = index as usize;
        Self { below, above: (below + 1).min(n - 1), fraction: index - below as f64 }
    }

    pub fn of_quantile(n: usize, q: f64) -> Self {
        Self::at(n, (n - 1) as f64 * q)
    }

    pub fn between(self, below: f64, above: f64) -> f64 {
        if self.fraction == 0.0 || below == above {
            below
        } else if (above - below).is_finite() {
            below + self.fraction * (above - below)
        } else if below.is_infinite() && above.is_infinite() {
            if self.fraction <= 0.5 { below } else { above }
        } else {
            below * (1.0 - self.fraction) + above * self.fraction
        }
    }
}

/// [`quantile`] of unsorted values, in linear time.
pub(crate) fn select_quantile(values: &[f64], q: f64) -> f64 {
    if values.is_empty() {
        return f64::NAN;
    }
    let position = Position::of_quantile(values.len(), q);
    let mut values = values.to_vec();
    sort_between(&mut values, position.below, position.above);
    quantile(&values, q)
}

/// The order statistics that a quantile's interval can reach, found in linear time.
#[derive(Clone, Debug)]
pub(crate) struct NearQuantile {
    pub value: f64,
    n: usize,
    q: f64,
    /// How many smaller values were left out of `sorted`.
    skipped: usize,
    sorted: Vec<f64>,
}

impl NearQuantile {
    /// Above this level of confidence an end may be given as unbounded.
    const HIGHEST_LEVEL: f64 = 1.0 - 1e-12;

    pub fn new(values: &[f64], q: f64) -> Self {
        let (n, mut values) = (values.len(), values.to_vec());
        if n == 0 {
            return Self { value: f64::NAN, n, q, skipped: 0, sorted: values };
        }
        let position = Position::of_quantile(n, q);
        let (low, high) = quantile_ranks(n, q, Self::HIGHEST_LEVEL);
        let first = position.below.min(low.unwrap_or(1) - 1);
        let last = position.above.max(high.unwrap_or(n) - 1);
        sort_between(&mut values, first, last);
        let value = quantile(&values, q);
        Self { value, n, q, skipped: first, sorted: values[first..=last].to_vec() }
    }

    pub fn interval(&self, level: f64) -> Interval {
        self.at_ranks(|n, q| quantile_ranks(n, q, level))
    }

    /// The interval between the `ranks` that a sample of this size has for this quantile.
    pub fn at_ranks(
        &self,
        ranks: impl Fn(usize, f64) -> (Option<usize>, Option<usize>),
    ) -> Interval {
        let at = |rank: Option<usize>| self.sorted.get(rank?.checked_sub(self.skipped + 1)?);
        let (low, high) = ranks(self.n, self.q);
        Interval {
            low: *at(low).unwrap_or(&f64::NEG_INFINITY),
            high: *at(high).unwrap_or(&f64::INFINITY),
        }
    }
}

/// Puts the values that belong at indices `first..=last` in their sorted places.
pub(crate) fn sort_between(values: &mut [f64], first: usize, last: usize) {
    values.select_nth_unstable_by(last, f64::total_cmp);
    if first < last {
        values[..last].select_nth_unstable_by(first, f64::total_cmp);
        values[first..last].sort_unstable_by(f64::total_cmp);
    }
}

/// Where the order statistic lies that is `z` standard errors from the `q` quantile, as a fractional
/// rank: the Cornish-Fisher approximation of the binomial.
pub(crate) fn approximate_rank(n: usize, q: f64, z: f64) -> f64 {
    let spread = (n as f64 * q * (1.0 - q)).sqrt();
    let skew = (1.0 - 2.0 * q) / 6.0;
    // Past its turning point the parabola would lead back towards the centre.
    let z = if z * skew < 0.0 { z.signum() * z.abs().min(spread / (2.0 * skew.abs())) } else { z };
    n as f64 * q + 0.5 + z * spread + skew * (z * z - 1.0)
}

/// The largest rank in `1..=n` whose chance to `miss` is at most `tail`.
fn deepest_rank(n: usize, q: f64, tail: f64, miss: impl Fn(usize) -> f64) -> Option<usize> {
    if tail == 0.0 {
        return None;
    }
    // The slack keeps a chance that equals `tail` on paper from being lost to rounding.
    let holds = |rank| miss(rank) <= tail * (1.0 + 1e-12);
    let mut rank = (approximate_rank(n, q, normal_quantile(tail)) as usize).min(n);
    while rank < n && holds(rank + 1) {
        rank += 1;
    }
    while rank > 0 && !holds(rank) {
        rank -= 1;
    }
    (rank > 0).then_some(rank)
}
