use sweepgate_stats::Pairing::{Paired, Unpaired};
use sweepgate_stats::Sample::{self, Quantile, Rate};
use sweepgate_stats::{
    Degenerate, Interval, contrast, degeneracy, fisher_exact, holm, mcnemar, quotient,
};

use crate::dice::{Dice, lives, wins};
use crate::{assert_close, median, repeated};

#[test]
fn identical_and_shifted_arms_are_named() {
    let b = lives(&Dice::default().luck(40), 60.0, 0.45);
    let shifted: Vec<f64> = b.iter().map(|value| value + 0.1).collect();
    for sample in [|values| Sample::mean(values), median] {
        for (a, word) in [(&b, Degenerate::Identical), (&shifted, Degenerate::ConstantShift)] {
            assert_eq!(degeneracy(sample(a), sample(&b), Paired), Some(word));
            let interval = contrast(sample(a), sample(&b), 1.0, Paired).interval(0.95);
            assert!(interval.low < -1.0 && interval.high > 1.0, "{interval:?}");
        }
    }
}

#[test]
fn a_handful_of_seeds_proves_nothing() {
    for n in 1..=3 {
        let (ones, zeros) = (vec![1.0; n], vec![0.0; n]);
        let spread: Vec<f64> = (0..n).map(|seed| 100.0 + seed as f64).collect();
        for pairing in [Paired, Unpaired] {
            for (a, b) in [
                (Sample::mean(&ones), Sample::mean(&zeros)),
                (Sample::ratio(&ones, &ones), Sample::ratio(&zeros, &ones)),
                (median(&spread), median(&zeros)),
            ] {
                let difference = contrast(a, b, 1.0, pairing);
                assert!(difference.interval(0.95).contains(0.0));
                assert!(difference.p() > 0.05);
            }
            assert!(contrast(Rate(&ones), Rate(&zeros), 1.0, pairing).interval(0.95).contains(0.0));
        }
    }
}

#[test]
fn a_tail_quantile_is_unbounded_until_there_are_values_beyond_it() {
    let arms = Dice::default().response(&[600.0, 60.0], 12);
    let difference = contrast(Quantile(&arms[0], 0.9), Quantile(&arms[1], 0.9), 1.0, Paired);
    assert_eq!(difference.interval(0.95), Interval::UNBOUNDED);
}

#[test]
fn failed_runs_at_infinity_count_against_a_quantile() {
    let mut arms = Dice::default().response(&[180.0, 60.0], 40);
    let mut lower_end_with = |failed: usize| {
        arms[0][..failed].fill(f64::NEG_INFINITY);
        arms[1][..failed].fill(f64::INFINITY);
        contrast(median(&arms[0]), median(&arms[1]), 1.0, Paired).interval(0.95).low
    };
    assert!(lower_end_with(2) > 0.0);
    assert_eq!(lower_end_with(18), f64::NEG_INFINITY);
}

#[test]
fn a_clear_gain_survives_correction_in_any_family() {
    let arms = Dice::default().response(&[180.0, 60.0], 100);
    for family in [1, 19, 10_000, 100_000] {
        let difference = contrast(median(&arms[0]), median(&arms[1]), 1.0, Paired);
        let mut p_values = vec![1.0; family];
        p_values[0] = difference.p();
        assert!(holm(&p_values)[0] < 0.05, "{family}");
        assert!(difference.interval(1.0 - 0.05 / family as f64).low > 0.0, "{family}");
    }
}

#[test]
fn a_quantile_interval_excludes_zero_just_when_p_is_small_enough() {
    let mut dice = Dice::default();
    for n in [7, 12, 40, 300].repeat(25) {
        let smooth = dice.response(&[12.0, 9.0], n);
        let whole = smooth.iter().map(|arm| arm.iter().map(|x| x.round()).collect()).collect();
        for arms in [&smooth, &whole] {
            let difference = contrast(median(&arms[0]), median(&arms[1]), 1.0, Paired);
            for alpha in [0.1, 0.05, 0.003, 1e-5] {
                let excluded = !difference.interval(1.0 - alpha).contains(0.0);
                assert_eq!(excluded, difference.p() <= alpha, "{n} seeds, p {}", difference.p());
            }
        }
    }
}

#[test]
fn scaling_the_target_is_scaling_its_values() {
    let arms = Dice::default().response(&[200.0, 60.0], 40);
    for scale in [3.0, -0.5] {
        let scaled: Vec<f64> = arms[1].iter().map(|value| scale * value).collect();
        for sample in [|values| Sample::mean(values), median] {
            let by_scale = contrast(sample(&arms[0]), sample(&arms[1]), scale, Paired);
            let by_values = contrast(sample(&arms[0]), sample(&scaled), 1.0, Paired);
            assert_close(by_scale.value, by_values.value, 1e-9);
            assert_close(by_scale.interval(0.95).low, by_values.interval(0.95).low, 1e-9);
        }
    }
}

#[test]
fn the_interval_of_paired_rates_reaches_zero_at_mcnemars_p() {
    let a = repeated(&[(1.0, 12), (0.0, 2), (1.0, 16), (0.0, 8)]);
    let b = repeated(&[(0.0, 12), (1.0, 2), (1.0, 16), (0.0, 8)]);
    let interval = contrast(Rate(&a), Rate(&b), 1.0, Paired).interval(1.0 - mcnemar(12, 2));
    assert!(interval.low.abs() < 1e-8, "{interval:?}");
}

#[test]
fn samples_of_unequal_length_are_unpaired() {
    let (a, b) = (repeated(&[(1.0, 20), (0.0, 10)]), repeated(&[(1.0, 5), (0.0, 15)]));
    assert_eq!(contrast(Rate(&a), Rate(&b), 1.0, Paired).p(), fisher_exact(20, 30, 5, 20));
}

#[test]
fn a_quotient_of_ratios_matches_the_jackknife_done_longhand() {
    let arms = Dice::default().response(&[300.0, 5.0, 100.0, 1.0], 12);
    let log_without = |seed: usize| {
        let total = |arm: usize| arms[arm].iter().sum::<f64>() - arms[arm][seed];
        libm::log(total(0) / total(1) / (total(2) / total(3)))
    };
    let spread = sweepgate_stats::one_sample_t(&(0..12).map(log_without).collect::<Vec<_>>());
    let (a, b) = (Sample::ratio(&arms[0], &arms[1]), Sample::ratio(&arms[2], &arms[3]));
    let estimate = quotient(a, b, Paired, 0.95).unwrap();
    let factor = libm::exp(2.200985160 * 11.0 * spread.standard_error);
    assert_close(estimate.interval.high, a.value() / b.value() * factor, 1e-8);
}

#[test]
fn a_quotient_admits_what_it_cannot_know() {
    let (all, none) = (vec![1.0; 40], vec![0.0; 40]);
    assert_eq!(quotient(Rate(&all), Rate(&none), Paired, 0.95), None);
    let even = quotient(Rate(&all), Rate(&all), Paired, 0.95).unwrap().interval;
    assert!(even.low < 0.95 && even.high > 1.05);
    let some = wins(&Dice::default().luck(40), 0.5);
    assert!(quotient(Rate(&none), Rate(&some), Paired, 0.95).unwrap().interval.high > 0.1);
    let near_zero =
        quotient(Sample::mean(&[5.0, 6.0, 7.0]), Sample::mean(&[-1.0, 0.5, 2.0]), Paired, 0.95);
    assert_eq!(near_zero.unwrap().interval, Interval::UNBOUNDED);
}
