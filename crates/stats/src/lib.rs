//! Internal to sweepgate: estimates, intervals and tests over slices.
//!
//! Nothing here knows of games, does I/O or panics on a degenerate sample. Results are the same on
//! every machine: resampling starts from fixed seeds and transcendental functions come from `libm`.
//! A `level` is a two-sided confidence such as 0.95, and a p-value is two-sided unless it says otherwise.

pub mod response;
pub mod sequential;
pub mod trend;

mod beta;
mod contrast;
mod discrete;
mod distributions;
mod groups;
mod hypothesis;
mod interval;
mod moments;
mod order;
mod quotient;
mod sample;
mod student;
mod survival;

pub use contrast::{Contrast, Degenerate, Pairing, contrast, paired_rates_interval};
pub use distributions::{
    binomial_at_least, binomial_at_most, normal_cdf, normal_quantile, t_cdf, t_quantile,
};
pub use groups::{Finding, Group, TwoGroups, dip, dip_p, spread_ties, two_groups};
pub use hypothesis::{fisher_exact, holm, mann_whitney, mcnemar};
pub use interval::{Estimate, Interval};
pub use order::{quantile, quantile_interval, quantile_ranks};
pub use quotient::quotient;
pub use sample::{Sample, rate_interval};
pub use student::{TTest, one_sample_t, paired_t, welch_t};
pub use survival::{SurvivalStep, kaplan_meier};
