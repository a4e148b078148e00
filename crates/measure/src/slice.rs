//! A stat's values in some runs, and the statistical method that they take.

use std::borrow::Cow;

use sweepgate_spec::Side;
use sweepgate_stats::{Inference, Interval, Sample, is_thin};

use crate::estimate::{Estimator, StatValue};
use crate::evaluated::Censoring;

/// Some runs' values of one stat, by ascending seed.
///
/// A run is *lost* if it failed or lacks a value. Unless it is [left out](Self::without_lost), it
/// could have been anything, and an interval allows for the worst case at each end.
#[derive(Clone, Debug)]
pub struct Slice {
    pub(crate) form: Form,
    pub(crate) seeds: Vec<u64>,
    /// NaN for a lost run.
    pub(crate) values: Vec<f64>,
    /// Empty unless the stat is a ratio.
    pub(crate) denominators: Vec<f64>,
    /// Empty if every value is exact.
    pub(crate) censoring: Vec<Censoring>,
}

/// What all the slices of one stat in one cell have in common.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Form {
    pub kind: Kind,
    /// What every value is known to lie in.
    pub range: Interval,
    /// Two cells that play one seed share its luck.
    pub seeded: bool,
    /// The game has no chance in it.
    pub exact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Mean,
    Rate,
    Quantile(f64),
    Ratio,
    /// `max` is the extreme above, `min` the one below.
    Extreme(Side),
}

/// A slice's values with none left open, ready for a statistical method.
pub(crate) struct Resolved<'a> {
    pub slice: &'a Slice,
    pub values: Cow<'a, [f64]>,
}

impl Slice {
    /// For the mean of `values`, or with `is_rate` the share of them that is 1. NaN is a lost run.
    pub fn of_values(seeds: &[u64], values: Vec<f64>, is_rate: bool, seeded: bool) -> Self {
        let (kind, range) =
            if is_rate { (Kind::Rate, Interval::UNIT) } else { (Kind::Mean, Interval::UNBOUNDED) };
        let form = Form { kind, range, seeded, exact: false };
        Self { form, seeds: seeds.into(), values, denominators: Vec::new(), censoring: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn seeds(&self) -> &[u64] {
        &self.seeds
    }

    /// The stat's argument in each run, or a ratio's quotient.
    pub fn of_each_run(&self) -> Vec<f64> {
        let over = self.denominators.iter().copied().chain(std::iter::repeat(1.0));
        self.values.iter().zip(over).map(|(value, over)| value / over).collect()
    }

    pub fn is_rate(&self) -> bool {
        self.form.kind == Kind::Rate
    }

    /// Whether the stat rests on counts, so that a lost run moves it only so far.
    pub fn counts_runs(&self) -> bool {
        matches!(self.form.kind, Kind::Rate | Kind::Quantile(_))
    }

    /// The seeds of the lost runs.
    pub fn lost(&self) -> impl Iterator<Item = u64> {
        self.seeds.iter().zip(&self.values).filter(|(_, v)| v.is_nan()).map(|(seed, _)| *seed)
    }

    pub fn without_lost(self) -> Self {
        if self.lost().next().is_none() {
            return self;
        }
        self.select(|run| !self.values[run].is_nan())
    }

    /// With each capped value taken as it was recorded, if that is all that could make the stat
    /// comparable: one capped run leaves a mean or a ratio open without limit.
    pub fn up_to_the_cap(self) -> Self {
        if self.counts_runs() { self } else { Self { censoring: Vec::new(), ..self } }
    }

    /// The runs of `seeds`, which ascend.
    pub fn on_seeds(&self, seeds: &[u64]) -> Self {
        if self.seeds == seeds {
            return self.clone();
        }
        self.select(|run| seeds.binary_search(&self.seeds[run]).is_ok())
    }

    /// The stat of the runs that are not lost, as they were recorded; NaN if there is none.
    pub fn value(&self) -> f64 {
        match self.lost().next() {
            Some(_) => self.clone().without_lost().value(),
            None => self.recorded().value(),
        }
    }

    /// [`Self::value`], and whether capped runs make it only a bound, without the cost of an interval.
    pub fn without_interval(&self) -> StatValue {
        if self.lost().next().is_some() {
            return self.clone().without_lost().without_interval();
        }
        let value = self.value();
        let may_lie = |side: Side| {
            self.is_open()
                && self.toward(side).is_none_or(|far| side.sign() * (far.value() - value) > 0.0)
        };
        StatValue { value, ci: None, at_least: may_lie(Side::Above), at_most: may_lie(Side::Below) }
    }

    pub fn estimator(&self) -> Estimator {
        let infer = |side: Side| match self.toward(side) {
            Some(resolved) => resolved.infer(),
            None => Inference::certain(side.sign() * f64::INFINITY),
        };
        let lowest = infer(Side::Below);
        let (recorded, highest) = match self.is_open() {
            true => (self.without_interval(), Some(infer(Side::Above))),
            false => (StatValue::exact(lowest.value), None),
        };
        Estimator { recorded, lowest, highest, has_interval: self.has_interval() }
    }

    /// The values, each pushed as far to `side` as a cap or a lost run allows. `None` if that moves
    /// the stat without limit.
    pub fn values_toward(&self, side: Side) -> Option<Cow<'_, [f64]>> {
        let mut values = Cow::from(&self.values[..]);
        for run in (0..self.len()).filter(|&run| self.may_be(side, run)) {
            values.to_mut()[run] = match self.form.kind {
                Kind::Rate => f64::from(side == Side::Above),
                Kind::Quantile(_) | Kind::Extreme(_) => side.sign() * f64::INFINITY,
                Kind::Mean | Kind::Ratio => return None,
            };
        }
        Some(values)
    }

    pub(crate) fn toward(&self, side: Side) -> Option<Resolved<'_>> {
        Some(Resolved { slice: self, values: self.values_toward(side)? })
    }

