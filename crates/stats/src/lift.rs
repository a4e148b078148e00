//! How much better the runs that took an item did than those that passed it over.
//!
//! Long runs are offered more and also do better, so runs are compared only with those that had the
//! same number of offers.

use crate::distributions::{normal_cdf, normal_quantile};
use crate::interval::{Interval, tail_of};

/// With fewer seeds than this on either side there is no lift.
pub const FEWEST_FOR_A_LIFT: usize = 10;

/// A run that was offered the item.
#[derive(Clone, Copy, Debug)]
pub struct ItemChoice {
    pub seed: u64,
    pub offers: u32,
    pub takes: u32,
    pub outcome: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lift {
    pub value: f64,
    pub standard_error: f64,
}

/// The outcomes of some runs.
#[derive(Clone, Copy, Default)]
struct OutcomeSums {
    count: f64,
    total: f64,
    squares: f64,
}

/// The passers and the takers among runs with one number of offers.
type Stratum = [OutcomeSums; 2];

impl Lift {
    /// `choices` ascend by seed. With `is_rate`, every outcome is 0 or 1.
    pub fn of(choices: &[ItemChoice], is_rate: bool) -> Option<Self> {
        // Sums of squares keep their precision when they are taken around a typical value.
        let origin = if is_rate { 0.0 } else { choices.first()?.outcome };
        let mut strata = vec![Stratum::default(); choices.iter().map(|c| c.offers).max()? as usize];
        let add = |strata: &mut [Stratum], choices: &[ItemChoice], sign: f64| {
            for choice in choices {
                let sums = &mut strata[choice.offers as usize - 1][usize::from(choice.takes > 0)];
                let outcome = choice.outcome - origin;
                sums.count += sign;
                sums.total += sign * outcome;
                sums.squares += sign * outcome * outcome;
            }
        };
        add(&mut strata, choices, 1.0);
        let seeds = || choices.chunk_by(|a, b| a.seed == b.seed);
        let seeds_that = |took: bool| {
            let counts = |c: &ItemChoice| {
                (c.takes > 0) == took && weight(&strata[c.offers as usize - 1]) > 0.0
            };
            seeds().filter(|rows| rows.iter().any(counts)).count()
        };
        if seeds_that(true).min(seeds_that(false)) < FEWEST_FOR_A_LIFT {
            return None;
        }
        let (value, mut variance) = (difference(&strata), variance(&strata, is_rate));
        let count = seeds().count();
        if count < choices.len() {
            let without = |rows| {
                add(&mut strata, rows, -1.0);
                let rest = difference(&strata);
                add(&mut strata, rows, 1.0);
                rest
            };
            let rests: Vec<f64> = seeds().map(without).collect();
            let mean = rests.iter().sum::<f64>() / count as f64;
            let squares: f64 = rests.iter().map(|rest| (rest - mean) * (rest - mean)).sum();
            variance = squares * (count - 1) as f64 / count as f64;
        }
        Some(Self { value, standard_error: variance.max(0.0).sqrt() })
    }

    pub fn interval(self, level: f64) -> Interval {
        Interval::around(self.value, normal_quantile(1.0 - tail_of(level)) * self.standard_error)
    }

    /// The lift in standard errors.
    pub fn z(self) -> f64 {
        if self.value == 0.0 { 0.0 } else { self.value / self.standard_error }
    }

    pub fn p(self) -> f64 {
        2.0 * normal_cdf(-self.z().abs())
    }
}

fn weight([passers, takers]: &Stratum) -> f64 {
    passers.count * takers.count / (passers.count + takers.count).max(1.0)
}

fn compared(strata: &[Stratum]) -> impl Iterator<Item = (f64, &Stratum)> {
    let total: f64 = strata.iter().map(weight).sum();
    strata.iter().map(move |stratum| (weight(stratum) / total, stratum)).filter(|(w, _)| *w > 0.0)
}

fn difference(strata: &[Stratum]) -> f64 {
    let mean = |sums: &OutcomeSums| sums.total / sums.count;
    compared(strata).map(|(share, [passers, takers])| share * (mean(takers) - mean(passers))).sum()
}

fn variance(strata: &[Stratum], is_rate: bool) -> f64 {
    let scatter = |sums: &OutcomeSums| sums.squares - sums.total * sums.total / sums.count;
    let sides = || compared(strata).flat_map(|(_, stratum)| stratum);
    let usual = sides().map(scatter).sum::<f64>() / sides().map(|s| s.count - 1.0).sum::<f64>();
    let of_mean = |sums: &OutcomeSums| {
        let share = (sums.total + 1.0) / (sums.count + 2.0);
        let of_a_run = match sums.count {
            _ if is_rate => share * (1.0 - share),
            // One run has no variance of its own.
            1.0 => usual,
            count => scatter(sums) / (count - 1.0),
        };
        of_a_run / sums.count
    };
    compared(strata).map(|(share, [a, b])| share * share * (of_mean(a) + of_mean(b))).sum()
}
