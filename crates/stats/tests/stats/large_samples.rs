//! Accuracy at large sizes and far in the tails. The figures are from SciPy 1.17.1.

use statrs::distribution::{Beta, ContinuousCDF, StudentsT};
use sweepgate_stats::*;

use crate::assert_close;

const MOST_RUNS: usize = 20_000_000;

#[test]
fn rate_intervals_are_accurate() {
    for (k, n, level, low, high) in [
        (MOST_RUNS / 2, MOST_RUNS, 0.95, 0.4997808443781208, 0.5002191556218791),
        (3, MOST_RUNS, 0.95, 3.093360721301646e-8, 4.3836359023698723e-7),
        (1_234_567, MOST_RUNS, 1.0 - 1e-6, 0.061465445451646394, 0.061991968391242144),
        (33, 40, 1.0 - 0.05 / 18.0, 0.59014906461534, 0.9573171622312712),
    ] {
        let interval = rate_interval(k, n, level);
        assert_close(interval.low, low, 1e-8);
        assert_close(interval.high, high, 1e-8);
    }
}

#[test]
fn quantile_ranks_are_exact() {
    assert_eq!(quantile_ranks(MOST_RUNS, 0.5, 0.95), (Some(9_995_617), Some(10_004_384)));
    assert_eq!(quantile_ranks(MOST_RUNS, 0.99, 1.0 - 1e-6), (Some(19_797_820), Some(19_802_174)));
    assert_eq!(quantile_ranks(MOST_RUNS, 1e-6, 0.95), (Some(12), Some(30)));
}

#[test]
fn tails_and_quantiles_are_accurate() {
    assert_close(binomial_at_least(10_010_000, MOST_RUNS, 0.5), 3.876153778773436e-6, 1e-9);
    assert_close(binomial_at_most(5, 1000, 0.3), 1.5126216858065475e-144, 1e-9);
    assert_close(t_quantile(1e-9, 1.0), -318309886.1837907, 1e-9);
    assert_close(t_quantile(1e-9, 2.5), -3489.583395369981, 1e-9);
    assert_close(t_quantile(0.025, 9999.0), -1.9602012636213577, 1e-9);
    assert_close(t_quantile(1e-7, 2e5), -5.199519779741435, 1e-9);
    assert_close(t_quantile(0.4, 7.0), -0.2631668613520229, 1e-9);
    assert_close(t_cdf(-2.0, 2e7), 0.022750138697050174, 1e-8);
    assert_close(normal_quantile(1e-12), -7.034483825301131, 1e-12);
    assert_close(fisher_exact(50_500, 100_000, 50_000, 100_000), 0.02563959662539231, 1e-8);
}

#[test]
fn unpaired_tests_agree_on_tied_samples() {
    let a = [1.0, 2.0, 2.0, 3.0, 5.0, 5.0, 8.0, 9.0, 9.0, 12.0];
    let b = [2.0, 5.0, 7.0, 9.0, 11.0, 12.0, 12.0, 15.0, 20.0];
    assert_close(mann_whitney(&a, &b), 0.05331318660141712, 1e-9);
    assert_close(welch_t(&a, &b).freedom, 14.039206866224848, 1e-9);
    let difference = welch_t(&a, &b);
    assert_close(difference.p(), 0.044556824830751136, 1e-9);
    assert_close(difference.interval(0.95).low, -9.334404518043524, 1e-9);
}

#[test]
fn statrs_recovers_the_tail_from_every_quantile() {
    for tail in [0.45, 0.025, 1e-4, 1e-7] {
        for n in 1..=60 {
            let student = StudentsT::new(0.0, 1.0, n as f64).unwrap();
            assert_close(student.cdf(t_quantile(tail, n as f64)), tail, 1e-7);
            for k in 1..=n {
                let beta = Beta::new(k as f64, (n - k + 1) as f64).unwrap();
                assert_close(beta.cdf(rate_interval(k, n, 1.0 - 2.0 * tail).low), tail, 1e-7);
            }
        }
    }
}
