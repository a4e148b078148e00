//! How far a gated quantity has moved between two builds.

use crate::change::ChangeTest;
use crate::estimate::StatValue;
use crate::pair::Pair;
use crate::slice::Slice;

/// The later build less the earlier, on the runs that are not lost and paired where seeds are shared.
#[derive(Clone, Debug)]
pub struct Shift(ChangeTest);

impl Shift {
    /// `None` if either build has no usable run.
    pub fn new(before: Slice, after: Slice) -> Option<Self> {
        let [before, after] = [before, after].map(|of| of.without_lost().up_to_the_cap());
        let pair = Pair::new(after, before);
        (!pair.own.is_empty() && !pair.other.is_empty()).then(|| Self(ChangeTest::of_level(pair)))
    }

    /// The quantity before and after, on the runs that are compared.
    pub fn values(&self) -> [f64; 2] {
        [self.0.pair.other.value(), self.0.pair.own.value()]
    }

    pub fn difference(&self, level: f64) -> StatValue {
        self.0.pair.contrast(1.0).estimate_as_seen(level)
    }

    /// Whether every seed gave the same in both builds.
    pub fn is_nil(&self) -> bool {
        self.0.pair.degeneracy() == Some(sweepgate_stats::Degenerate::Identical)
    }

    /// Two-sided. One that is small enough to matter needs [`Self::confirmed_p`].
    pub fn p(&self) -> f64 {
        match self.is_certain() {
            _ if self.is_nil() => 1.0,
            true => 0.0,
            false => self.0.p(),
        }
    }

    /// See [`ChangeTest::shuffled_p`].
    pub fn confirmed_p(&self, family: usize) -> f64 {
        match self.0.needs_shuffling() && !self.is_certain() {
            true => self.0.shuffled_p(family),
            false => self.p(),
        }
    }

    fn is_certain(&self) -> bool {
        [&self.0.pair.own, &self.0.pair.other].iter().all(|of| of.recorded().is_certain())
    }
}

impl Slice {
    /// The share of the rows whose value `holds`.
    pub fn share_where(&self, holds: impl Fn(f64) -> bool) -> Self {
        let usable = self.clone().without_lost();
        let values = usable.values.iter().map(|&value| holds(value).into()).collect();
        self.with_values(&usable.seeds, values, true)
    }

    /// A value for each seed, whose mean is this stat less `scale` times that of `other`. A
    /// quantile is approximated by the mean of the runs ranked near it.
    ///
    /// Empty if either has too few seeds to show its spread.
    pub fn less(&self, scale: f64, other: &Self) -> Self {
        let both = [self, other].map(|of| of.clone().without_lost());
        if both.iter().any(|of| of.seed_count() < if self.form.exact { 1 } else { 2 }) {
            return self.with_values(&[], Vec::new(), false);
        }
        let mut seeds = both.each_ref().map(Self::seeds).concat();
        seeds.sort_unstable();
        seeds.dedup();
        let [own, other] = both.map(|of| of.scores(&seeds, seeds.len()));
        let values = own.iter().zip(other).map(|(own, other)| own - scale * other).collect();
        self.with_values(&seeds, values, false)
    }

    fn with_values(&self, seeds: &[u64], values: Vec<f64>, is_rate: bool) -> Self {
        let mut slice = Self::of_values(seeds, values, is_rate, self.form.seeded);
        (slice.form.exact, slice.form.is_selection) = (self.form.exact, self.form.is_selection);
        slice
    }
}
