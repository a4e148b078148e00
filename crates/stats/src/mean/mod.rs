//! Intervals of means and ratios: which method each end takes.
//!
//! Only lower ends are computed. An upper end is the lower end of the negated values.

mod bounded;
mod fieller;
mod guarded;

use crate::interval::{Basis, Interval};
use crate::moments::extremes;
use bounded::{Bounded, worst_seed};
use fieller::Fieller;
use guarded::Guarded;

/// A smaller sample is [thin](is_thin).
pub const FEWEST_FOR_A_MEAN: usize = 20;
/// So is one in which fewer values differ from the commonest.
const FEWEST_THAT_DIFFER: usize = 5;
/// The bounded method is quadratic. Above this size the guarded one stands in, with the bound added.
const MOST_FOR_BOUNDED: usize = 1_000;

/// Whether `values` are too few, or too much alike, for their spread to say how far their mean may
/// be from the truth.
pub fn is_thin(values: &[f64]) -> bool {
    is_thin_at(values, 0.0)
}

/// `size` is that of the numbers from which the values were computed, and sets their rounding error.
fn is_thin_at(values: &[f64], size: f64) -> bool {
    if values.len() < FEWEST_FOR_A_MEAN {
        return true;
    }
    // A value that all but four share is the median of any nine.
    let mut nine: [f64; 2 * FEWEST_THAT_DIFFER - 1] = std::array::from_fn(|index| values[index]);
    let middle = *nine.select_nth_unstable_by(FEWEST_THAT_DIFFER - 1, f64::total_cmp).1;
    let rounding = 1e-12 * size.max(middle.abs());
    let mut differing = values.iter().filter(|&&value| (value - middle).abs() > rounding);
    differing.nth(FEWEST_THAT_DIFFER - 1).is_none()
}

/// The interval of a mean, of a ratio, or of a paired difference between two of them.
#[derive(Clone, Debug)]
pub(crate) struct MeanInterval {
    /// The lower end, and that of the negated values.
    ends: [End; 2],
    /// Present for a thin sample.
    as_seen: Option<Guarded>,
}

#[derive(Clone, Debug)]
enum End {
    Open,
    Guarded(Guarded, Option<Fieller>),
    Bounded(Bounded, Basis),
    /// The guarded end of a large sample to which the bound was added.
    Extended(Guarded, f64, Basis),
}

impl MeanInterval {
    /// `range` holds every value that a seed could give.
    pub fn of_mean(values: &[f64], range: Interval) -> Self {
        let seeds = values.iter().map(|&value| (value, 1.0));
        let bounds = Bounds::of_one_sample(values, range);
        Self::new(seeds, bounds, Guarded::of(values), None)
    }

    /// `range` holds every quotient that a seed could give.
    pub fn of_ratio(numerators: &[f64], denominators: &[f64], range: Interval) -> Self {
        let all = numerators.iter().copied().zip(denominators.iter().copied());
        let seeds: Vec<(f64, f64)> = all.filter(|&seed| seed != (0.0, 0.0)).collect();
        let quotients: Vec<f64> = seeds.iter().map(|(x, y)| x / y).collect();
        let mut bounds = Bounds::of_one_sample(&quotients, range);
        if seeds.iter().any(|seed| seed.1 < 0.0) {
            bounds.ends = [None, None];
        }
        let (ratio, pseudo_values) = jackknife(&seeds);
        let guarded = Guarded::of(&pseudo_values).centred_on(ratio);
        Self::new(seeds.iter().copied(), bounds, guarded, Some(Fieller::of(&seeds, ratio)))
    }

    pub fn of_difference(a: &Paired, b: &Paired, scale: f64, difference: f64) -> Self {
        let less = |a: &[f64], b: &[f64], scale: f64| -> Vec<f64> {
            a.iter().zip(b).map(|(a, b)| a - scale * b).collect()
        };
        let largest = |side: &Paired| {
            let finite = side.values.iter().copied().filter(|value| value.is_finite());
            finite.fold(0.0, |largest: f64, value| largest.max(value.abs()))
        };
        let size = largest(a).max(scale.abs() * largest(b));
        let differences = less(&a.pseudo_values, &b.pseudo_values, scale);
        let is_thin =
            [1.0, scale].iter().any(|&k| is_thin_at(&less(&a.values, &b.values, k), size));
        let range = a.range.minus(b.range.times(scale));
        let middle = crate::order::select_quantile(&differences, 0.5);
        let (least, greatest) = extremes(differences.iter().copied());
        let end = |known: f64, middle: f64, least: f64| match known.is_finite() {
            true => Some((known.min(least), Basis::Exact)),
            false => {
                // A few seeds do not show that the usual difference is clear of zero.
                let usual =
                    if differences.len() < FEWEST_FOR_A_MEAN { middle.min(0.0) } else { middle };
                (is_thin && size > 0.0)
                    .then_some(((usual - size).min(least), Basis::LargestChange(size)))
            }
        };
        let ends = [end(range.low, middle, least), end(-range.high, -middle, -greatest)];
        let guarded = Guarded::of(&differences).centred_on(difference);
        // Pseudo-values average to the difference only nearly.
        let offset = difference - crate::student::one_sample_t(&differences).mean;
        let offset = if a.values == a.pseudo_values { 0.0 } else { offset };
        let seeds = differences.iter().map(|&value| (value + offset, 1.0));
        Self::new(seeds, Bounds { ends, is_thin }, guarded, None)
    }

