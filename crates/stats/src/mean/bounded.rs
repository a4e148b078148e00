//! The lower end of a mean whose values cannot fall below a bound (Gaffke, 2005).
//!
//! The sample gains one value at the bound, and the end is a quantile of its mean under uniformly
//! random weights. On 0s and 1s that is Clopper and Pearson's interval.

use std::sync::{Arc, Mutex, PoisonError};

use super::guarded::Guarded;
use crate::distributions::normal_quantile;
use crate::roots::crossing;

#[derive(Clone, Debug)]
pub(super) struct Bounded {
    /// Each seed's sum and weight; the last is one more seed, of the largest weight, at the bound.
    seeds: Vec<(f64, f64)>,
    bound: f64,
    /// The end is never above Student's.
    guarded: Guarded,
    /// The ends found so far, by tail. A verdict asks for each several times.
    found: Arc<Mutex<Vec<(f64, f64)>>>,
}

impl Bounded {
    pub fn new(mut seeds: Vec<(f64, f64)>, bound: f64, guarded: Guarded) -> Self {
        seeds.push(worst_seed(&seeds, bound));
        Self { seeds, bound, guarded, found: Arc::default() }
    }

    pub fn lower_end(&self, tail: f64) -> f64 {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        let known = found.iter().find(|(at, _)| *at == tail).map(|(_, end)| *end);
        known.unwrap_or_else(|| found.push_mut((tail, self.solve(tail))).1)
    }

    fn solve(&self, tail: f64) -> f64 {
        let student = self.guarded.student;
        let start = match student.standard_error > 0.0 {
            true => student.interval(1.0 - 2.0 * tail).low,
            false => student.mean,
        };
        if tail == 0.0 || start.is_nan() || start <= self.bound {
            return self.bound;
        }
        // On the probit scale the chance is nearly a straight line, which takes few steps to solve.
        let wanted = normal_quantile(tail);
        let excess = |mean: f64| normal_quantile(self.chance_below(mean)) - wanted;
        crossing(excess, self.bound, start, (student.mean - self.bound) / self.seeds.len() as f64)
    }

    /// The `tail` at which the lower end is zero.
    pub fn tail_at_zero(&self) -> f64 {
        let student = self.guarded.student;
        let of_student = if student.standard_error > 0.0 { student.p_greater() } else { 0.0 };
        self.chance_below(0.0).max(of_student)
    }

    fn chance_below(&self, mean: f64) -> f64 {
        chance_of_negative_mean(self.seeds.iter().map(|(sum, weight)| sum - mean * weight))
    }
}

pub(super) fn worst_seed(seeds: &[(f64, f64)], bound: f64) -> (f64, f64) {
    let heaviest = seeds.iter().map(|seed| seed.1).fold(0.0, f64::max);
    (bound * heaviest, heaviest)
}

/// The exact chance that a mean of `values` under uniformly random weights is not positive, by the
/// recurrence of Varsi (1973). It takes a step for each pair of a positive and a negative value.
fn chance_of_negative_mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let mut chances: Vec<(f64, f64)> =
        values.clone().filter(|&value| value > 0.0).map(|value| (value, 0.0)).collect();
    for negative in values.filter(|&value| value < 0.0) {
        let mut before = 1.0;
        for (positive, chance) in &mut chances {
            let share = *positive / (*positive - negative);
            before = share * *chance + (1.0 - share) * before;
            // Arithmetic on subnormal numbers is slow, and the rest of the row is smaller still.
            if before < 1e-290 {
                break;
            }
            *chance = before;
        }
    }
    chances.last().map_or(1.0, |(_, chance)| chance.min(1.0))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_recurrence_gives_the_volume_of_a_corner_of_the_simplex() {
        let chance = super::chance_of_negative_mean([2.0, 1.0, -1.0].into_iter());
        assert!((chance - 1.0 / 6.0).abs() < 1e-15);
    }
}
