//! Which setting a search ends on.

use super::*;

#[test]
fn moves_the_knob_that_matters_a_little_to_a_round_value() {
    let tuning = Case::new(rising, &gated("mean(score) >= 5", "abcd")).accepted();

    assert_eq!(changed(&tuning), ["a"]);
    let a = knob(&tuning, "a");
    assert_within(a, 0.53, 0.75);
    assert_eq!((a * 100.0).round() / 100.0, a);
    let worth = tuning.changes[0].worth.as_ref().unwrap();
    assert_within(worth.with - worth.without - 10.0 * (a - 0.2), -1.0, 1.0);
}

#[test]
fn finds_two_knobs_among_twelve() {
    let two = |x: &[f64], luck: &mut Luck| score(5.0 * x[3] - 5.0 * x[10] + luck.normal());
    let spec = format!("set: {{k: 0.9}}\n{}", gated("mean(score) >= 2", "abcdefghijkl"));

    assert_eq!(changed(&Case::new(two, &spec).accepted()), ["d", "k"]);
}

#[test]
fn a_start_that_passes_is_left_alone() {
    let tuning = Case::new(rising, &gated("mean(score) >= 0", "ab")).accepted();

    assert!(changed(&tuning).is_empty());
    assert!(tuning.search_runs <= 60, "{}", tuning.search_runs);
}

#[test]
fn a_start_outside_the_range_is_brought_just_inside() {
    let spec = "gates: [{check: mean(score) >= 0}]\ntune: {knobs: {a: {from: 2, to: 3}}}";

    assert_within(knob(&Case::new(rising, spec).accepted(), "a"), 2.01, 2.2);
}

#[test]
fn finds_a_peak_inside_the_ranges() {
    let peak = |x: &[f64], luck: &mut Luck| {
        score(10.0 - 40.0 * ((x[0] - 0.7).powi(2) + (x[1] - 0.55).powi(2)) + luck.normal())
    };
    let tuning = Case::new(peak, &gated("median(score) >= 8", "abc")).accepted();

    assert_eq!(changed(&tuning), ["a", "b"]);
    assert!((knob(&tuning, "a") - 0.7).hypot(knob(&tuning, "b") - 0.55) < 0.22);
}

#[test]
fn finds_knobs_that_only_work_together() {
    let both =
        |x: &[f64], luck: &mut Luck| score(15.0 * (x[0] - 0.2) * (x[2] - 0.2) + luck.normal());

    assert_eq!(changed(&Case::new(both, &gated("mean(score) >= 4", "abc")).accepted()), ["a", "c"]);
}

#[test]
fn follows_the_number_behind_a_rate_that_is_nearly_always_zero() {
    let corner = |x: &[f64], luck: &mut Luck| {
        let score = 10.0 * (x[0] + x[1] + x[2]) + luck.normal();
        Played { reached: score > 26.0, won: score > 26.0, ..super::score(score) }
    };

    // Declared as the driver, spelled out in the gate, and left for the search to notice.
    for rate in ["reached", "score > 26", "won"] {
        let tuning = Case::new(corner, &gated(&format!("rate({rate}) > 50%"), "abc")).accepted();
        assert!(tuning.search_runs <= 250, "{rate}: {}", tuning.search_runs);
    }
}

#[test]
fn a_driver_may_push_a_rate_down() {
    let falling = |x: &[f64], luck: &mut Luck| {
        let score = 10.0 * (x[0] + x[1]) + luck.normal();
        Played { reached: score < 17.5, ..super::score(score) }
    };
    let tuning = Case::new(falling, &gated("rate(reached) < 50%", "ab")).accepted();

    assert!(knob(&tuning, "a") + knob(&tuning, "b") > 1.75);
}

#[test]
fn whole_number_knobs_stay_whole() {
    let counted = |x: &[f64], luck: &mut Luck| score(2.0 * x[12] + luck.normal());
    let spec =
        "gates: [{check: mean(score) between 13 and 15}]\ntune: {knobs: {n: {from: 1, to: 12}}}";

    assert_eq!(knob(&Case::new(counted, spec).accepted(), "n"), 7.0);
}

#[test]
fn a_linked_knob_is_tuned() {
    let spec = "linked: {ease: {a: ease / 2, b: 1 - ease}}
        gates: [{check: mean(score) >= 3}]
        tune: {knobs: {ease: {from: 0, to: 1}}}";
    let tuning = Case::new(rising, spec).accepted();

    assert_within(knob(&tuning, "ease"), 0.65, 0.95);
    assert_eq!(tuning.changes[0].was, None);
}

#[test]
fn a_range_over_several_powers_of_ten_is_searched_by_ratios() {
    let slow = |x: &[f64], luck: &mut Luck| score(5.0 * libm::log10(x[0]) + luck.normal());
    let spec = "gates: [{check: mean(score) between 4 and 6}]
        tune: {knobs: {a: {from: 0.1, to: 100000}}}";

    assert_within(knob(&Case::new(slow, spec).accepted(), "a"), 7.0, 14.5);
}

#[test]
fn a_game_without_luck_meets_a_narrow_band() {
    let exact = |x: &[f64], _: &mut Luck| score(100.0 * x[0] * x[0]);
    let spec = gated("mean(score) between 40 and 40.5", "ab") + "\ndeterministic: true";
    let tuning = Case::new(exact, &spec).accepted();

    assert_eq!(changed(&tuning), ["a"]);
}

#[test]
fn luck_that_the_seed_alone_decides_does_not_hide_a_small_effect() {
    let shared = |x: &[f64], luck: &mut Luck| score(x[1] + luck.of_seed() / 2.0);
    let tuning = Case::new(shared, &gated("mean(score) >= 0.5", "abcde")).accepted();

    assert_eq!(changed(&tuning), ["b"]);
}

#[test]
fn keeps_away_from_settings_that_crash() {
    let brittle = |x: &[f64], luck: &mut Luck| Played {
        crashed: x[0] > 0.6,
        ..score(10.0 * x[0] + 5.0 * x[1] + luck.normal())
    };
    let tuning = Case::new(brittle, &gated("mean(score) >= 7.5", "ab")).accepted();

    assert!(knob(&tuning, "a") <= 0.6);
    assert_eq!(tuning.failures.unwrap().1, "the toy broke");
}

#[test]
fn a_narrow_band_is_closed_in_on_with_seeds_that_no_other_setting_has() {
    let case = Case::new(rising, &gated("mean(score) between 5 and 5.8", "ab"));
    let (tuning, trials) = case.search(0).unwrap();

    let is_alone = |trial: &&Trial| trials.iter().filter(|t| t.seeds == trial.seeds).count() == 1;
    let pairs = trials.iter().filter(is_alone).filter(|trial| trial.seeds.count == 2).count();
    // These blocks would pass even the band's middle only three times in four.
    assert_within(knob(&tuning, "a"), 0.52, 0.56);
    assert!(pairs >= 8, "{pairs}");
}
