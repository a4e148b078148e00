//! Findings about shape: two groups, a knob's response, rows off a line.

use sweepgate_stats::Pairing::Paired;
use sweepgate_stats::response::{
    Bracket, BracketFinding, confirm_cliff, importance, non_monotone, steep_step,
};
use sweepgate_stats::trend::off_trend;
use sweepgate_stats::two_groups;

use crate::dice::{comb, lives, wins};
use crate::{measure, measure_at};

pub fn groups() {
    let flagged = |values: Vec<f64>, cap: f64| {
        let capped: Vec<bool> = values.iter().map(|&value| value >= cap).collect();
        let values: Vec<f64> = values.iter().map(|value| value.min(cap)).collect();
        two_groups(&values, &capped, Some(cap)).is_some()
    };
    measure("one skewed mode", 4000, |dice, n| flagged(lives(&dice.luck(n), 60.0, 1.0), f64::MAX));
    measure("one mode, a third capped", 4000, |dice, n| {
        flagged(lives(&dice.luck(n), 290.0, 0.45), 360.0)
    });
    measure("one mode, whole numbers", 4000, |dice, n| {
        flagged(lives(&dice.luck(n), 9.0, 0.25).into_iter().map(f64::round).collect(), f64::MAX)
    });
    measure("one mode, uneven steps", 4000, |dice, n| flagged(comb(&dice.luck(n)), f64::MAX));
    for (apart, upper_share) in [(4.0, 0.5), (6.0, 0.5), (6.0, 0.2)] {
        measure(&format!("modes {apart} SD apart, {upper_share} in the upper"), 4000, |dice, n| {
            let upper = wins(&dice.luck(n), upper_share);
            flagged(
                dice.luck(n).iter().zip(upper).map(|(x, up)| x + apart * up).collect(),
                f64::MAX,
            )
        });
    }
    measure("half die early, half reach the cap", 4000, |dice, n| {
        let (early, survives) = (lives(&dice.luck(n), 60.0, 0.45), wins(&dice.luck(n), 0.5));
        flagged(early.iter().zip(survives).map(|(time, on)| time + 360.0 * on).collect(), 360.0)
    });
}

pub fn responses() {
    measure("any of four inert knobs called important", 1000, |dice, n| {
        let knobs = [(); 4].map(|()| dice.response(&[60.0; 3], n));
        importance(&knobs, Paired).iter().any(|knob| knob.p_adjusted < 0.05)
    });
    let peaked = [60.0, 70.0, 80.0, 90.0, 100.0, 96.0, 92.0, 87.0, 83.0];
    for (label, medians) in [("flat", [60.0; 9]), ("a rise, then a 17% fall", peaked)] {
        measure(&format!("{label} called non-monotone"), 1000, |dice, n| {
            non_monotone(&dice.response(&medians, n), Paired).is_some()
        });
    }
    let step = std::array::from_fn(|level| if level < 4 { 100.0 } else { 40.0 });
    let line: [f64; 9] = std::array::from_fn(|level| 100.0 - 7.5 * level as f64);
    for (label, medians) in [("a 60% step", step), ("a 60% straight fall", line)] {
        measure(&format!("{label} called steep"), 1000, |dice, n| {
            steep_step(&dice.response(&medians, n), Paired).is_some()
        });
    }
    for (within, high, low) in [("all", 100.0, 40.0), ("half", 85.0, 55.0), ("1/16", 72.0, 68.25)] {
        measure(&format!("cliff confirmed, {within} of a 60% fall inside"), 2000, |dice, n| {
            let ends = dice.response(&[100.0, 40.0, high, low], n);
            let bracket = |first: usize| Bracket { low: &ends[first], high: &ends[first + 1] };
            confirm_cliff(bracket(0), bracket(2)).finding == BracketFinding::Cliff
        });
    }
}

pub fn trends() {
    for (label, rise, jump) in [
        ("noise", 0.0, 0.0),
        ("a noisy line", 30.0, 0.0),
        ("its last two rows 10 SD up", 30.0, 10.0),
    ] {
        measure_at(&[8, 20, 100], &format!("{label}: rows flagged"), 1000, |dice, n| {
            let x: Vec<f64> = (0..n).map(|row| row as f64 / n as f64).collect();
            let mut y: Vec<f64> = dice.luck(n).iter().zip(&x).map(|(e, x)| e + rise * x).collect();
            y[n - 2..].iter_mut().for_each(|y| *y += jump);
            off_trend(&x, &y).is_some_and(|found| jump == 0.0 || found.rows == [n - 2, n - 1])
        });
    }
}
