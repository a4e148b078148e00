//! Two slices of one stat, lined up for comparison.

use sweepgate_spec::Side;
use sweepgate_stats::{
    Degenerate, Estimate, Inference, Pairing, any_time, contrast, degeneracy, quotient,
};

use crate::estimate::{Estimator, StatValue};
use crate::slice::{Form, Slice};

/// The runs of two slices that a comparison uses.
#[derive(Clone, Debug)]
pub struct Pair {
    pub own: Slice,
    pub other: Slice,
    pub pairing: Pairing,
}

/// The seeds that all of `each` have, if they are enough to compare on: four fifths of the smallest
/// set. Every set ascends.
pub fn shared_seeds<'a>(each: impl IntoIterator<Item = &'a [u64]>) -> Option<Vec<u64>> {
    let mut each = each.into_iter();
    let mut shared = each.next()?.to_vec();
    let mut fewest = shared.len();
    for seeds in each {
        fewest = fewest.min(seeds.len());
        if shared != seeds {
            shared.retain(|seed| seeds.binary_search(seed).is_ok());
        }
    }
    (5 * shared.len() >= 4 * fewest).then_some(shared)
}

impl Pair {
    /// Pairs runs by seed. Those of a game that takes no seed, or that have too few seeds in common,
    /// are all kept and compared unpaired. So are two selections of different seeds: keeping only the
    /// seeds that both select would answer another question.
    pub fn new(own: Slice, other: Slice) -> Self {
        let (Form { seeded, is_selection, .. }, pairing) = (own.form, Pairing::Paired);
        let seeds = [own.seeds(), other.seeds()];
        if seeded && seeds[0] == seeds[1] {
            return Self { own, other, pairing };
        }
        match shared_seeds([&seeds[0][..], &seeds[1]]).filter(|_| seeded && !is_selection) {
            Some(shared) => {
                let [own, other] =
                    [own, other].map(|of| of.on_seeds(|s| shared.binary_search(&s).is_ok()));
                Self { own, other, pairing }
            }
            None => Self { own, other, pairing: Pairing::Unpaired },
        }
    }

    /// The stat of `own` less `scale` times that of `other`. `scale` is positive.
    pub fn contrast(&self, scale: f64) -> Estimator {
        let infer = |side: Side| {
            let (Some(a), Some(b)) = (self.own.toward(side), self.other.toward(side.opposite()))
            else {
                return Inference::certain(side.sign() * f64::INFINITY);
            };
            match a.sample().zip(b.sample()).filter(|_| !(a.is_certain() && b.is_certain())) {
                Some((a, b)) => {
                    let fixed = contrast(a, b, scale, self.pairing);
                    match self.seeds_when_stopped() {
                        Some(seeds) => fixed.at_any_time(seeds),
                        None => fixed,
                    }
                }
                None => Inference::certain(a.value() - scale * b.value()),
            }
        };
        let (lowest, has_interval) = (infer(Side::Below), self.own.has_interval());
        if !self.own.is_open() && !self.other.is_open() {
            let recorded = StatValue::exact(lowest.value);
            return Estimator { recorded, lowest, highest: None, has_interval };
        }
        let (a, b) = (self.own.without_interval(), self.other.without_interval());
        let recorded = StatValue {
            at_least: a.at_least || b.at_most,
            at_most: a.at_most || b.at_least,
            ..StatValue::exact(a.value - scale * b.value)
        };
        Estimator { recorded, lowest, highest: Some(infer(Side::Above)), has_interval }
    }

    /// The stat of `own` as a multiple of that of `other`, from the recorded values. No run is lost.
    pub fn quotient(&self, level: f64) -> Option<Estimate> {
        let level = self.seeds_when_stopped().map_or(level, |n| any_time::ordinary_level(n, level));
        quotient(
            self.own.recorded().sample()?,
            self.other.recorded().sample()?,
            self.pairing,
            level,
        )
    }

    /// Whether the recorded values differ by the same amount on every seed.
    pub fn degeneracy(&self) -> Option<Degenerate> {
        degeneracy(self.own.recorded().sample()?, self.other.recorded().sample()?, self.pairing)
    }

    /// The same runs as if their number had been fixed, if they were played until decided.
    pub fn as_if_fixed(&self) -> Option<Self> {
        let mut fixed = self.own.form.any_time.then(|| self.clone())?;
        (fixed.own.form.any_time, fixed.other.form.any_time) = (false, false);
        Some(fixed)
    }

    /// The smaller side's seeds, if intervals must hold at any stopping time.
    fn seeds_when_stopped(&self) -> Option<usize> {
        self.own.form.any_time.then(|| self.own.seed_count().min(self.other.seed_count()))
    }
}
