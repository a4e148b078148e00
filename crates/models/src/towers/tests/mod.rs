mod findings;
mod rules;
mod runs;

use sweepgate_core::{Game, RunTable, Value};

use super::Towers;

/// Plays `count` seeds from 1. The game's constants were chosen on seeds from 700,000.
fn play(set: &[(&str, Value)], count: u64) -> RunTable {
    let runs = Game::new(Towers).play(set, 1..=count).unwrap();
    assert!(runs.failures().is_empty(), "{:?}", runs.failures());
    runs
}

fn values(runs: &RunTable, metric: &str) -> Vec<f64> {
    runs.column(metric).unwrap().numbers().into_owned()
}

fn mean(runs: &RunTable, metric: &str) -> f64 {
    values(runs, metric).iter().sum::<f64>() / runs.len() as f64
}
