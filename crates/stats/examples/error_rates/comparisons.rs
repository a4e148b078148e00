//! Differences and quotients between arms.

use libm::exp;
use sweepgate_stats::Pairing::{Paired, Unpaired};
use sweepgate_stats::{Sample, contrast, holm, mann_whitney, normal_quantile, quotient};

use crate::dice::{lives, wins};
use crate::{measure, measure_at};

type Stat = fn(&[f64]) -> Sample;

pub fn comparisons() {
    for (label, gain, rate) in [("false alarm", 1.0, 0.5), ("power", 1.2, 0.7)] {
        for (pairing, correlation) in [(Paired, 0.5), (Unpaired, 0.0)] {
            let compare = |stat: &str, trials, sample: Stat| {
                measure(&format!("{stat}, {pairing:?}, {label}"), trials, |dice, n| {
                    let luck = dice.arms(2, n, correlation);
                    let (a, b) = match sample(&[]) {
                        Sample::Rate(_) => (wins(&luck[0], rate), wins(&luck[1], 0.5)),
                        _ => (lives(&luck[0], gain, 0.45), lives(&luck[1], 1.0, 0.45)),
                    };
                    contrast(sample(&a), sample(&b), 1.0, pairing).p() <= 0.05
                });
            };
            compare("means", 5000, mean);
            compare("rates", 5000, |values| Sample::Rate(values));
            compare("medians", 5000, median);
        }
    }
    measure_at(&[12, 40], "any of 19 equal medians differs after Holm", 600, |dice, n| {
        let arms = dice.response(&[60.0; 20], n);
        let p = |arm: &Vec<f64>| contrast(median(arm), median(&arms[0]), 1.0, Paired).p();
        holm(&arms[1..].iter().map(p).collect::<Vec<_>>()).iter().any(|&p| p <= 0.05)
    });
    measure("Mann-Whitney false alarm", 5000, |dice, n| {
        mann_whitney(&dice.luck(n), &dice.luck(n)) <= 0.05
    });
    for (a, b, scale) in [(0.7, 0.5, 1.0), (0.1, 0.02, 1.0), (0.6, 0.2, 3.0), (0.85, 0.95, 0.9)] {
        measure(&format!("rate {a} - {scale} * rate {b} covered"), 5000, |dice, n| {
            let luck = dice.arms(2, n, 0.5);
            let (wins_a, wins_b) = (wins(&luck[0], a), wins(&luck[1], b));
            let difference = contrast(Sample::Rate(&wins_a), Sample::Rate(&wins_b), scale, Paired);
            difference.interval(0.95).contains(a - scale * b)
        });
    }
    for (stat, sample) in [("means", mean as Stat), ("medians", median)] {
        measure(&format!("quotient of {stat} covered"), 5000, |dice, n| {
            let arms = dice.response(&[90.0, 60.0], n);
            quotient(sample(&arms[0]), sample(&arms[1]), Paired, 0.95)
                .is_some_and(|estimate| estimate.interval.contains(1.5))
        });
    }
}

/// Misses of the order-statistic interval for a difference, near and far in the tail.
pub fn quantiles() {
    for (label, q, correlation, median_a) in [
        ("medians", 0.5, 0.5, 60.0),
        ("medians, independent", 0.5, 0.0, 60.0),
        ("medians, correlation 0.95", 0.5, 0.95, 60.0),
        ("medians, one 3 times the other", 0.5, 0.5, 180.0),
        ("p90", 0.9, 0.5, 60.0),
        ("p90, one 3 times the other", 0.9, 0.5, 180.0),
    ] {
        let truth = (median_a - 60.0) * exp(0.45 * normal_quantile(q));
        for (allowed, trials) in [(0.05, 4000), (0.001, 40_000)] {
            let label = format!("{label}: misses of {}% allowed", 100.0 * allowed);
            measure_at(&[20, 100], &label, trials, |dice, n| {
                let luck = dice.arms(2, n, correlation);
                let (a, b) = (lives(&luck[0], median_a, 0.45), lives(&luck[1], 60.0, 0.45));
                let (a, b) = (Sample::Quantile(&a, q), Sample::Quantile(&b, q));
                !contrast(a, b, 1.0, Paired).interval(1.0 - allowed).contains(truth)
            });
        }
    }
}

fn mean(values: &[f64]) -> Sample<'_> {
    Sample::mean(values)
}

fn median(values: &[f64]) -> Sample<'_> {
    Sample::Quantile(values, 0.5)
}
