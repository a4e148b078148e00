//! How a metric responds to the levels of a knob.
//!
//! A response is a slice of levels in the knob's order, each holding one value a seed; on a grid of
//! several knobs, that is the seed's average over the other knobs. Seeds are assumed independent.
//! Levels are compared by their means: with the paired t test, or McNemar's if all values are 0 or
//! 1, and when unpaired with Welch's or Fisher's. Empty levels are ignored, and a level of one value
//! differs significantly from nothing.

use std::borrow::Cow;

use crate::contrast::contrast;
use crate::hypothesis::holm;
use crate::moments::{Moments, extremes, square};
use crate::sample::Sample;
use crate::student::{Pairing, TTest, one_sample_t, paired_t};

const SIGNIFICANT: f64 = 0.05;
/// Before every pair is tested, neighbouring levels are merged to leave at most this many.
const MOST_LEVELS_IN_PAIRS: usize = 24;
/// With fewer levels, even a straight line has a step of half its range.
const FEWEST_LEVELS_FOR_A_STEP: usize = 4;

/// How much one knob matters, from [`importance`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Importance {
    /// The variance of this knob's level means over the sum for all knobs; 0 if no knob has any.
    pub share: f64,
    /// Against the knob having no effect, corrected for its pairs of levels and for all knobs.
    pub p_adjusted: f64,
}

/// The change in the mean between two levels, given by their indices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LevelChange {
    pub from: usize,
    pub to: usize,
    pub size: f64,
    pub p_adjusted: f64,
}

/// The largest significant rise and fall of a response that has both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NonMonotone {
    pub rise: LevelChange,
    pub fall: LevelChange,
}

/// A change between neighbouring levels that makes up most of a response.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SteepStep {
    pub step: LevelChange,
    /// Its share of the range of the level means.
    pub share: f64,
}

/// Values at the two ends of a range of a knob, paired by seed.
#[derive(Clone, Copy, Debug)]
pub struct Bracket<'a> {
    pub low: &'a [f64],
    pub high: &'a [f64],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BracketFinding {
    /// More than half of the change lies within the narrowed bracket.
    Cliff,
    /// Less than half does.
    Gradual,
    Unresolved,
}

/// The result of [`confirm_cliff`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CliffTest {
    pub finding: BracketFinding,
    /// The narrowed change less half the original one, positive in the original's direction.
    pub excess: TTest,
    /// Against no change across the narrowed bracket.
    pub p_narrowed: f64,
}

/// Weighs the knobs of a factorial grid, one response each, by their main effects.
///
/// A knob's p-value is its smallest over pairs of levels, corrected by Bonferroni within the knob and
/// by Holm across knobs. Shares depend on the ranges swept, and leave out interactions.
pub fn importance<LevelSample: AsRef<[f64]>>(
    knobs: &[impl AsRef<[LevelSample]>],
    pairing: Pairing,
) -> Vec<Importance> {
    let (mut variances, mut p_values) = (Vec::new(), Vec::new());
    for levels in knobs {
        let response = Response::new(levels.as_ref(), pairing);
        let means = Moments::of(response.levels.iter().map(|level| level.mean));
        let variance = square(means.deviation) * (means.count - 1.0) / means.count;
        variances.push(if variance.is_finite() { variance } else { 0.0 });
        // The smallest p-value is adjusted by Holm just as by Bonferroni.
        p_values.push(response.all_pairs().iter().map(|pair| pair.p_adjusted).fold(1.0, f64::min));
    }
    let total = variances.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let weigh = |(variance, p_adjusted)| Importance { share: variance / total, p_adjusted };
    variances.iter().zip(holm(&p_values)).map(weigh).collect()
}

/// Finds a response that turns back: both a rise and a fall among all pairs of levels, each
/// significant at 0.05 after Holm's correction. Merged levels are named by their middle one.
pub fn non_monotone(levels: &[impl AsRef<[f64]>], pairing: Pairing) -> Option<NonMonotone> {
    let response = Response::new(levels, pairing);
    // Merging would hide one level that stands out from both of its neighbours.
    let steps = (1..response.levels.len()).filter(|_| response.levels.len() > MOST_LEVELS_IN_PAIRS);
    let steps = response.tests(steps.map(|to| (to - 1, to)));
    let pairs = corrected([steps, response.merged().pair_tests()].concat());
    let largest = |direction: f64| {
        let significant = pairs.iter().filter(|pair| pair.p_adjusted < SIGNIFICANT);
        significant.filter(|pair| pair.size * direction > 0.0).copied().max_by(|a, b| {
            a.size.abs().total_cmp(&b.size.abs()).then((b.to - b.from).cmp(&(a.to - a.from)))
        })
    };
    let (rise, fall) = (largest(1.0)?, largest(-1.0)?);
    // Where the lesser move starts or ends at a level that stands out, the other is its second side.
    let lesser = if rise.size < -fall.size { rise } else { fall };
    let is_other_side = |step: &&LevelChange| {
        (step.to == lesser.from || step.from == lesser.to)
            && step.to - step.from == 1
            && step.size / lesser.size <= -0.5
            && step.p_adjusted < SIGNIFICANT
    };
    let steps = pairs.iter().filter(is_other_side).filter(|_| lesser.to - lesser.from == 1);
    Some(match steps.max_by(|a, b| a.size.abs().total_cmp(&b.size.abs())) {
        Some(&step) if step.size > 0.0 => NonMonotone { rise: step, fall },
        Some(&step) => NonMonotone { rise, fall: step },
        None => NonMonotone { rise, fall },
    })
}

