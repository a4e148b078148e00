//! Student's interval, widened on the side of a long tail.
//!
//! The widening is an Edgeworth correction for skew, inflated because a small sample understates its
//! own skew. It never narrows Student's interval.

use crate::distributions::{t_cdf, t_quantile};
use crate::roots::largest_where;
use crate::student::{TTest, one_sample_t};

/// The most by which Student's critical value is multiplied.
const MOST_WIDENING: f64 = 4.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Guarded {
    pub student: TTest,
    skew: f64,
}

impl Guarded {
    pub fn of(values: &[f64]) -> Self {
        let (student, n) = (one_sample_t(values), values.len() as f64);
        let deviation = student.standard_error * (n - 1.0).sqrt();
        let scores = values.iter().map(|value| (value - student.mean) / deviation);
        let skew = scores.map(|score| score * score * score).sum::<f64>() / n;
        Self { student, skew: if skew.is_finite() { skew } else { 0.0 } }
    }

    pub fn centred_on(self, mean: f64) -> Self {
        Self { student: TTest { mean, ..self.student }, ..self }
    }

    /// That of the negated values, whose lower end mirrors this one's upper end.
    pub fn negated(self) -> Self {
        Self { skew: -self.skew, ..self.centred_on(-self.student.mean) }
    }

    /// The lower end that misses with chance `tail`.
    pub fn lower_end(self, tail: f64) -> f64 {
        let TTest { mean, standard_error, freedom } = self.student;
        if standard_error == 0.0 {
            return self.student.interval(1.0 - 2.0 * tail).low;
        }
        (mean - self.errors(-t_quantile(tail, freedom)) * standard_error).max(f64::NEG_INFINITY)
    }

    /// The `tail` at which the lower end is zero.
    pub fn tail_at_zero(self) -> f64 {
        let t = self.student.t();
        if !(t.is_finite() && t > 0.0) {
            return self.student.p_greater();
        }
        t_cdf(-largest_where(t, |critical| self.errors(critical) <= t), self.student.freedom)
    }

    /// The standard errors from the mean to the lower end, where Student's interval has `t`.
    fn errors(self, t: f64) -> f64 {
        let root_n = (self.student.freedom + 1.0).sqrt();
        let excess = (2.0 * t * t + 1.0) / (3.0 * root_n) * (3.0 / root_n - self.skew).max(0.0);
        (t + excess + excess * excess / 2.0).min(MOST_WIDENING * t)
    }
}
