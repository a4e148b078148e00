//! A permutation test for two independent samples.

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::Rng;

const SEED: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
/// This many shuffles as extreme as the samples settle that they are not (Besag and Clifford, 1991).
const ENOUGH_HITS: usize = 20;

/// The chance that `statistic` is as far from zero when the values are dealt to the two samples at
/// random, from at most `most` shuffles. It assumes nothing of their distribution.
pub fn shuffle_test(
    a: &[f64],
    b: &[f64],
    most: usize,
    statistic: impl Fn(&[f64], &[f64]) -> f64,
) -> f64 {
    let seen = statistic(a, b).abs() * (1.0 - 1e-9);
    let (mut pooled, mut generator) = ([a, b].concat(), Pcg64Mcg::new(SEED));
    let (mut hits, mut shuffles) = (0, 0);
    while shuffles < most && hits < ENOUGH_HITS {
        for place in 0..a.len() {
            let left = (pooled.len() - place) as u128;
            pooled.swap(place, place + ((u128::from(generator.next_u64()) * left) >> 64) as usize);
        }
        let (a, b) = pooled.split_at(a.len());
        hits += usize::from(statistic(a, b).abs() >= seen || seen.is_nan());
        shuffles += 1;
    }
    (hits + 1) as f64 / (shuffles + 1) as f64
}
