//! The difference between two rates on the same seeds.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::hypothesis::mcnemar;
use crate::interval::Interval;
use crate::mean::MeanInterval;

/// Intervals kept by each thread. The cells of a sweep have the same few counts over and over.
const MOST_KEPT: usize = 1 << 16;

/// `rate(a) - scale * rate(b)`, as the mean of each seed's difference, whose range is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairedRates {
    /// The seeds on which neither succeeded, only `b`, only `a`, and both.
    counts: [usize; 4],
    scale: f64,
}

impl PairedRates {
    pub fn new(a: &[f64], b: &[f64], scale: f64) -> Self {
        let mut counts = [0; 4];
        for (&a, &b) in a.iter().zip(b) {
            counts[2 * usize::from(a != 0.0) + usize::from(b != 0.0)] += 1;
        }
        if scale == 1.0 {
            counts[0] += std::mem::take(&mut counts[3]);
        }
        Self { counts, scale }
    }

    pub fn interval(self, tail: f64) -> Interval {
        type CacheKey = ([usize; 4], [u64; 2]);
        thread_local!(static KEPT: RefCell<HashMap<CacheKey, Interval>> = RefCell::default());
        KEPT.with_borrow_mut(|kept| {
            if kept.len() == MOST_KEPT {
                kept.clear();
            }
            let key = (self.counts, [self.scale, tail].map(f64::to_bits));
            *kept.entry(key).or_insert_with(|| self.mean().interval(tail))
        })
    }

    /// The one-sided p-value for a difference above zero, or below it if `upper`.
    pub fn tail_at_zero(self, upper: bool) -> f64 {
        match self.scale {
            1.0 => mcnemar(self.counts[2], self.counts[1]) / 2.0,
            _ => self.mean().tail_at_zero(upper),
        }
    }

    fn mean(self) -> MeanInterval {
        let each = [0.0, -self.scale, 1.0, 1.0 - self.scale].into_iter().zip(self.counts);
        let differences: Vec<f64> = each.flat_map(|(by, n)| std::iter::repeat_n(by, n)).collect();
        MeanInterval::of_mean(&differences, Interval::UNIT.minus(Interval::UNIT.times(self.scale)))
    }
}
