//! Seeded simulations in which the truth is known.

use libm::exp;
use sweepgate_stats::Pairing::{Paired, Unpaired};
use sweepgate_stats::Sample::{self, Quantile, Rate};
use sweepgate_stats::{contrast, normal_quantile, quotient};

use crate::dice::{lives, share, wins};
use crate::median;

#[test]
fn a_rate_gate_on_its_threshold_passes_at_most_one_time_in_40() {
    for (n, truth) in [(12, 0.5), (40, 0.5), (80, 0.5), (40, 0.1), (80, 0.9)] {
        let passes = share(10_000, |dice| {
            Rate(&wins(&dice.luck(n), truth)).estimate(0.95).interval.low > truth
        });
        assert!(0.002 < passes && passes <= 0.025, "{passes} at {truth} with {n} seeds");
    }
}

#[test]
fn a_quantile_gate_on_its_threshold_passes_at_most_one_time_in_40() {
    for (n, q) in [(12, 0.5), (40, 0.5), (80, 0.5), (40, 0.1), (80, 0.9)] {
        let truth = normal_quantile(q);
        let passes =
            share(10_000, |dice| Quantile(&dice.luck(n), q).estimate(0.95).interval.low >= truth);
        assert!(0.002 < passes && passes <= 0.025, "{passes} at {q} with {n} seeds");
    }
}

#[test]
fn intervals_of_skewed_means_and_ratios_cover() {
    let truth = exp(0.45 * 0.45 / 2.0);
    let means = share(3000, |dice| {
        Sample::mean(&lives(&dice.luck(40), 1.0, 0.45)).estimate(0.95).interval.contains(truth)
    });
    let ratios = share(3000, |dice| {
        let arms = dice.response(&[300.0, 3.0], 40);
        Sample::ratio(&arms[0], &arms[1]).estimate(0.95).interval.contains(100.0)
    });
    assert!([means, ratios].iter().all(|covered| (0.95..0.995).contains(covered)));
}

#[test]
fn differences_of_medians_cover() {
    for (pairing, correlation) in [(Paired, 0.5), (Paired, 0.95), (Unpaired, 0.0)] {
        let covered = share(3000, |dice| {
            let luck = dice.arms(2, 40, correlation);
            let (a, b) = (lives(&luck[0], 120.0, 0.45), lives(&luck[1], 60.0, 0.45));
            contrast(median(&a), median(&b), 1.0, pairing).interval(0.95).contains(60.0)
        });
        assert!((0.935..0.995).contains(&covered), "{covered}: {pairing:?}");
    }
}

#[test]
fn differences_of_quantiles_cover_on_few_seeds() {
    for (n, q) in [(12, 0.5), (24, 0.75), (70, 0.9)] {
        let truth = 19.0 * exp(0.45 * normal_quantile(q));
        let misses = share(6000, |dice| {
            let arms = dice.response(&[20.0, 1.0], n);
            let difference = contrast(Quantile(&arms[0], q), Quantile(&arms[1], q), 1.0, Paired);
            !difference.interval(0.99).contains(truth)
        });
        assert!(misses <= 0.01, "{misses} at {q} with {n} seeds");
    }
}

#[test]
fn a_large_sweep_of_equal_medians_keeps_its_far_tail() {
    let alarms = share(30_000, |dice| {
        let luck = dice.arms(2, 100, 0.5);
        contrast(median(&luck[0]), median(&luck[1]), 1.0, Paired).p() <= 0.001
    });
    assert!(0.0 < alarms && alarms <= 0.001, "{alarms}");
}

#[test]
fn equal_medians_on_the_edge_of_a_tie_rarely_differ() {
    // Both medians are 1, but one sample's is 2 and the other's 0 almost half the time.
    let passes = share(4000, |dice| {
        let a: Vec<f64> = wins(&dice.luck(80), 0.495).iter().map(|win| win + 1.0).collect();
        let b = wins(&dice.luck(80), 0.505);
        contrast(median(&a), median(&b), 1.0, Paired).interval(0.95).low > 0.0
    });
    assert!(passes <= 0.025, "{passes}");
}

#[test]
fn gates_against_a_scaled_rate_rarely_pass_on_their_threshold() {
    for (pairing, correlation) in [(Paired, 0.5), (Paired, 0.95), (Unpaired, 0.0)] {
        for (rate, scale) in [(0.2, 3.0), (0.95, 0.9), (0.5, 1.0), (0.05, 0.5)] {
            let passes = share(2000, |dice| {
                let luck = dice.arms(2, 40, correlation);
                let (a, b) = (wins(&luck[0], scale * rate), wins(&luck[1], rate));
                contrast(Rate(&a), Rate(&b), scale, pairing).interval(0.95).low > 0.0
            });
            assert!(passes <= 0.025, "{passes}: {scale} times {rate}, {pairing:?}");
        }
    }
}

#[test]
fn quotients_cover() {
    let covered = |ratio_of: &dyn Fn(&[Vec<f64>]) -> Option<sweepgate_stats::Estimate>| {
        share(2000, |dice| ratio_of(&dice.arms(2, 40, 0.5)).unwrap().interval.contains(1.5))
    };
    let times = |luck: &[Vec<f64>]| [lives(&luck[0], 90.0, 0.45), lives(&luck[1], 60.0, 0.45)];
    for coverage in [
        covered(&|luck| {
            quotient(Sample::mean(&times(luck)[0]), Sample::mean(&times(luck)[1]), Paired, 0.95)
        }),
        covered(&|luck| quotient(median(&times(luck)[0]), median(&times(luck)[1]), Paired, 0.95)),
        covered(&|luck| {
            quotient(Rate(&wins(&luck[0], 0.6)), Rate(&wins(&luck[1], 0.4)), Paired, 0.95)
        }),
    ] {
        assert!((0.93..0.99).contains(&coverage), "{coverage}");
    }
}
