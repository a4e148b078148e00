//! A stat's values in some runs, and the statistical method that they take.

use std::borrow::Cow;

use sweepgate_spec::Side;
use sweepgate_stats::{ClusteredRows, Inference, Interval, Sample, is_thin};

use crate::estimate::{Estimator, StatValue};
use crate::evaluated::{Censoring, pick};

/// Some rows' values of one stat, by ascending seed. A seed may have several, and is still the unit
/// of every interval.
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
    /// Empty if all rows weigh the same.
    pub(crate) weights: Vec<f64>,
}

/// What all the slices of one stat in one cell have in common.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Form {
    pub kind: StatKind,
    /// What every value is known to lie in.
    pub range: Interval,
    /// Two cells that play one seed share its luck.
    pub seeded: bool,
    /// The game has no chance in it.
    pub exact: bool,
    /// What happened in a run decides whether it is in the slice.
    pub is_selection: bool,
    /// What the runs showed decided how many there are, so intervals must hold at any stopping time.
    pub any_time: bool,
}

impl Form {
    /// The form of a pool with both kinds of cell.
    pub fn with(self, other: Self) -> Self {
        let kind = if self.kind == other.kind { self.kind } else { StatKind::Mean };
        Self {
            kind,
            range: self.range.including(other.range.low).including(other.range.high),
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StatKind {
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
    /// For a mean, rate or ratio of clustered rows: each seed's sum, and what that is divided by.
    /// The second is empty if it is the same for all seeds, and the first is then divided already.
    by_seed: Option<[Vec<f64>; 2]>,
}

impl Slice {
    /// For the mean of `values`, or with `is_rate` the share of them that is 1. NaN is a lost run.
    pub fn of_values(seeds: &[u64], values: Vec<f64>, is_rate: bool, seeded: bool) -> Self {
        let (kind, range) = if is_rate {
            (StatKind::Rate, Interval::UNIT)
        } else {
            (StatKind::Mean, Interval::UNBOUNDED)
        };
        let form = Form { kind, range, seeded, exact: false, is_selection: false, any_time: false };
        Self { seeds: seeds.into(), values, ..Self::empty(form) }
    }

    pub(crate) fn empty(form: Form) -> Self {
        let (seeds, values, denominators, censoring, weights) = Default::default();
        Self { form, seeds, values, denominators, censoring, weights }
    }

    /// To be followed by [`Self::compacted`].
    pub(crate) fn push(
        &mut self,
        seed: u64,
        value: f64,
        over: f64,
        weight: f64,
        censoring: Censoring,
    ) {
        if self.form.kind == StatKind::Ratio {
            self.denominators.push(over);
        }
        if censoring != Censoring::default() || !self.censoring.is_empty() {
            self.censoring.resize(self.len(), Censoring::default());
            self.censoring.push(censoring);
        }
        if weight != 1.0 || !self.weights.is_empty() {
            self.weights.resize(self.len(), 1.0);
            self.weights.push(weight);
        }
        self.seeds.push(seed);
        self.values.push(value);
    }

    pub(crate) fn compacted(mut self) -> Self {
        if self.weights.iter().all(|&weight| weight == self.weights[0]) {
            self.weights = Vec::new();
        }
        self
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Each seed, once.
    pub fn seeds(&self) -> Vec<u64> {
        let mut seeds = self.seeds.clone();
        seeds.dedup();
        seeds
    }

    pub fn seed_count(&self) -> usize {
        self.seeds.chunk_by(|a, b| a == b).count()
    }

    /// For each seed, the mean of its rows, or a ratio's quotient.
    pub fn of_each_seed(&self) -> Vec<f64> {
        let [sums, weights] = self.sums_by_seed(&self.values);
        sums.iter().zip(weights).map(|(sum, weight)| sum / weight).collect()
    }

    /// Whether the rows are anything but one to a seed, of equal weight.
    pub(crate) fn is_clustered(&self) -> bool {
        !self.weights.is_empty() || self.seeds.windows(2).any(|pair| pair[0] == pair[1])
    }

    /// Each seed's weighted sum of `values`, which has one for each row, and of the denominators.
    pub(crate) fn sums_by_seed(&self, values: &[f64]) -> [Vec<f64>; 2] {
        let (mut sums, mut totals, mut start) = (Vec::new(), Vec::new(), 0);
        for rows in self.seeds.chunk_by(|a, b| a == b) {
            let rows = start..start + rows.len();
            let weighted = |of: &[f64]| -> f64 {
                let or_one = |values: &[f64], row: usize| values.get(row).copied().unwrap_or(1.0);
                rows.clone().map(|row| or_one(&self.weights, row) * or_one(of, row)).sum()
            };
            sums.push(weighted(values));
            totals.push(weighted(&self.denominators));
            start = rows.end;
        }
        [sums, totals]
    }

    pub fn is_rate(&self) -> bool {
        self.form.kind == StatKind::Rate
    }

    /// Whether the stat rests on counts, so that a lost run moves it only so far.
    pub fn counts_runs(&self) -> bool {
        matches!(self.form.kind, StatKind::Rate | StatKind::Quantile(_))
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

    /// The rows of the seeds for which `keep` holds.
    pub fn on_seeds(&self, keep: impl Fn(u64) -> bool) -> Self {
        self.select(|row| keep(self.seeds[row]))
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
            Some(resolved) if self.form.any_time => resolved.infer().at_any_time(self.seed_count()),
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
                StatKind::Rate => f64::from(side == Side::Above),
                StatKind::Quantile(_) | StatKind::Extreme(_) => side.sign() * f64::INFINITY,
                StatKind::Mean | StatKind::Ratio => return None,
            };
        }
        Some(values)
    }

    pub(crate) fn toward(&self, side: Side) -> Option<Resolved<'_>> {
        Some(self.resolved(self.values_toward(side)?))
    }

    pub(crate) fn recorded(&self) -> Resolved<'_> {
        self.resolved(Cow::from(&self.values[..]))
    }

    fn resolved<'a>(&'a self, values: Cow<'a, [f64]>) -> Resolved<'a> {
        let is_sum = matches!(self.form.kind, StatKind::Mean | StatKind::Rate | StatKind::Ratio);
        let by_seed = (is_sum && self.is_clustered()).then(|| {
            let [sums, weights] = self.sums_by_seed(&values);
            match self.form.kind != StatKind::Ratio && weights.iter().all(|&w| w == weights[0]) {
                true => [sums.iter().map(|sum| sum / weights[0]).collect(), Vec::new()],
                false => [sums, weights],
            }
        });
        Resolved { slice: self, values, by_seed }
    }

    /// Whether some run's true value may differ from the recorded one.
    pub(crate) fn is_open(&self) -> bool {
        self.censoring.iter().any(|c| c.higher || c.lower) || self.lost().next().is_some()
    }

    pub(crate) fn has_interval(&self) -> bool {
        !matches!(self.form.kind, StatKind::Extreme(_))
    }

    fn may_be(&self, side: Side, run: usize) -> bool {
        self.values[run].is_nan() || self.censoring.get(run).is_some_and(|c| c.may_be(side))
    }

    fn select(&self, keep: impl Fn(usize) -> bool) -> Self {
        let runs: Vec<usize> = (0..self.len()).filter(|&run| keep(run)).collect();
        Self {
            form: self.form,
            seeds: pick(&self.seeds, &runs),
            values: pick(&self.values, &runs),
            denominators: pick(&self.denominators, &runs),
            censoring: pick(&self.censoring, &runs),
            weights: pick(&self.weights, &runs),
        }
        .compacted()
    }
}

impl Resolved<'_> {
    /// `None` for `min` and `max`, which no interval describes.
    pub fn sample(&self) -> Option<Sample<'_>> {
        let Slice { form: Form { kind, range, .. }, seeds, denominators, weights, .. } = self.slice;
        let (values, over) = match &self.by_seed {
            Some([sums, weights]) => (&sums[..], &weights[..]),
            None => (&*self.values, &denominators[..]),
        };
        let is_binary = || values.iter().all(|&v| v == 0.0 || v == 1.0);
        Some(match *kind {
            StatKind::Ratio => Sample::Ratio(values, over, *range),
            StatKind::Mean | StatKind::Rate if !over.is_empty() => {
                Sample::Ratio(values, over, *range)
            }
            StatKind::Rate if self.by_seed.is_none() || is_binary() => Sample::Rate(values),
            // Many games print a boolean as 0 or 1. A thin sample of zeros may have missed the rest.
            StatKind::Mean if *range == Interval::UNBOUNDED && is_binary() && !is_thin(values) => {
                Sample::Rate(values)
            }
            StatKind::Mean | StatKind::Rate => Sample::Mean(values, *range),
            StatKind::Quantile(q) if self.slice.is_clustered() => {
                Sample::Clustered(ClusteredRows { seeds, values, weights }, q)
            }
            StatKind::Quantile(q) => Sample::Quantile(values, q),
            StatKind::Extreme(_) => return None,
        })
    }

    pub fn value(&self) -> f64 {
        let is_max = self.slice.form.kind == StatKind::Extreme(Side::Above);
        let extreme =
            || self.values.iter().copied().reduce(if is_max { f64::max } else { f64::min });
        self.sample().map(Sample::value).or_else(extreme).unwrap_or(f64::NAN)
    }

    /// Whether the stat has no sampling error: every seed of a game without chance agrees.
    pub fn is_certain(&self) -> bool {
        let is_constant = || {
            let [sums, weights] = self.slice.sums_by_seed(&self.values);
            [sums, weights].iter().all(|of| of.iter().all(|&value| value == of[0]))
        };
        self.slice.form.exact && !self.values.is_empty() && is_constant()
    }

    fn infer(&self) -> Inference {
        let sample = self.sample().filter(|_| !self.is_certain());
        sample.map_or_else(|| Inference::certain(self.value()), Sample::infer)
    }
}
