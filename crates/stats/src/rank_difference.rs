//! The difference between two quantiles from order statistics alone, without resampling.
//!
//! Each sample gets an order-statistic interval that reaches the same number of its own standard
//! errors, and the difference runs from one's low end minus the other's high end to the reverse
//! (Hettmansperger, 1984). The reach is shortened until the two widths add up to what the
//! difference needs, given their ratio and how often a pair falls on the same side of both quantiles.
//!
//! That assumes a density. With heavy ties or infinite values near a quantile, each interval takes
//! half of the allowed error instead (Bonferroni), which assumes nothing.

use libm::pow;

use crate::distributions::{normal_cdf, normal_quantile};
use crate::interval::Interval;
use crate::moments::square;
use crate::order::{Position, approximate_rank, quantile, sort_between};
use crate::roots::largest_where;

/// Values further than this many standard errors from the quantile are not kept.
const LONGEST_REACH: f64 = 12.0;

/// Arms that are almost identical split so few pairs that their count says little, so at least this
/// many are assumed in each direction.
const FEWEST_SPLIT_PAIRS: f64 = 3.0;

/// Unsorted values, at least one, and the quantile to take of them.
#[derive(Clone, Copy)]
pub(crate) struct QuantileSample<'a> {
    values: &'a [f64],
    q: f64,
}

