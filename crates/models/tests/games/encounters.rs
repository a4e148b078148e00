use sweepgate_core::RunTable;
use sweepgate_models::encounters::Encounters;

use crate::support::{assert_every_setting_plays, assert_near, digest, mean, play, prepare, seen};

/// Fixes the example's rolls at the ones in the wiki's worked values.
const WORKED_ROLLS: &str = "
    config.enemydifficulty.totalcount.20=3
    config.enemydifficulty.totalcount.99=6
    config.enemydifficulty.totalcount.100=4
    config.enemydifficulty.totalcount.349=5";

fn modded(changes: &str, setting: &str) -> RunTable {
    let setting = format!("mod_file=mod.txt {setting}");
    prepare(Encounters, &setting, changes.as_bytes()).unwrap().play(0..2000)
}

fn worked(metric: &str, setting: &str) -> f64 {
    mean(&modded(WORKED_ROLLS, setting), metric)
}

#[test]
fn rolls_of_3_and_6_interpolate_to_the_worked_values() {
    assert_near(worked("total_value", "difficulty=40"), 3.7595, 1e-4);
    assert_near(worked("total_value", "difficulty=80"), 5.2785, 1e-4);
}

#[test]
fn each_neighbour_counts_at_its_own_single_value() {
    let file = ["tiers.0=0", "tiers.100=1", "singlevalue.0=1", "singlevalue.100=2"]
        .into_iter()
        .chain(["totalcount.0=3", "totalcount.100=3", "amountpergroup.0=2"])
        .map(|line| format!("config.enemydifficulty.{line}\n"))
        .collect::<String>();
    let table = prepare(Encounters, "file=f difficulty=50", file.as_bytes()).unwrap().play(0..2000);
    assert_eq!(seen(&table, "total_value"), ["4.5"]);
    assert_eq!(seen(&table, "enemies"), ["4", "5"]);
    assert_near(mean(&table, "enemies"), 4.5, 0.05);
}

#[test]
fn a_worth_of_4_5_is_2_25_enemies_of_tier_1() {
    let table = modded("config.enemydifficulty.totalcount.100=2.25", "difficulty=100");
    assert_eq!(seen(&table, "total_value"), ["4.5"]);
    assert_near(mean(&table, "enemies"), 2.25, 0.05);
}

#[test]
fn the_count_drops_at_100_while_the_worth_rises() {
    for (difficulty, enemies, worth) in [(99, 5.5, 5.5), (100, 3.5, 7.0)] {
        let table = play(Encounters, &format!("difficulty={difficulty}"), 4000);
        assert_near(mean(&table, "enemies"), enemies, 0.06);
        assert_near(mean(&table, "total_value"), worth, 0.06);
    }
}

#[test]
fn the_last_milestone_holds_for_ever() {
    assert_eq!(worked("total_value", "difficulty=5000"), 10.0);
}

#[test]
fn groups_come_until_the_total_is_reached_and_the_last_is_cut() {
    let groups = |difficulty| worked("groups", &format!("difficulty={difficulty}"));
    assert_eq!([0, 20, 99, 100, 349].map(groups), [1.0, 2.0, 2.0, 2.0, 2.0]);
    assert_eq!(worked("enemies", "difficulty=20"), 3.0);
}

#[test]
fn a_multiplier_scales_the_total_and_not_the_groups() {
    let defense =
        |difficulty| worked("total_value", &format!("battle=defense difficulty={difficulty}"));
    for (difficulty, worth) in [(19, 0.5), (20, 0.9 * 3.0), (349, 1.2 * 10.0)] {
        assert_near(defense(difficulty), worth, 1e-9);
    }
    let sixfold = "config.enemydifficulty.multipliers.randomevent.0=6";
    assert_eq!(seen(&modded(sixfold, "battle=random_event difficulty=0"), "groups"), ["3"]);
}

