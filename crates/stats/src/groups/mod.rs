//! Whether a sample falls into two groups, which a median or a mean would hide.

mod dip;
mod dip_table;
mod point_masses;

use std::ops::Range;

pub use dip::{dip, dip_p};

use crate::order::{quantile, select_quantile};

/// Below this many values the dip test is not tried.
const FEWEST_FOR_DIP: usize = 8;
/// With this many tied values, the gaps between them show the size of a step.
const FEWEST_FOR_UNEVEN_STEPS: usize = 5;

/// Two groups in one sample, from [`two_groups`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwoGroups {
    pub finding: Finding,
    /// A value between the groups.
    pub divide: f64,
    pub lower: Mode,
    pub upper: Mode,
    /// The share of all values that were capped.
    pub capped_share: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    /// The uncapped values have more than one mode; capped values are in neither group.
    /// `p` is that of [`dip_p`].
    Bimodal { p: f64 },
    /// Values either end well short of the cap (the lower group) or reach it (the upper).
    SplitOutcome,
    /// There are just two distinct values: the groups' medians.
    TwoValued,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mode {
    pub count: usize,
    pub median: f64,
}

/// Looks for two groups among independent `values`, and returns the first of these that holds:
///
/// 1. A split outcome: the gap from the uncapped values' p90 up to the cap is at least twice their
///    range from p10 to p90.
/// 2. Just two distinct values.
/// 3. A [`dip`] with p under 0.05 among 8 or more uncapped values, after [`spread_ties`], unless
///    it is only a gap between tied values.
///
/// The first two need 3 values and a tenth of the sample in each group. `capped` marks values that
/// are only lower bounds, and may be empty; without a `cap`, their median stands in for it. Constant
/// samples and samples of 0 and 1 give `None`, which is never proof of a single mode.
pub fn two_groups(values: &[f64], capped: &[bool], cap: Option<f64>) -> Option<TwoGroups> {
    if values.iter().all(|&value| value == 0.0 || value == 1.0) {
        return None;
    }
    let (mut free, mut at_cap) = (Vec::with_capacity(values.len()), Vec::new());
    for (index, &value) in values.iter().enumerate().filter(|(_, value)| value.is_finite()) {
        if capped.get(index) == Some(&true) { &mut at_cap } else { &mut free }.push(value);
    }
    free.sort_unstable_by(f64::total_cmp);
    let n = free.len() + at_cap.len();
    let is_sizeable = |group: &[f64]| group.len() >= 3 && 10 * group.len() >= n;
    let found = |finding, divide, lower: &[f64], upper: &[f64]| {
        let group = |of: &[f64]| Mode { count: of.len(), median: select_quantile(of, 0.5) };
        let capped_share = at_cap.len() as f64 / n as f64;
        Some(TwoGroups { finding, divide, lower: group(lower), upper: group(upper), capped_share })
    };

    if is_sizeable(&free) && is_sizeable(&at_cap) {
        let cap = cap.unwrap_or_else(|| select_quantile(&at_cap, 0.5));
        let (p10, p90) = (quantile(&free, 0.1), quantile(&free, 0.9));
        if cap > p90 && cap - p90 >= 2.0 * (p90 - p10) {
            let divide = free[free.len() - 1].min(cap).midpoint(cap);
            return found(Finding::SplitOutcome, divide, &free, &at_cap);
        }
    }
    let (&least, &greatest) = free.first().zip(free.last())?;
    let (lower, upper) = free.split_at(free.partition_point(|&value| value == least));
    if at_cap.is_empty() && upper.first() == Some(&greatest) {
        let divide = least.midpoint(greatest);
        return found(Finding::TwoValued, divide, lower, upper)
            .filter(|_| is_sizeable(lower) && is_sizeable(upper));
    }
    if free.len() < FEWEST_FOR_DIP {
        return None;
    }
    let fit = dip::UnimodalFit::to(&spread_ties(&free));
    let p = dip_p(fit.dip, free.len());
    if p >= 0.05 {
        return None;
    }
    let last_of_lower = match point_masses::blur_for(&free) {
        Some(blur) => point_masses::valley(&free, blur)?,
        None => plainest_gap(&free, fit.trough)?,
    };
    let (lower, upper) = free.split_at(last_of_lower + 1);
    found(Finding::Bimodal { p }, free[last_of_lower].midpoint(upper[0]), lower, upper)
}

/// The gap that divides `sorted` values, named like those in `trough` by the index before it.
fn plainest_gap(sorted: &[f64], trough: Range<usize>) -> Option<usize> {
    let gap = |index: usize| sorted[index + 1] - sorted[index];
    let widest = |i: &usize, j: &usize| gap(*i).total_cmp(&gap(*j));
    let in_trough = trough.max_by(widest)?;
    // Among several modes, the deepest dip can be a notch beside a far plainer gap.
    let fewest = (sorted.len() / 20).max(3);
    let elsewhere = (fewest - 1..sorted.len() - fewest).max_by(widest);
    Some(elsewhere.filter(|&at| gap(at) > 3.0 * gap(in_trough)).unwrap_or(in_trough))
}

/// Spreads each run of ties in `sorted` evenly over one step, which undoes rounding: the dip would
/// see a mode at every whole number.
///
/// The step is the smallest gap between distinct values or, where five or more values have ties, the
/// upper quartile of the gaps between those, since one stray value makes the smallest gap tiny. Values
/// that differ only in their last few digits count as ties. A constant sample comes back as it is.
pub fn spread_ties(sorted: &[f64]) -> Vec<f64> {
    let runs: Vec<&[f64]> = sorted.chunk_by(|a, b| b - a <= 1e-12 * a.abs().max(b.abs())).collect();
    let gaps = |runs: &[&[f64]]| -> Vec<f64> {
        runs.windows(2).map(|pair| pair[1][0] - pair[0][pair[0].len() - 1]).collect()
    };
    let tied: Vec<&[f64]> = runs.iter().copied().filter(|run| run.len() > 1).collect();
    let step = match gaps(&tied) {
        _ if tied.is_empty() => None,
        mut wide if tied.len() >= FEWEST_FOR_UNEVEN_STEPS => {
            let rank = (3 * wide.len()).div_ceil(4);
            Some(*wide.select_nth_unstable_by(rank - 1, f64::total_cmp).1)
        }
        _ => gaps(&runs).into_iter().reduce(f64::min),
    };
    let Some(step) = step else { return sorted.to_vec() };
    let mut spread = Vec::with_capacity(sorted.len());
    for ties in runs {
        let offset = |index: usize| step * ((index as f64 + 0.5) / ties.len() as f64 - 0.5);
        spread.extend(ties.iter().enumerate().map(|(index, value)| value + offset(index)));
    }
    spread.sort_by(f64::total_cmp);
    spread
}
