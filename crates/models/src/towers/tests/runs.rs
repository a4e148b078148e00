//! Whole runs, through the `Model` trait.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use sweepgate_core::{Game, KnobValues, RunTable};

use super::{play, values};
use crate::towers::Towers;

fn row(runs: &RunTable, row: usize) -> Vec<f64> {
    runs.columns().iter().map(|column| column.values.numbers()[row]).collect()
}

#[test]
fn the_description_is_valid() {
    assert_eq!(Game::new(Towers).info().validate(), Ok(()));
}

/// If this fails, the figures in the docs and the committed reports are out of date too.
#[test]
fn runs_are_the_same_on_every_machine() {
    let settings = [
        vec![],
        vec![("tower_damage", 0.92.into())],
        vec![("strategy", "lightning".into()), ("map", "glade".into())],
        vec![
            ("strategy", "poison".into()),
            ("armour_rule", "percent".into()),
            ("enemy_count", 1.3.into()),
            ("enemy_health", 1.4.into()),
            ("essence", 0.8.into()),
        ],
    ];
    // Waves cleared, won, lives, essence earned, and the five reactions.
    let expected: [[u32; 9]; 4] = [
        [30, 1, 10, 2975, 191, 225, 30, 61, 367],
        [5, 0, 0, 220, 0, 0, 0, 0, 0],
        [23, 0, 0, 2018, 0, 0, 2, 0, 0],
        [28, 0, 0, 2917, 0, 133, 4, 2433, 21],
    ];
    let played = settings.map(|set| row(&play(&set, 2), 1));
    assert_eq!(played, expected.map(|metrics| metrics.map(f64::from)));
}

#[test]
fn the_default_game_sees_all_five_reactions() {
    let runs = play(&[], 5);
    for metric in ["storms", "thornstrikes", "shatters", "toxic_blooms", "dazzles"] {
        assert!(values(&runs, metric).iter().all(|&count| count > 0.0), "{metric}");
    }
}

#[test]
fn a_replay_tells_each_wave_in_a_line_and_changes_nothing() {
    let no_files = Arc::new(|_: &str| Err(std::io::ErrorKind::NotFound.into()));
    let game = Game::new(Towers).prepare(&KnobValues::new(), no_files).unwrap();
    let (traced, lines) = game.trace(1);
    assert_eq!(row(&traced, 0), row(&game.play([1]), 0));
    assert_eq!(lines.len(), 30);
    assert!(lines[0].starts_with("wave 1 (new: hive, hive, hive, hive): killed "), "{lines:?}");
}

/// Anywhere in a multiplier's bounds, and often at one of them.
fn multiplier() -> impl Strategy<Value = f64> {
    prop_oneof![Just(0.1), Just(5.0), 0.1..5.0, 0.8..1.2]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_setting_ends_in_a_win_or_with_no_lives(
        map in select(&["woods", "glade"][..]),
        strategy in select(&["balanced", "lightning", "poison"][..]),
        armour_rule in select(&["flat", "percent"][..]),
        [damage, count, health, essence] in [(); 4].map(|()| multiplier()),
    ) {
        let set = [
            ("map", map.into()),
            ("strategy", strategy.into()),
            ("armour_rule", armour_rule.into()),
            ("tower_damage", damage.into()),
            ("enemy_count", count.into()),
            ("enemy_health", health.into()),
            ("essence", essence.into()),
        ];
        let metrics = row(&play(&set, 1), 0);
        prop_assert!(metrics.iter().all(|value| *value >= 0.0 && value.fract() == 0.0));
        let (waves, won, lives) = (metrics[0], metrics[1] == 1.0, metrics[2]);
        prop_assert_eq!((waves == 30.0, lives > 0.0), (won, won));
    }
}
