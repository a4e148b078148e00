//! Internal to sweepgate: estimates, intervals and tests over slices.
//!
//! Nothing here knows of games, does I/O or panics on a degenerate sample. Results are the same on
//! every machine: resampling starts from fixed seeds and transcendental functions come from `libm`.
//! A `level` is a two-sided confidence such as 0.95, and a p-value is two-sided unless it says otherwise.

pub mod any_time;
pub mod response;
pub mod sequential;
pub mod trend;

mod beta;
mod clustered;
mod contrast;
mod discrete;
mod distributions;
mod groups;
mod hypothesis;
mod inference;
mod interval;
mod lift;
mod mean;
mod moments;
mod order;
mod paired_rates;
mod quotient;
mod rank_difference;
mod rate;
mod roots;
mod sample;
mod shuffle;
mod student;
mod survival;
mod unpaired_rates;

pub use clustered::ClusteredRows;
pub use contrast::{Degenerate, contrast, degeneracy};
pub use distributions::{
    binomial_at_least, binomial_at_most, normal_cdf, normal_quantile, t_cdf, t_quantile,
};
pub use groups::{Finding, Mode, TwoGroups, dip, dip_p, spread_ties, two_groups};
pub use hypothesis::{fisher_exact, holm, holm_among, mann_whitney, mann_whitney_each, mcnemar};
pub use inference::Inference;
pub use interval::{Basis, Estimate, Interval};
pub use lift::{FEWEST_FOR_A_LIFT, ItemChoice, Lift};
pub use mean::{FEWEST_FOR_A_MEAN, is_thin};
pub use order::{quantile, quantile_interval, quantile_ranks};
pub use quotient::quotient;
pub use rate::{rate_interval, unseen_share};
pub use sample::Sample;
pub use shuffle::shuffle_test;
pub use student::{Pairing, TTest, one_sample_t, paired_t, welch_t};
pub use survival::{SurvivalStep, kaplan_meier};
