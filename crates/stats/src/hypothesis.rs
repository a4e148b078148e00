//! Tests on counts and ranks, and the correction for making many tests.

use crate::discrete::Chances;
use crate::distributions::{binomial_at_most, normal_cdf};

/// Adjusts p-values so that the chance of any false alarm among them is controlled (Holm, 1979).
///
/// Holds under any dependence. The order is kept, and a NaN counts as 1.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    holm_among(p_values, p_values.len())
}

/// [`holm`] for some of a `family` of tests, whose others count with a p of 1.
pub fn holm_among(p_values: &[f64], family: usize) -> Vec<f64> {
    let mut adjusted: Vec<f64> = p_values.iter().map(|p| p.min(1.0)).collect();
    let mut order: Vec<usize> = (0..adjusted.len()).collect();
    order.sort_unstable_by(|&i, &j| adjusted[i].total_cmp(&adjusted[j]));
    let mut highest = 0.0_f64;
    for (rank, &index) in order.iter().enumerate() {
        highest = highest.max(adjusted[index] * (family.max(order.len()) - rank) as f64);
        adjusted[index] = highest.min(1.0);
    }
    adjusted
}

/// The exact test of McNemar (1947) for equal rates in independent pairs, from the pairs in which
/// only one side succeeded. 1 if there is none.
pub fn mcnemar(only_a: usize, only_b: usize) -> f64 {
    (2.0 * binomial_at_most(only_a.min(only_b), only_a + only_b, 0.5)).min(1.0)
}

/// Fisher's exact test for equal rates in two independent samples: the chance of a table with the
/// same margins that is no likelier than this one. 1 if a sample is empty.
pub fn fisher_exact(successes_a: usize, n_a: usize, successes_b: usize, n_b: usize) -> f64 {
    let seen = successes_a.min(n_a);
    let tables = Chances::hypergeometric(seen + successes_b.min(n_b), n_a, n_b);
    let as_rare = tables.of(seen) * (1.0 + 1e-9);
    tables.of_count.iter().filter(|&&chance| chance <= as_rare).fold(0.0, |sum, p| sum + p).min(1.0)
}

/// The test of Mann and Whitney (1947) that two independent samples share a distribution.
///
/// Uses the normal approximation, corrected for ties and continuity. 1 if a sample is empty or all
/// values are equal.
pub fn mann_whitney(a: &[f64], b: &[f64]) -> f64 {
    mann_whitney_each(&[a, b])[0]
}

/// [`mann_whitney`] for each sample against all the others together, from one ranking.
pub fn mann_whitney_each(samples: &[&[f64]]) -> Vec<f64> {
    let labelled = samples.iter().enumerate();
    let labelled = labelled.flat_map(|(at, sample)| sample.iter().map(move |&value| (value, at)));
    let mut pooled: Vec<(f64, usize)> = labelled.collect();
    pooled.sort_unstable_by(|x, y| x.0.total_cmp(&y.0));
    let n = pooled.len() as f64;
    let (mut below, mut centred_rank_sums, mut rank_squares) = (0.0, vec![0.0; samples.len()], 0.0);
    for tied in pooled.chunk_by(|x, y| x.0 == y.0) {
        let count = tied.len() as f64;
        let centred_rank = below + (count - n) / 2.0;
        tied.iter().for_each(|&(_, at)| centred_rank_sums[at] += centred_rank);
        rank_squares += count * centred_rank * centred_rank;
        below += count;
    }
    let p = |(sample, centred_rank_sum): (&&[f64], f64)| {
        let own = sample.len() as f64;
        let variance = own * (n - own) * rank_squares / (n * (n - 1.0));
        if variance > 0.0 {
            (2.0 * normal_cdf((0.5 - centred_rank_sum.abs()) / variance.sqrt())).min(1.0)
        } else {
            1.0
        }
    };
    samples.iter().zip(centred_rank_sums).map(p).collect()
}