    fn new(
        seeds: impl ExactSizeIterator<Item = (f64, f64)> + Clone,
        bounds: Bounds,
        guarded: Guarded,
        fieller: Option<Fieller>,
    ) -> Self {
        let end = |sign: f64, bound: Option<(f64, Basis)>, guarded, fieller| {
            let Some((bound, basis)) = bound.filter(|(bound, _)| bound.is_finite()) else {
                return if bounds.is_thin { End::Open } else { End::Guarded(guarded, fieller) };
            };
            let mut seeds: Vec<(f64, f64)> = seeds.clone().map(|(x, y)| (sign * x, y)).collect();
            let quotients = || seeds.iter().map(|(x, y)| x / y).collect::<Vec<_>>();
            if seeds.len() <= MOST_FOR_BOUNDED || is_thin(&quotients()) {
                return End::Bounded(Bounded::new(seeds, bound, guarded), basis);
            }
            seeds.push(worst_seed(&seeds, bound));
            let (mean, pseudo_values) = jackknife(&seeds);
            End::Extended(Guarded::of(&pseudo_values).centred_on(mean), bound, basis)
        };
        let ends = [
            end(1.0, bounds.ends[0], guarded, fieller),
            end(-1.0, bounds.ends[1], guarded.negated(), fieller.map(Fieller::negated)),
        ];
        Self { ends, as_seen: bounds.is_thin.then_some(guarded) }
    }

    pub fn interval(&self, tail: f64) -> Interval {
        let [low, high] = self.ends.each_ref().map(|end| match end {
            End::Open => f64::NEG_INFINITY,
            End::Guarded(guarded, fieller) => {
                guarded.lower_end(tail).min(fieller.map_or(f64::INFINITY, |f| f.lower_end(tail)))
            }
            End::Bounded(bounded, _) => bounded.lower_end(tail),
            End::Extended(guarded, bound, _) => guarded.lower_end(tail).max(*bound),
        });
        Interval::between(low, -high)
    }

    /// For a thin sample, the guarded interval.
    pub fn interval_as_seen(&self, tail: f64) -> Option<Interval> {
        let guarded = self.as_seen?;
        Some(Interval::between(guarded.lower_end(tail), -guarded.negated().lower_end(tail)))
    }

    /// The `tail` at which an end, the upper one if `upper`, is zero. Not for a ratio.
    pub fn tail_at_zero(&self, upper: bool) -> f64 {
        match &self.ends[usize::from(upper)] {
            End::Open => 1.0,
            End::Guarded(guarded, _) | End::Extended(guarded, ..) => guarded.tail_at_zero(),
            End::Bounded(bounded, _) => bounded.tail_at_zero(),
        }
    }

    pub fn bases(&self) -> [Basis; 2] {
        self.ends.each_ref().map(|end| match end {
            End::Open => Basis::TooThin,
            End::Guarded(..) => Basis::RunsSeen,
            End::Bounded(_, basis) | End::Extended(.., basis) => *basis,
        })
    }
}

/// One side of a paired difference.
pub(crate) struct Paired {
    /// What each seed gave: a value, or a ratio's quotient.
    pub values: Vec<f64>,
    pub pseudo_values: Vec<f64>,
    pub range: Interval,
}

/// What the values cannot go beyond.
#[derive(Clone, Copy)]
struct Bounds {
    /// The lowest value, and the lowest negated value.
    ends: [Option<(f64, Basis)>; 2],
    is_thin: bool,
}

impl Bounds {
    fn of_one_sample(values: &[f64], range: Interval) -> Self {
        let is_thin = is_thin(values);
        let (least, greatest) = extremes(values.iter().copied());
        let end = |known: f64, least: f64, keeps_its_sign: bool| match known.is_finite() {
            true => Some((known.min(least), Basis::Exact)),
            false => (is_thin && keeps_its_sign).then_some((0.0, Basis::Sign)),
        };
        let is_negative = least < 0.0 && greatest <= 0.0;
        let ends = [end(range.low, least, least >= 0.0), end(-range.high, -greatest, is_negative)];
        Self { ends, is_thin }
    }
}

/// The ratio of the sums, and each seed's pseudo-value: `n * ratio - (n - 1) * ratio without it`.
/// Pseudo-values vary as the values behind a mean do (Tukey, 1958).
pub(crate) fn jackknife(seeds: &[(f64, f64)]) -> (f64, Vec<f64>) {
    let total: f64 = seeds.iter().map(|seed| seed.1).sum();
    let ratio = seeds.iter().map(|seed| seed.0).sum::<f64>() / total;
    let others = seeds.len() as f64 - 1.0;
    (ratio, seeds.iter().map(|(x, y)| ratio + others * (x - ratio * y) / (total - y)).collect())
}
