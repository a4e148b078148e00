//! Samples that pile up on a few values, as a ratio of small counts does.
//!
//! Spreading ties does not merge values that are unevenly spaced, and the dip test takes each for a
//! mode. So such a sample is smoothed with a normal kernel, and must still have a valley.

use crate::moments::square;
use crate::order::{quantile, select_quantile};

const PROBES: u32 = 48;

/// The kernel's width, if two or more of the `sorted` values are heavily tied: enough to join
/// neighbours, but no more than a quarter of the interquartile range.
pub(super) fn blur_for(sorted: &[f64]) -> Option<f64> {
    let distinct: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
    let masses = distinct.iter().filter(|ties| ties.len() >= (sorted.len() / 40).max(3));
    let gaps: Vec<f64> = distinct.windows(2).map(|pair| pair[1][0] - pair[0][0]).collect();
    let most = (quantile(sorted, 0.75) - quantile(sorted, 0.25)) / 4.0;
    (masses.count() >= 2 && most > 0.0).then(|| most.min(select_quantile(&gaps, 0.75)))
}

/// The index of the last value before the plainest valley that is more than a few runs deep.
pub(super) fn valley(sorted: &[f64], blur: f64) -> Option<usize> {
    let probe = |step: u32| quantile(sorted, f64::from(step) / f64::from(PROBES));
    let with_midpoint = |step: u32| [probe(step), probe(step).midpoint(probe(step + 1))];
    let places: Vec<f64> = (0..PROBES).flat_map(with_midpoint).collect();
    let runs_near = |place: &f64| -> f64 {
        sorted.iter().map(|value| libm::exp(-0.5 * square((value - place) / blur))).sum()
    };
    let heights: Vec<f64> = places.iter().map(runs_near).collect();
    let peak = |heights: &[f64]| heights.iter().copied().fold(0.0, f64::max);
    let rim = |at: usize| peak(&heights[..at]).min(peak(&heights[at..]));
    let depth = |at: usize| rim(at) - heights[at];
    // An empty stretch beside a small group says more than a notch in a large one.
    let plainness = |at: usize| square(depth(at)) / rim(at);
    let deep = (0..places.len()).filter(|&at| depth(at) >= (sorted.len() as f64 / 40.0).max(1.5));
    let plainest = deep.max_by(|&a, &b| plainness(a).total_cmp(&plainness(b)))?;
    Some(sorted.partition_point(|&value| value <= places[plainest]) - 1)
}
