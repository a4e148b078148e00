//! Whether two builds differ at all.
//!
//! This asks less than an interval does. Its null hypothesis is that both builds' runs come from one
//! distribution, so a rare outcome that was not seen cannot make it wrong.

use sweepgate_stats::{Pairing, Sample, shuffle_test, welch_t};

use crate::pair::Pair;
use crate::slice::Slice;

/// Shuffles for each test in the family, so that a p-value can be well under its share of the error.
const SHUFFLES_PER_TEST: usize = 400;
/// The most values that one test shuffles, which keeps the time linear in the number of tests.
const MOST_SHUFFLED: usize = 20_000_000;
const FEWEST_SHUFFLES: usize = 2_000;

/// A test of the mean, the rate or the spread of two slices in which no run is lost.
#[derive(Clone, Debug)]
pub struct ChangeTest {
    /// What is compared: for a spread, each value's distance from its own build's median.
    pub pair: Pair,
    /// For a spread, the values themselves.
    values: Option<[Vec<f64>; 2]>,
}

impl ChangeTest {
    pub fn of_level(pair: Pair) -> Self {
        Self { pair, values: None }
    }

    /// Brown and Forsythe (1974). A change that makes runs more extreme at both ends moves no mean.
    pub fn of_spread(pair: &Pair) -> Self {
        let values = [&pair.own, &pair.other].map(|slice| slice.values.clone());
        let [own, mut other] = [&pair.own, &pair.other]
            .map(|of| Slice { values: distances(&of.values), ..of.clone() });
        // A constant shift leaves the distances equal but for rounding, which is no effect.
        let rounding = 1e-12 * values.iter().flatten().fold(0.0, |size, v| v.abs().max(size));
        let mut both = own.values.iter().zip(&other.values);
        let is_paired = pair.pairing == Pairing::Paired && own.len() == other.len();
        if is_paired && both.all(|(a, b)| (a - b).abs() <= rounding) {
            other.values.clone_from(&own.values);
        }
        // Rows cannot be shuffled apart from the others of their seed.
        let values = (!own.is_clustered() && !other.is_clustered()).then_some(values);
        Self { pair: Pair { own, other, pairing: pair.pairing }, values }
    }

    /// Two-sided. Where it [needs shuffling](Self::needs_shuffling), it is only a screen.
    pub fn p(&self) -> f64 {
        match self.scores() {
            Some([own, other]) => self.pair.pairing.t_test(&own, &other).p(),
            None => self.pair.contrast(1.0).p(),
        }
    }

    /// Each seed's, for a mean or a ratio. A rate or a quantile has an exact test.
    fn scores(&self) -> Option<[Vec<f64>; 2]> {
        let Pair { own, other, .. } = &self.pair;
        (!own.counts_runs()).then(|| [own, other].map(|of| of.clone().into_seed_scores()))
    }

    /// Welch's test raises false alarms on skewed samples of unequal size.
    pub fn needs_shuffling(&self) -> bool {
        self.pair.pairing == Pairing::Unpaired && !self.pair.own.counts_runs()
    }

    /// [`Self::p`], or that of a permutation test if it is larger, for one of `family` tests.
    pub fn shuffled_p(&self, family: usize) -> f64 {
        let Some([own, other]) = self.scores() else { return self.p() };
        let wanted = SHUFFLES_PER_TEST.saturating_mul(family);
        let most = wanted.min((MOST_SHUFFLED / (own.len() + other.len())).max(FEWEST_SHUFFLES));
        let shuffled = match &self.values {
            None => shuffle_test(&own, &other, most, |a, b| welch_t(a, b).t()),
            Some([a, b]) => {
                shuffle_test(a, b, most, |a, b| welch_t(&distances(a), &distances(b)).t())
            }
        };
        let is_unresolved = most < wanted && shuffled * (most + 1) as f64 <= 1.5;
        if is_unresolved { self.p() } else { self.p().max(shuffled) }
    }
}

fn distances(values: &[f64]) -> Vec<f64> {
    let median = Sample::Quantile(values, 0.5).value();
    values.iter().map(|value| (value - median).abs()).collect()
}