impl<'a> QuantileSample<'a> {
    pub fn new(values: &'a [f64], q: f64) -> Self {
        Self { values, q: q.clamp(0.0, 1.0) }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct RankDifference {
    a: Neighbourhood,
    b: Neighbourhood,
    /// `None` where ties or infinite values lie near a quantile.
    reach: Option<Reach>,
}

impl RankDifference {
    pub fn new(sample_a: QuantileSample, sample_b: QuantileSample, is_paired: bool) -> Self {
        let (a, b) = (Neighbourhood::new(sample_a), Neighbourhood::new(sample_b));
        let reach = a.smooth_width().zip(b.smooth_width()).map(|(width_a, width_b)| {
            let correlation = match is_paired {
                true => side_correlation(sample_a, a.value, sample_b, b.value),
                false => 0.0,
            };
            let share = width_a / (width_a + width_b);
            let balance = 2.0 * share * (1.0 - share);
            let rank_error = (a.n as f64 * a.q * (1.0 - a.q)).sqrt();
            Reach {
                variance: 1.0 - balance * (1.0 + correlation),
                growth: balance * correlation.max(0.0) / rank_error.max(1.0),
            }
        });
        Self { a, b, reach }
    }

    pub fn difference(&self) -> f64 {
        if self.a.value == self.b.value { 0.0 } else { self.a.value - self.b.value }
    }

    /// The one-sided p-value: the `tail` at which the interval touches zero.
    pub fn tail_at_zero(&self) -> f64 {
        let reach =
            largest_where(LONGEST_REACH, |reach| !self.interval_reaching(reach).contains(0.0));
        match self.reach {
            _ if reach == 0.0 => 0.5,
            Some(rule) => normal_cdf(-rule.z_of(reach)),
            None => 2.0 * normal_cdf(-reach),
        }
    }

    /// The interval whose ends each miss with chance `tail`, before [`Self::where_bounded`].
    pub fn interval(&self, tail: f64) -> Interval {
        let reach = match self.reach {
            Some(rule) => rule.for_z(-normal_quantile(tail)),
            None => -normal_quantile(tail / 2.0),
        };
        if reach <= LONGEST_REACH { self.interval_reaching(reach) } else { Interval::UNBOUNDED }
    }

    /// The smallest tail at which the difference can have a lower end (or else an upper one): the
    /// chance that a whole sample lies on the side of its quantile which would mislead.
    pub fn smallest_tail(&self, lower_end: bool) -> f64 {
        let (from_below, from_above) =
            if lower_end { (&self.a, &self.b) } else { (&self.b, &self.a) };
        pow(1.0 - from_below.q, from_below.n as f64).max(pow(from_above.q, from_above.n as f64))
    }

    /// Opens each end that the samples are too small to bound.
    pub fn where_bounded(&self, interval: Interval, tail: f64) -> Interval {
        Interval {
            low: if self.smallest_tail(true) <= tail { interval.low } else { f64::NEG_INFINITY },
            high: if self.smallest_tail(false) <= tail { interval.high } else { f64::INFINITY },
        }
    }

    fn interval_reaching(&self, reach: f64) -> Interval {
        let whole_ranks = self.reach.is_none();
        let (a, b) = (self.a.interval(reach, whole_ranks), self.b.interval(reach, whole_ranks));
        Interval::between(a.low - b.high, a.high - b.low)
    }
}

/// How far each sample must reach for the difference to span `z` of its standard errors:
/// `reach² = z² (variance + growth * reach)`.
///
/// Moving two quantiles apart in rank splits pairs that were on the same side, so the correlation is
/// discounted by `growth`. As in a score test, that keeps the far tail honest when few pairs are split.
#[derive(Clone, Copy, Debug)]
struct Reach {
    variance: f64,
    growth: f64,
}

impl Reach {
    fn for_z(self, z: f64) -> f64 {
        let half = z * z * self.growth / 2.0;
        half + (square(half) + z * z * self.variance.max(0.0)).sqrt()
    }

    fn z_of(self, reach: f64) -> f64 {
        reach / (self.variance.max(0.0) + self.growth * reach).sqrt()
    }
}

/// The order statistics of one sample around its quantile.
#[derive(Clone, Debug)]
struct Neighbourhood {
    n: usize,
    q: f64,
    value: f64,
    /// How many smaller values were left out of `sorted`.
    skipped: usize,
    sorted: Vec<f64>,
}

impl Neighbourhood {
    fn new(QuantileSample { values, q }: QuantileSample) -> Self {
        let n = values.len();
        let index = |z: f64, spare: f64| Position::at(n, approximate_rank(n, q, z) + spare).below;
        let (first, last) = (index(-LONGEST_REACH, -3.0), index(LONGEST_REACH, 2.0));
        let mut values = values.to_vec();
        sort_between(&mut values, first, last);
        let value = quantile(&values, q);
        Self { n, q, value, skipped: first, sorted: values[first..=last].to_vec() }
    }

    fn position(&self, z: f64, round: fn(f64) -> f64) -> Position {
        let rank = round(approximate_rank(self.n, self.q, z));
        Position::at(self.sorted.len(), rank - 1.0 - self.skipped as f64)
    }

    fn interval(&self, reach: f64, whole_ranks: bool) -> Interval {
        let end = |z: f64, outwards: fn(f64) -> f64| {
            let position = self.position(z, if whole_ranks { outwards } else { |rank| rank });
            position.between(self.sorted[position.below], self.sorted[position.above])
        };
        Interval { low: end(-reach, f64::floor), high: end(reach, f64::ceil) }.including(self.value)
    }

    /// The width of four standard errors, unless that is infinite or a third of its steps are ties.
    fn smooth_width(&self) -> Option<f64> {
        let (first, last) = (self.position(-2.0, f64::floor), self.position(2.0, f64::ceil));
        let near = self.sorted.get(first.below..=last.below)?;
        let ties = near.windows(2).filter(|pair| pair[0] == pair[1]).count();
        let Interval { low, high } = self.interval(2.0, false);
        (3 * ties < near.len() - 1 && (high - low).is_normal()).then_some(high - low)
    }
}

/// The correlation between the two halves of a pair lying above their samples' quantiles.
fn side_correlation(a: QuantileSample, quantile_a: f64, b: QuantileSample, quantile_b: f64) -> f64 {
    let (mut above_a, mut above_b, mut both) = (0_usize, 0_usize, 0_usize);
    for (&a, &b) in a.values.iter().zip(b.values) {
        above_a += usize::from(a > quantile_a);
        above_b += usize::from(b > quantile_b);
        both += usize::from(a > quantile_a && b > quantile_b);
    }
    let [n, k_a, k_b, both] = [a.values.len(), above_a, above_b, both].map(|count| count as f64);
    let spread = (k_a * (n - k_a) * k_b * (n - k_b)).sqrt();
    let most = (1.0 - FEWEST_SPLIT_PAIRS * n / spread).max(0.0);
    if spread > 0.0 { ((n * both - k_a * k_b) / spread).min(most) } else { 0.0 }
}
