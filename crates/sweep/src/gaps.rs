//! Which of the seeds asked for are still to be played.

use std::cmp::Reverse;
use std::collections::HashSet;

use sweepgate_spec::Seeds;

/// The seeds of `wanted` that are not among the ascending `known`, each once.
///
/// Cutting each gap into pieces of `batch` gives the batches that an uninterrupted sweep would have
/// played, less the known seeds: a gap that starts inside a batch is split where that batch ends.
pub(crate) fn gaps(mut wanted: Vec<Seeds>, known: &[u64], batch: u64) -> Vec<Seeds> {
    wanted.sort_unstable_by_key(|seeds| (seeds.from, Reverse(seeds.count), seeds.step));
    wanted.dedup();
    let may_overlap = wanted.windows(2).any(|pair| pair[1].from <= pair[0].last());
    let mut claimed = HashSet::new();
    let mut gaps = Vec::new();
    for seeds in wanted {
        let known = &known[known.partition_point(|&seed| seed < seeds.from)..];
        let known = &known[..known.partition_point(|&seed| seed <= seeds.last())];
        let mut add = |start: u64, end: u64| {
            let cut = start.next_multiple_of(batch).min(end);
            let pieces = [seeds.slice(start, cut - start), seeds.slice(cut, end - cut)];
            gaps.extend(pieces.into_iter().filter(|piece| piece.count > 0));
        };
        let mut start = 0;
        if may_overlap || !known.is_empty() {
            for (index, seed) in (0..).zip(seeds.iter()) {
                if known.binary_search(&seed).is_ok() || (may_overlap && !claimed.insert(seed)) {
                    add(start, index);
                    start = index + 1;
                }
            }
        }
        add(start, seeds.count);
    }
    gaps
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seeds_of(gaps: Vec<Seeds>) -> Vec<Vec<u64>> {
        gaps.into_iter().map(|seeds| seeds.iter().collect()).collect()
    }

    #[test]
    fn a_resumed_block_keeps_its_batches() {
        let found = gaps(vec![Seeds::consecutive(10, 9)], &[3, 10, 11, 17], 3);
        assert_eq!(seeds_of(found), [vec![12], vec![13, 14, 15, 16], vec![18]]);
    }

    #[test]
    fn a_seed_that_is_asked_for_twice_is_played_once() {
        let even = Seeds { from: 0, count: 4, step: 2 };
        let found = gaps(vec![Seeds::consecutive(1, 4), even, even], &[], 1);
        assert_eq!(seeds_of(found), [vec![0, 2, 4, 6], vec![1], vec![3]]);
    }
}
