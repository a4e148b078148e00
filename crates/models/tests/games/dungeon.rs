use sweepgate_models::dungeon::Dungeon;

use crate::support::{assert_every_setting_plays, digest, mean, play, seen};

fn mean_of(metric: &str, setting: &str) -> f64 {
    mean(&play(Dungeon, setting, 200), metric)
}

#[test]
fn floors_stay_near_their_target_and_nearer_with_modifiers() {
    let miss = mean_of("target_miss", "");
    assert!(miss < 0.02);
    assert!(mean_of("target_miss", "modifiers=false") > 2.0 * miss);
}

#[test]
fn dynamic_difficulty_narrows_the_gap_between_weak_and_strong() {
    let gap = |dynamic| {
        let floors =
            |profile| mean_of("floors_cleared", &format!("profile={profile} dynamic={dynamic}"));
        floors("strong") - floors("weak")
    };
    assert!(0.0 < gap(true) && gap(true) < 0.75 * gap(false), "{} {}", gap(true), gap(false));
}

#[test]
fn dynamic_difficulty_off_is_a_gain_of_zero() {
    let runs = |setting| digest([play(Dungeon, setting, 50)]);
    assert_eq!(runs("dynamic=false dynamic_gain=3"), runs("dynamic_gain=0"));
}

#[test]
fn skipping_saves_time_and_costs_permanent_corruption() {
    let per_floor = |metric, setting| mean_of(metric, setting) / mean_of("floors_cleared", setting);
    let speedrunner = "profile=speedrunner";
    assert!(mean_of("uncleared_share", speedrunner) > 5.0 * mean_of("uncleared_share", ""));
    assert!(per_floor("minutes", speedrunner) < per_floor("minutes", ""));
    assert!(
        per_floor("permanent_corruption", speedrunner)
            > 2.0 * per_floor("permanent_corruption", "")
    );
}

#[test]
fn the_stairs_end_even_a_run_without_a_hit() {
    let table = play(Dungeon, "first_target=1 target_rise=0", 20);
    assert_eq!(seen(&table, "floors_cleared"), ["30"]);
    assert_eq!(seen(&table, "corruption"), ["30"]);
}

#[test]
fn every_setting_within_bounds_plays() {
    assert_every_setting_plays(Dungeon);
}

#[test]
fn runs_are_the_same_on_every_machine() {
    let settings = ["", "profile=speedrunner", "profile=weak dynamic=false modifiers=false"];
    assert_eq!(digest(settings.map(|setting| play(Dungeon, setting, 50))), 15349743067116666663);
}
