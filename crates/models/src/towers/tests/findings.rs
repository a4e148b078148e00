//! What the game is there to show. The experiments state the same on more seeds.

use sweepgate_core::{RunTable, Value};

use super::{mean, play, values};

const SEEDS: u64 = 40;

fn died_on_wave_six(runs: &RunTable) -> f64 {
    let deaths = values(runs, "waves_cleared").into_iter().filter(|&waves| waves == 5.0).count();
    deaths as f64 / runs.len() as f64
}

fn weakened(tower_damage: f64, other: (&str, Value)) -> RunTable {
    play(&[("tower_damage", tower_damage.into()), other], SEEDS)
}

#[test]
fn flat_armour_makes_a_cliff_at_wave_six() {
    let flat = |tower_damage| weakened(tower_damage, ("armour_rule", "flat".into()));
    assert!(mean(&flat(0.95), "won") >= 0.9);
    assert!(died_on_wave_six(&flat(0.92)) >= 0.5);
}

#[test]
fn percentage_armour_has_no_such_cliff() {
    for tower_damage in [0.85, 0.92, 0.95] {
        let runs = weakened(tower_damage, ("armour_rule", "percent".into()));
        assert!(mean(&runs, "won") >= 0.9, "{tower_damage}");
        assert_eq!(died_on_wave_six(&runs), 0.0, "{tower_damage}");
    }
}

#[test]
fn poison_has_no_such_cliff() {
    assert_eq!(died_on_wave_six(&weakened(0.92, ("strategy", "poison".into()))), 0.0);
}

#[test]
fn more_enemies_make_the_game_easier_only_because_they_pay() {
    let waves = |count: f64, essence: f64| {
        let set = [("tower_damage", 0.92), ("enemy_count", count), ("essence", essence)];
        mean(&play(&set.map(|(knob, value)| (knob, value.into())), SEEDS), "waves_cleared")
    };
    let (usual, more) = (waves(1.0, 1.0), waves(1.6, 1.0));
    assert!(more > usual + 10.0, "{usual} {more}");
    assert!(waves(3.0, 1.0) < more - 3.0);
    assert!(waves(1.6, 1.0 / 1.6) < usual);
}

#[test]
fn the_smooth_knobs_shorten_the_game_by_degrees() {
    let waves = |step: u8| {
        let hardness = 0.075 * f64::from(step);
        let set = [
            ("enemy_count", (1.0 + hardness).into()),
            ("enemy_health", (1.0 + hardness).into()),
            ("essence", (1.0 - hardness / 2.0).into()),
        ];
        mean(&play(&set, SEEDS), "waves_cleared")
    };
    let curve: Vec<_> = (0..9).map(waves).collect();
    let whole_fall = curve[0] - curve[8];
    assert!(whole_fall > 18.0, "{curve:?}");
    let gentle = |pair: &[f64]| (-1.0..0.4 * whole_fall).contains(&(pair[0] - pair[1]));
    assert!(curve.windows(2).all(gentle), "{curve:?}");
}

#[test]
fn the_lightning_build_needs_the_ford() {
    let on = |map: &str, strategy: &str| {
        play(&[("map", map.into()), ("strategy", strategy.into())], SEEDS)
    };
    assert!(mean(&on("woods", "lightning"), "won") >= 0.9);
    assert!(mean(&on("glade", "balanced"), "won") >= 0.9);
    let dry = on("glade", "lightning");
    assert_eq!((mean(&dry, "won"), mean(&dry, "storms")), (0.0, 0.0));
}
