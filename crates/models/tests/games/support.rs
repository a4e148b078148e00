use std::collections::BTreeSet;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sweepgate_core::{Error, Game, KnobKind, KnobValues, Model, Prepared, Rng, RunTable, Value};

/// Readies a setting such as `"level=3 scaling=stepped"`. Every path reads as `file`.
pub fn prepare(model: impl Model, setting: &str, file: &[u8]) -> Result<Prepared, Error> {
    let knob = |pair: &str| {
        let (name, text) = pair.split_once('=').unwrap();
        let value = text.parse().map(Value::Number).or(text.parse().map(Value::Bool));
        (name.to_owned(), value.unwrap_or(text.into()))
    };
    let file = file.to_vec();
    let set = setting.split_whitespace().map(knob).collect();
    Game::new(model).prepare(&set, Arc::new(move |_| Ok(file.clone())))
}

pub fn play(model: impl Model, setting: &str, runs: u64) -> RunTable {
    let table = prepare(model, setting, b"").unwrap().play(900_000..900_000 + runs);
    assert_complete(&table);
    table
}

pub fn mean(table: &RunTable, metric: &str) -> f64 {
    table.numbers(metric).unwrap().iter().sum::<f64>() / table.len() as f64
}

/// The different values that a metric takes, as text.
pub fn seen(table: &RunTable, metric: &str) -> Vec<String> {
    let column = table.column(metric).unwrap();
    let values = (0..table.len()).map(|row| column.get(row).unwrap().to_string());
    Vec::from_iter(values.collect::<BTreeSet<_>>())
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}

/// A hash of every bit of every metric. It changes only when the game does.
pub fn digest(tables: impl IntoIterator<Item = RunTable>) -> u64 {
    let mut text = String::new();
    for table in tables {
        let values = (0..table.len()).flat_map(|row| table.row(row));
        text.extend(values.map(|(metric, value)| format!("{metric}={value} ")));
    }
    Rng::new(0, &text).next_u64()
}

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Plays settings from the ends and the inside of every knob's bounds.
pub fn assert_every_setting_plays(model: impl Model) {
    let game = Game::new(model);
    game.info().validate().unwrap();
    let mut rng = Rng::new(1, "settings");
    for seed in 0..1000 {
        let mut set = KnobValues::new();
        for knob in &game.info().knobs {
            let value = match &knob.kind {
                KnobKind::Bool => rng.chance(0.5).into(),
                KnobKind::Choice(choices) => choices[rng.below(choices.len())].as_str().into(),
                KnobKind::Number | KnobKind::Integer => {
                    let (min, max) = (knob.min.unwrap(), knob.max.unwrap());
                    let default = knob.default.as_ref().and_then(Value::as_number).unwrap();
                    let number = [min, max, default, rng.between(min, max)][rng.below(4)];
                    (if knob.kind == KnobKind::Integer { number.round() } else { number }).into()
                }
                KnobKind::Text | KnobKind::Any => continue,
            };
            set.insert(knob.name.clone(), value);
        }
        let prepared = game.prepare(&set, Arc::new(|_| Ok(Vec::new()))).unwrap();
        let (traced, story) = prepared.trace(seed);
        assert_complete(&traced);
        assert!(!story.is_empty());
        assert_eq!(digest([traced]), digest([prepared.play([seed])]), "{set:?}");
    }
}

/// No run failed, and every metric has a finite value.
pub fn assert_complete(table: &RunTable) {
    assert!(table.failures().is_empty(), "{:?}", table.failures());
    for row in 0..table.len() {
        let finite =
            table.row(row).filter(|(_, value)| value.as_number().is_none_or(f64::is_finite));
        assert_eq!(finite.count(), table.columns().len(), "{table:?}");
    }
}
