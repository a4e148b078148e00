//! Intervals of one sample, and the gates that are judged on them.

use libm::exp;
use sweepgate_stats::sequential::{Decision, boundaries};
use sweepgate_stats::{Sample, binomial_at_least, normal_quantile, rate_interval};

use crate::dice::{Dice, lives};
use crate::{SEEDS, measure, measure_at, print_row};

pub fn estimates() {
    for q in [0.5, 0.9] {
        let truth = 60.0 * exp(0.45 * normal_quantile(q));
        measure(&format!("quantile {q} covered"), 10_000, |dice, n| {
            let values = lives(&dice.luck(n), 60.0, 0.45);
            Sample::Quantile(&values, q).estimate(0.95).interval.contains(truth)
        });
    }
    print_row(&SEEDS, "rate covered, worst true rate (exact)", |n| {
        let intervals: Vec<_> = (0..=n).map(|k| rate_interval(k, n, 0.95)).collect();
        let coverage = |p: f64| -> f64 {
            (0..=n).filter(|&k| intervals[k].contains(p)).map(|k| chance_of(k, n, p)).sum()
        };
        (1..1000).map(|step| coverage(f64::from(step) / 1000.0)).fold(1.0, f64::min)
    });
    for sigma in [0.45, 1.0] {
        let mean = exp(sigma * sigma / 2.0);
        measure(&format!("mean covered, sigma {sigma}"), 10_000, |dice, n| {
            Sample::mean(&lives(&dice.luck(n), 1.0, sigma)).estimate(0.95).interval.contains(mean)
        });
        measure(&format!("ratio covered, sigma {sigma}"), 10_000, |dice, n| {
            let luck = dice.arms(2, n, 0.8);
            let (gold, minutes) = (lives(&luck[0], 1.0, 1.3 * sigma), lives(&luck[1], 1.0, sigma));
            let truth = exp(1.69 * sigma * sigma / 2.0) / mean;
            Sample::ratio(&gold, &minutes).estimate(0.95).interval.contains(truth)
        });
        measure(&format!("false pass of mean < truth, sigma {sigma}"), 10_000, |dice, n| {
            Sample::mean(&lives(&dice.luck(n), 1.0, sigma)).estimate(0.95).interval.high < mean
        });
    }
}

pub fn gates() {
    println!("  rate > 50% on two blocks of 40 (exact)");
    let clears = |k, n| rate_interval(k, n, 0.95).low > 0.5;
    for truth in [0.5, 0.7] {
        let chance = |rule: &dyn Fn(usize, usize) -> bool| -> f64 {
            let blocks = (0..=40).flat_map(|a| (0..=40).map(move |b| (a, b)));
            let passing = blocks.filter(|&(a, b)| rule(a, b));
            passing.map(|(a, b)| chance_of(a, 40, truth) * chance_of(b, 40, truth)).sum()
        };
        let corrected = |k| rate_interval(k, 80, 1.0 - 0.05 / 20.0).low > 0.5;
        for (rule, one) in [
            ("both estimates", chance(&|a, b| a.min(b) > 20)),
            ("pass", chance(&|a, b| a.min(b) > 20 && clears(a + b, 80))),
            ("pass corrected for 20", chance(&|a, b| a.min(b) > 20 && corrected(a + b))),
            ("margin", chance(&|a, b| clears(a.min(b), 40))),
        ] {
            let (any, one) = (100.0 * (1.0 - libm::pow(1.0 - one, 20.0)), 100.0 * one);
            println!("    true {truth}, {rule}: one cell {one:.2}, any of 20 {any:.2}");
        }
    }
    for median in [60.0, 70.0] {
        let label = format!("median {median} passes a band of 50 to 70");
        measure_at(&[40, 80, 160], &label, 10_000, |dice, n| {
            let values = lives(&dice.luck(n), median, 0.45);
            let interval = Sample::Quantile(&values, 0.5).estimate(0.9).interval;
            interval.low >= 50.0 && interval.high <= 70.0
        });
    }
}

pub fn stopping() {
    let looks = boundaries(0.5, 80, 0.025);
    for truth in [0.3, 0.5, 0.7, 0.825] {
        let (mut dice, trials) = (Dice::default(), 40_000);
        let (mut passes, mut runs) = (0, 0);
        for _ in 0..trials {
            let outcomes = crate::dice::wins(&dice.luck(80), truth);
            let mut decisions = looks.iter().map(|look| {
                (look.trials, look.decide(outcomes[..look.trials].iter().sum::<f64>() as usize))
            });
            if let Some((played, decision)) =
                decisions.find(|(_, made)| *made != Decision::Continue)
            {
                passes += usize::from(decision == Decision::Pass);
                runs += played;
            }
        }
        let (passes, runs) = (100.0 * passes as f64 / trials as f64, runs as f64 / trials as f64);
        println!("  true {truth}: passes {passes:.2}, after {runs:.1} runs ({trials} trials)");
    }
}

fn chance_of(k: usize, n: usize, p: f64) -> f64 {
    binomial_at_least(k, n, p) - binomial_at_least(k + 1, n, p)
}
