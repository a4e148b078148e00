use sweepgate_stats::{Finding, Mode, two_groups};

use crate::dice::{Dice, comb, lives, share};
use crate::repeated;

#[test]
fn two_modes_are_divided_in_the_trough_despite_an_outlier() {
    for (lower, upper) in [(50, 30), (30, 50)] {
        let mut dice = Dice::default();
        let modes = [lives(&dice.luck(lower), 100.0, 0.1), lives(&dice.luck(upper), 300.0, 0.05)];
        let found = two_groups(&[&modes.concat()[..], &[9000.0]].concat(), &[], None).unwrap();
        assert!(matches!(found.finding, Finding::Bimodal { p } if p < 1e-6));
        assert_eq!((found.lower.count, found.upper.count), (lower, upper + 1));
        assert!((150.0..250.0).contains(&found.divide));
    }
}

#[test]
fn dying_early_or_reaching_the_cap_is_a_split_outcome() {
    let values = repeated(&[(6.0, 8), (30.0, 4)]);
    let capped: Vec<bool> = values.iter().map(|&value| value == 30.0).collect();
    for cap in [Some(30.0), None] {
        let found = two_groups(&values, &capped, cap).unwrap();
        assert_eq!((found.finding, found.capped_share), (Finding::SplitOutcome, 4.0 / 12.0));
        assert_eq!(found.lower, Mode { count: 8, median: 6.0 });
    }
}

#[test]
fn two_values_are_counted_unless_they_are_a_rate_or_one_is_rare() {
    let found = two_groups(&repeated(&[(6.0, 8), (30.0, 4)]), &[], None).unwrap();
    assert_eq!((found.finding, found.upper), (Finding::TwoValued, Mode { count: 4, median: 30.0 }));
    assert_eq!(two_groups(&repeated(&[(0.0, 20), (1.0, 20)]), &[], None), None);
    assert_eq!(two_groups(&repeated(&[(6.0, 39), (30.0, 1)]), &[], None), None);
    assert_eq!(two_groups(&[7.0; 40], &[], None), None);
}

#[test]
fn rounding_and_caps_do_not_look_like_modes() {
    let alarms = share(500, |dice| {
        let levels: Vec<f64> = lives(&dice.luck(80), 9.0, 0.25).iter().map(|x| x.round()).collect();
        // Tenths reached by two routes differ in their last digit.
        let tenth = |(seed, x): (usize, &f64)| if seed % 2 == 0 { x / 10.0 } else { x * 0.1 };
        let tenths: Vec<f64> = levels.iter().enumerate().map(tenth).collect();
        let times: Vec<f64> =
            lives(&dice.luck(80), 290.0, 0.45).iter().map(|x| x.min(360.0)).collect();
        let capped: Vec<bool> = times.iter().map(|&time| time == 360.0).collect();
        let found = two_groups(&levels, &[], None).or(two_groups(&tenths, &[], None));
        found.or(two_groups(&times, &capped, Some(360.0))).is_some()
    });
    assert!(alarms < 0.05, "{alarms}");
}

#[test]
fn the_teeth_of_a_comb_are_not_modes() {
    let alarms = share(200, |dice| two_groups(&comb(&dice.luck(400)), &[], None).is_some());
    assert!(alarms < 0.05, "{alarms}");
}

#[test]
fn real_groups_of_whole_numbers_are_not_blurred_away() {
    let early = (0..120).map(|run| if run < 36 { 1 + run % 2 } else { 12 + run % 28 });
    let three = (0..120).map(|run| 10 * (1 + run % 3) + run / 3 % 3);
    for values in [early.map(f64::from).collect::<Vec<_>>(), three.map(f64::from).collect()] {
        assert!(two_groups(&values, &[], None).is_some(), "{values:?}");
    }
}

#[test]
fn uniform_values_are_flagged_one_time_in_20_between_the_sizes_of_the_table() {
    for (n, trials) in [(11, 4000), (70, 4000), (700, 1500)] {
        let alarms = share(trials, |dice| {
            let uniform: Vec<f64> =
                dice.luck(n).into_iter().map(sweepgate_stats::normal_cdf).collect();
            two_groups(&uniform, &[], None).is_some()
        });
        assert!((0.035..0.065).contains(&alarms), "{alarms} with {n} values");
    }
}

#[test]
fn several_modes_are_divided_at_their_plainest_gap() {
    let counts = [(5.0, 12), (25.0, 1), (26.0, 20), (28.0, 40), (30.0, 47)];
    let waves: Vec<f64> = counts.into_iter().flat_map(|(wave, runs)| vec![wave; runs]).collect();
    let found = two_groups(&waves, &[], None).unwrap();
    assert_eq!((found.divide, found.lower.count), (15.0, 12));
    let waves = repeated(&[(5.0, 16), (26.0, 6), (28.0, 42), (29.0, 8), (30.0, 52)]);
    assert_eq!(two_groups(&waves, &[], None).unwrap().lower.count, 16);
}