    pub(crate) fn recorded(&self) -> Resolved<'_> {
        Resolved { slice: self, values: Cow::from(&self.values[..]) }
    }

    /// Whether some run's true value may differ from the recorded one.
    pub(crate) fn is_open(&self) -> bool {
        self.censoring.iter().any(|c| c.higher || c.lower) || self.lost().next().is_some()
    }

    pub(crate) fn has_interval(&self) -> bool {
        !matches!(self.form.kind, Kind::Extreme(_))
    }

    fn may_be(&self, side: Side, run: usize) -> bool {
        self.values[run].is_nan() || self.censoring.get(run).is_some_and(|c| c.may_be(side))
    }

    fn select(&self, keep: impl Fn(usize) -> bool) -> Self {
        let runs: Vec<usize> = (0..self.len()).filter(|&run| keep(run)).collect();
        fn pick<T: Copy>(from: &[T], runs: &[usize]) -> Vec<T> {
            runs.iter().filter_map(|&run| from.get(run).copied()).collect()
        }
        Self {
            form: self.form,
            seeds: pick(&self.seeds, &runs),
            values: pick(&self.values, &runs),
            denominators: pick(&self.denominators, &runs),
            censoring: pick(&self.censoring, &runs),
        }
    }
}

impl Resolved<'_> {
    /// `None` for `min` and `max`, which no interval describes.
    pub fn sample(&self) -> Option<Sample<'_>> {
        let (values, Form { kind, range, .. }) = (&*self.values, self.slice.form);
        // Many games print a boolean as 0 or 1. A thin sample of zeros may just have missed the rest.
        let is_binary = || values.iter().all(|&v| v == 0.0 || v == 1.0) && !is_thin(values);
        Some(match kind {
            Kind::Mean if range != Interval::UNBOUNDED || !is_binary() => {
                Sample::Mean(values, range)
            }
            Kind::Mean | Kind::Rate => Sample::Rate(values),
            Kind::Quantile(q) => Sample::Quantile(values, q),
            Kind::Ratio => Sample::Ratio(values, &self.slice.denominators, range),
            Kind::Extreme(_) => return None,
        })
    }

    pub fn value(&self) -> f64 {
        let is_max = self.slice.form.kind == Kind::Extreme(Side::Above);
        let extreme =
            || self.values.iter().copied().reduce(if is_max { f64::max } else { f64::min });
        self.sample().map(Sample::value).or_else(extreme).unwrap_or(f64::NAN)
    }

    /// Whether the stat has no sampling error: every seed of a game without chance agrees.
    pub fn is_certain(&self) -> bool {
        let is_constant = |values: &[f64]| values.iter().all(|&value| value == values[0]);
        self.slice.form.exact && is_constant(&self.values) && is_constant(&self.slice.denominators)
    }

    fn infer(&self) -> Inference {
        let sample = self.sample().filter(|_| !self.is_certain());
        sample.map_or_else(|| Inference::certain(self.value()), Sample::infer)
    }
}
