//! A quantile of rows that come several to a seed, or with unequal weights.
//!
//! Its interval holds each value `v` at which the interval for the share of rows up to `v` holds `q`.

use crate::interval::Interval;
use crate::mean::MeanInterval;
use crate::order::select_quantile;

/// Rows of values. Those of one seed are adjacent.
#[derive(Clone, Copy, Debug)]
pub struct ClusteredRows<'a> {
    pub seeds: &'a [u64],
    pub values: &'a [f64],
    /// Empty if all rows weigh the same.
    pub weights: &'a [f64],
}

#[derive(Clone, Debug)]
pub(crate) struct ClusteredQuantile {
    /// By ascending value: each row's value, the position of its seed, and its weight.
    rows: Vec<(f64, usize, f64)>,
    seed_weights: Vec<f64>,
    q: f64,
}

impl ClusteredRows<'_> {
    pub(crate) fn quantile(self, q: f64) -> f64 {
        if self.weights.iter().all(|&weight| weight == self.weights[0]) {
            return select_quantile(self.values, q);
        }
        let ClusteredQuantile { rows, seed_weights, .. } = ClusteredQuantile::new(self, q);
        let (total, mut below) = (seed_weights.iter().sum::<f64>(), 0.0);
        for (at, &(value, _, weight)) in rows.iter().enumerate() {
            below += weight / total;
            match rows.get(at + 1) {
                Some(next) if (below - q).abs() < 1e-9 => return value.midpoint(next.0),
                Some(_) if below < q => {}
                _ => return value,
            }
        }
        f64::NAN
    }
}

impl ClusteredQuantile {
    pub fn new(of: ClusteredRows, q: f64) -> Self {
        let (mut rows, mut seed_weights) = (Vec::with_capacity(of.values.len()), Vec::new());
        for (row, &value) in of.values.iter().enumerate() {
            if row == 0 || of.seeds[row] != of.seeds[row - 1] {
                seed_weights.push(0.0);
            }
            let (seed, weight) = (seed_weights.len() - 1, of.weights.get(row).map_or(1.0, |w| *w));
            seed_weights[seed] += weight;
            rows.push((value, seed, weight));
        }
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        Self { rows, seed_weights, q }
    }

    pub fn interval(&self, tail: f64) -> Interval {
        let first = |holds: &dyn Fn(f64) -> bool| {
            let at = self.rows.partition_point(|row| !holds(row.0));
            self.rows.get(at).map_or(f64::INFINITY, |row| row.0)
        };
        let is_too_low = |value: f64| self.share_up_to(value).tail_at_zero(true) <= tail;
        let is_too_high = |value: f64| self.share_up_to(value).tail_at_zero(false) <= tail;
        let low = match is_too_low(f64::NEG_INFINITY) {
            true => first(&|value| !is_too_low(value)),
            false => f64::NEG_INFINITY,
        };
        Interval::between(low, first(&is_too_high))
    }

    /// The share of rows up to `value`, less `q`.
    fn share_up_to(&self, value: f64) -> MeanInterval {
        let mut excess: Vec<f64> = self.seed_weights.iter().map(|all| -self.q * all).collect();
        for &(_, seed, weight) in self.rows.iter().take_while(|row| row.0 <= value) {
            excess[seed] += weight;
        }
        let range = Interval { low: -self.q, high: 1.0 - self.q };
        MeanInterval::of_ratio(&excess, &self.seed_weights, range)
    }
}
