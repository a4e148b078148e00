use sweepgate_stats::Pairing::{Paired, Unpaired};
use sweepgate_stats::response::{
    Bracket, BracketFinding, confirm_cliff, importance, non_monotone, steep_step,
};

use crate::dice::{Dice, share, wins};

#[test]
fn knobs_are_weighed_by_their_effect() {
    let mut dice = Dice::default();
    let knobs =
        [[60.0, 75.0, 90.0], [60.0; 3], [40.0, 80.0, 160.0]].map(|of| dice.response(&of, 80));
    for pairing in [Paired, Unpaired] {
        let [mild, inert, strong] = importance(&knobs, pairing)[..] else { panic!() };
        assert!(strong.share > 0.8 && mild.share > inert.share);
        assert!((strong.share + mild.share + inert.share - 1.0).abs() < 1e-12);
        assert!(strong.p_adjusted < 0.05 && mild.p_adjusted < 0.05 && inert.p_adjusted > 0.05);
    }
}

#[test]
fn flat_responses_rarely_raise_anything() {
    for levels in [5, 60] {
        let alarms = share(200, |dice| {
            let flat = dice.response(&vec![60.0; levels], 12);
            non_monotone(&flat, Paired).is_some() || steep_step(&flat, Paired).is_some()
        });
        assert!(alarms <= 0.05, "{alarms} with {levels} levels");
    }
}

#[test]
fn a_response_that_turns_back_is_found_among_few_levels_or_many() {
    for count in [5, 10_000] {
        let along = |level: usize| level as f64 / (count - 1) as f64;
        let medians = |shape: fn(f64) -> f64| (0..count).map(along).map(shape).collect::<Vec<_>>();
        let peaked = Dice::default().response(&medians(|x| 150.0 - 200.0 * (x - 0.5).abs()), 40);
        let found = non_monotone(&peaked, Paired).unwrap();
        assert!(found.rise.from < count / 2 && found.fall.to > count / 2, "{found:?}");
        let rising = Dice::default().response(&medians(|x| 50.0 + 100.0 * x), 40);
        assert_eq!(non_monotone(&rising, Paired), None);
        assert_eq!(steep_step(&rising, Paired), None);
    }
}

#[test]
fn a_step_in_a_rate_is_located_past_an_empty_level() {
    let luck = Dice::default().arms(6, 40, 0.5);
    let chances = [0.95, 0.95, 0.9, 0.2, 0.15, 0.1];
    let mut levels: Vec<Vec<f64>> = luck.iter().zip(chances).map(|(of, p)| wins(of, p)).collect();
    levels.insert(0, vec![]);
    let step = steep_step(&levels, Paired).unwrap().step;
    assert_eq!((step.from, step.to), (3, 4));
    assert!(step.size < -0.5);
}

#[test]
fn a_cliff_is_told_from_a_slope_in_either_direction() {
    let finding = |medians: [f64; 4], n| {
        let ends = Dice::default().response(&medians, n);
        let bracket = |first: usize| Bracket { low: &ends[first], high: &ends[first + 1] };
        confirm_cliff(bracket(0), bracket(2)).finding
    };
    assert_eq!(finding([100.0, 40.0, 100.0, 40.0], 40), BracketFinding::Cliff);
    assert_eq!(finding([40.0, 100.0, 40.0, 100.0], 40), BracketFinding::Cliff);
    assert_eq!(finding([100.0, 40.0, 72.0, 68.0], 40), BracketFinding::Gradual);
    assert_eq!(finding([100.0, 40.0, 100.0, 40.0], 1), BracketFinding::Unresolved);
}

#[test]
fn a_cliff_without_any_noise_is_confirmed() {
    let bracket = Bracket { low: &[1.0; 12], high: &[0.0; 12] };
    assert_eq!(confirm_cliff(bracket, bracket).finding, BracketFinding::Cliff);
}