/// Finds a candidate for a cliff: the largest step between neighbouring levels, if it is at least
/// half the response's range and significant at 0.05 after Holm's correction for all steps.
///
/// Needs four levels, and assumes that they are spaced about evenly.
pub fn steep_step(levels: &[impl AsRef<[f64]>], pairing: Pairing) -> Option<SteepStep> {
    let response = Response::new(levels, pairing);
    let count = response.levels.len();
    if count < FEWEST_LEVELS_FOR_A_STEP {
        return None;
    }
    let steps = corrected(response.tests((1..count).map(|to| (to - 1, to))));
    let step = steps.into_iter().max_by(|a, b| a.size.abs().total_cmp(&b.size.abs()))?;
    let (lowest, highest) = extremes(response.levels.iter().map(|level| level.mean));
    let share = step.size.abs() / (highest - lowest);
    (share >= 0.5 && step.p_adjusted < SIGNIFICANT).then_some(SteepStep { step, share })
}

/// Tests whether most of the change across `original` lies within `narrowed`, by a one-sided t test
/// at 0.05 each way. A cliff also needs a significant change across `narrowed`.
///
/// All four samples must share seeds that played no part in narrowing the bracket. Too few seeds, or
/// no change at all, leave it unresolved.
pub fn confirm_cliff(original: Bracket, narrowed: Bracket) -> CliffTest {
    let direction = paired_t(original.high, original.low).mean.signum();
    let excesses: Vec<f64> = (narrowed.changes().zip(original.changes()))
        .map(|(narrowed, original)| direction * (narrowed - original / 2.0))
        .collect();
    let excess = one_sample_t(&excesses);
    let ends = [narrowed.low, narrowed.high];
    let p_narrowed = Response::new(&ends, Pairing::Paired)
        .all_pairs()
        .first()
        .map_or(1.0, |pair| pair.p_adjusted);
    let finding = if excess.p_greater() < SIGNIFICANT && p_narrowed < SIGNIFICANT {
        BracketFinding::Cliff
    } else if excess.p_less() < SIGNIFICANT {
        BracketFinding::Gradual
    } else {
        BracketFinding::Unresolved
    };
    CliffTest { finding, excess, p_narrowed }
}

impl Bracket<'_> {
    fn changes(self) -> impl Iterator<Item = f64> {
        self.high.iter().zip(self.low).map(|(high, low)| high - low)
    }
}

struct Response<'a> {
    levels: Vec<LevelSample<'a>>,
    pairing: Pairing,
}

struct LevelSample<'a> {
    index: usize,
    values: Cow<'a, [f64]>,
    mean: f64,
}

impl<'a> Response<'a> {
    fn new(levels: &'a [impl AsRef<[f64]>], pairing: Pairing) -> Self {
        let levels: Vec<LevelSample> = (levels.iter().map(AsRef::as_ref).enumerate())
            .filter(|(_, values)| !values.is_empty())
            .map(|(index, values)| LevelSample::new(index, values.into()))
            .collect();
        let aligned = levels.windows(2).all(|pair| pair[0].values.len() == pair[1].values.len());
        Self { levels, pairing: if aligned { pairing } else { Pairing::Unpaired } }
    }

    fn all_pairs(self) -> Vec<LevelChange> {
        corrected(self.merged().pair_tests())
    }

    fn pair_tests(&self) -> Vec<LevelChange> {
        self.tests((0..self.levels.len()).flat_map(|to| (0..to).map(move |from| (from, to))))
    }

    /// With p-values that are yet to be [`corrected`].
    fn tests(&self, pairs: impl Iterator<Item = (usize, usize)>) -> Vec<LevelChange> {
        let mut values = self.levels.iter().flat_map(|level| level.values.iter());
        let is_rate = values.all(|&value| value == 0.0 || value == 1.0);
        let test = |(from, to): (usize, usize)| {
            let (from, to) = (&self.levels[from], &self.levels[to]);
            let (a, b) = (&*to.values, &*from.values);
            let p = match is_rate {
                true => contrast(Sample::Rate(a), Sample::Rate(b), 1.0, self.pairing).p(),
                false => self.pairing.t_test(a, b).p(),
            };
            LevelChange { from: from.index, to: to.index, size: to.mean - from.mean, p_adjusted: p }
        };
        pairs.map(test).collect()
    }

    /// Averages runs of neighbouring levels seed by seed, or pools them if they are unpaired. Either
    /// keeps a monotone response monotone.
    fn merged(self) -> Self {
        if self.levels.len() <= MOST_LEVELS_IN_PAIRS {
            return self;
        }
        let merge = |run: &[LevelSample]| {
            let values = match self.pairing {
                Pairing::Paired => {
                    let total = |seed| run.iter().map(|level| level.values[seed]).sum::<f64>();
                    (0..run[0].values.len()).map(|seed| total(seed) / run.len() as f64).collect()
                }
                Pairing::Unpaired => {
                    run.iter().flat_map(|level| level.values.iter()).copied().collect()
                }
            };
            LevelSample::new(run[run.len() / 2].index, Cow::Owned(values))
        };
        let runs = self.levels.chunks(self.levels.len().div_ceil(MOST_LEVELS_IN_PAIRS));
        Self { levels: runs.map(merge).collect(), pairing: self.pairing }
    }
}

impl<'a> LevelSample<'a> {
    fn new(index: usize, values: Cow<'a, [f64]>) -> Self {
        Self { index, mean: Sample::mean(&values).value(), values }
    }
}

fn corrected(tests: Vec<LevelChange>) -> Vec<LevelChange> {
    let adjusted = holm(&tests.iter().map(|test| test.p_adjusted).collect::<Vec<_>>());
    tests
        .into_iter()
        .zip(adjusted)
        .map(|(test, p_adjusted)| LevelChange { p_adjusted, ..test })
        .collect()
}
