//! Student's t tests.

use libm::hypot;

use crate::distributions::{t_cdf, t_quantile};
use crate::interval::{Estimate, Interval, tail_of};
use crate::moments::{Moments, square};

/// Whether the values of two samples at one index come from the same seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    Paired,
    Unpaired,
}

impl Pairing {
    /// The paired or Welch test of `mean(a) - mean(b)`.
    pub fn t_test(self, a: &[f64], b: &[f64]) -> TTest {
        match self {
            Self::Paired => paired_t(a, b),
            Self::Unpaired => welch_t(a, b),
        }
    }
}

/// An estimate that is taken to follow Student's t, tested against zero.
///
/// Below two values nothing is known: every p-value is 1 and the interval is unbounded. Equal values
/// have no t statistic, so the sign test stands in: `n` of them on one side of zero have a one-sided
/// p of `2^-n`, and the interval is their value at the levels which that supports, else unbounded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TTest {
    pub mean: f64,
    pub standard_error: f64,
    pub freedom: f64,
}

/// Tests the mean of independent `values` (Student, 1908). Exact for normal values, else approximate.
pub fn one_sample_t(values: &[f64]) -> TTest {
    TTest::of(Moments::of(values.iter().copied()))
}

/// Tests the mean of `a - b` over independent pairs. Values without a partner are left out.
pub fn paired_t(a: &[f64], b: &[f64]) -> TTest {
    TTest::of(Moments::of(a.iter().zip(b).map(|(a, b)| a - b)))
}

/// Tests `mean(a) - mean(b)` for independent samples whose variances may differ (Welch, 1947).
pub fn welch_t(a: &[f64], b: &[f64]) -> TTest {
    one_sample_t(a).minus(one_sample_t(b))
}

impl TTest {
    pub fn t(self) -> f64 {
        self.mean / self.standard_error
    }

    /// The two-sided p-value.
    pub fn p(self) -> f64 {
        (2.0 * Self { mean: self.mean.abs(), ..self }.p_greater()).min(1.0)
    }

    /// The one-sided p-value for a mean above zero.
    pub fn p_greater(self) -> f64 {
        if self.standard_error == 0.0 {
            return if self.mean > 0.0 { self.sign_test_tail() } else { 1.0 };
        }
        if self.is_defined() { t_cdf(-self.t(), self.freedom) } else { 1.0 }
    }

    /// The one-sided p-value for a mean below zero.
    pub fn p_less(self) -> f64 {
        Self { mean: -self.mean, ..self }.p_greater()
    }

    pub fn interval(self, level: f64) -> Interval {
        let tail = tail_of(level);
        if !self.is_defined() || (self.standard_error == 0.0 && self.sign_test_tail() > tail) {
            return Interval::UNBOUNDED;
        }
        Interval::around(self.mean, -t_quantile(tail, self.freedom) * self.standard_error)
    }

    /// Describes rather than tests: without variation, the interval has no width at any level.
    pub fn estimate(self, level: f64) -> Estimate {
        let varies = self.standard_error != 0.0;
        let interval = if varies { self.interval(level) } else { Interval::around(self.mean, 0.0) };
        Estimate { value: self.mean, interval }
    }

    pub(crate) fn of(moments: Moments) -> Self {
        let freedom = (moments.count - 1.0).max(0.0);
        Self { mean: moments.mean, standard_error: moments.standard_error(), freedom }
    }

    /// The difference from an independent estimate, with Satterthwaite's degrees of freedom.
    pub(crate) fn minus(self, other: Self) -> Self {
        let standard_error = hypot(self.standard_error, other.standard_error);
        let part = |of: Self| square(square(of.standard_error / standard_error)) / of.freedom;
        let freedom = if standard_error > 0.0 {
            1.0 / (part(self) + part(other))
        } else {
            self.freedom.min(other.freedom)
        };
        Self { mean: self.mean - other.mean, standard_error, freedom }
    }

    fn is_defined(self) -> bool {
        self.mean.is_finite() && self.standard_error.is_finite() && self.freedom > 0.0
    }

    fn sign_test_tail(self) -> f64 {
        libm::exp2(-(self.freedom + 1.0))
    }
}