#[test]
fn an_encounter_is_one_group_and_never_empty() {
    assert_near(worked("total_value", "battle=encounter difficulty=349"), 4.0, 1e-9);
    let large =
        modded("config.enemydifficulty.totalcount.349=50", "battle=encounter difficulty=349");
    assert_eq!((mean(&large, "groups"), mean(&large, "enemies")), (1.0, 20.0));
    assert_eq!(worked("enemies", "battle=encounter difficulty=0"), 1.0);
}

#[test]
fn a_location_multiplies_the_difficulty_of_a_scavenge_only() {
    let place = "biome_difficulty=30 distance=10 location_mult=1.5";
    assert_eq!(worked("battle_difficulty", place), 60.0);
    assert_eq!(worked("battle_difficulty", &format!("battle=encounter {place}")), 40.0);
}

#[test]
fn game_time_adds_10_a_day_and_a_second_divisor_accumulates() {
    assert_eq!(worked("battle_difficulty", "battle=defense day=100"), 1000.0);
    assert_eq!(worked("battle_difficulty", "battle=random_event day=10 event_mult=0.5"), 50.0);
    let faster = |day| {
        let changes = "config.defensedifficulty.divisors.14400=72";
        mean(&modded(changes, &format!("battle=defense day={day}")), "battle_difficulty")
    };
    assert_eq!([5, 10, 11, 20].map(faster), [50.0, 100.0, 120.0, 300.0]);
}

#[test]
fn survivors_set_a_rescues_difficulty() {
    for (survivors, low, high) in [(3, 10.0, 10.0), (4, 10.0, 59.0), (9, 80.0, 150.0)] {
        let table = play(Encounters, &format!("battle=rescue survivors={survivors}"), 2000);
        let mut rolled = table.numbers("battle_difficulty").unwrap().into_owned();
        rolled.sort_by(f64::total_cmp);
        assert_eq!((rolled[0], rolled[1999]), (low, high));
    }
}

#[test]
fn a_rescue_opens_and_then_spawns_as_many_timed_groups_as_its_difficulty_allows() {
    for (difficulty, worth, shares, groups) in
        [(99, 6.0, 0.3, 2.0), (100, 8.0, 0.7, 3.0), (350, 10.0, 2.8, 7.0)]
    {
        let table = modded(WORKED_ROLLS, &format!("battle=rescue difficulty={difficulty}"));
        assert_near(mean(&table, "total_value"), worth * (0.5 + 0.35 * shares), 1e-9);
        assert_eq!(mean(&table, "groups"), groups);
    }
}

#[test]
fn neighbouring_tiers_change_the_count_but_never_the_worth() {
    assert_eq!(worked("enemies", "difficulty=100 tier_mix=1"), 8.0);
    // Of three enemies, the full group becomes one of tier 1; the odd one has no equal there.
    assert_eq!(worked("enemies", "difficulty=20 tier_mix=1"), 2.0);
    for difficulty in [40, 80, 200] {
        let runs = |mix| play(Encounters, &format!("difficulty={difficulty} tier_mix={mix}"), 200);
        assert_eq!(runs(0.5).numbers("spawned_value"), runs(0.0).numbers("spawned_value"));
    }
}

#[test]
fn an_absurd_total_fails_the_run_with_its_cause() {
    let changes = b"config.enemydifficulty.totalcount.0=1000000";
    let table = prepare(Encounters, "mod_file=f difficulty=0", changes).unwrap().play([1]);
    assert!(table.failures()[&1].cause.contains("over 10000 groups; check `totalcount`"));
}

#[test]
fn every_setting_within_bounds_plays() {
    assert_every_setting_plays(Encounters);
}

#[test]
fn runs_are_the_same_on_every_machine() {
    let settings =
        ["", "battle=defense day=22 tier_mix=0.5", "battle=rescue survivors=6", "battle=encounter"];
    assert_eq!(digest(settings.map(|setting| play(Encounters, setting, 50))), 677392456879316012);
}
