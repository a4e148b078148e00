use sweepgate_stats::trend::{fit_line, off_trend};

use crate::assert_close;
use crate::dice::{Dice, share};

fn rows(count: usize) -> Vec<f64> {
    (0..count).map(|row| row as f64).collect()
}

#[test]
fn at_most_a_tenth_of_noise_tables_are_flagged() {
    for (n, trials) in [(4, 1000), (8, 1000), (15, 500), (40, 300), (300, 150)] {
        let alarms = share(trials, |dice| off_trend(&rows(n), &dice.luck(n)).is_some());
        assert!(0.0 < alarms && alarms <= 0.1, "{alarms} with {n} rows");
    }
}

#[test]
fn a_block_of_strays_at_the_end_of_a_long_table_is_found() {
    let x = rows(20_000);
    let noise = Dice::default().luck(x.len());
    let height =
        |(&x, noise): (&f64, f64)| x + 50.0 * noise + if x < 16_000.0 { 0.0 } else { 9000.0 };
    let found = off_trend(&x, &x.iter().zip(noise).map(height).collect::<Vec<_>>()).unwrap();
    assert_eq!(found.rows, (16_000..20_000).collect::<Vec<_>>());
    assert_close(found.trend.slope, 1.0, 1e-3);
}

#[test]
fn a_typo_in_a_perfect_line_is_found_and_gaps_are_skipped() {
    let x = rows(10);
    let mut y: Vec<f64> = x.iter().map(|x| 0.1 + 0.7 * x).collect();
    y[1] = f64::NAN;
    assert_eq!(off_trend(&x, &y), None);
    y[4] = 29.0;
    let found = off_trend(&x, &y).unwrap();
    assert_eq!(found.rows, [4]);
    assert_close(found.trend.intercept, 0.1, 1e-9);
}

#[test]
fn the_interval_of_the_line_covers() {
    let covered = share(3000, |dice| {
        fit_line(&rows(8), &dice.luck(8)).unwrap().at(6.5, 0.95).interval.contains(0.0)
    });
    assert!((0.935..0.965).contains(&covered), "{covered}");
}

#[test]
fn a_line_needs_two_distinct_x_and_an_interval_needs_three_rows() {
    assert_eq!(fit_line(&[2.0; 5], &rows(5)), None);
    let line = fit_line(&[0.0, 1.0], &[1.0, 3.0]).unwrap();
    assert_eq!(line.slope_estimate(0.95).interval, sweepgate_stats::Interval::UNBOUNDED);
}
