//! The yardstick of `just bench`: plays `survival` on rayon, and stores, judges and reports nothing.
//!
//! Its argument is a JSON file such as `[{"knobs": {"profile": "weak"}, "from": 0, "count": 40}]`.
//! `RAYON_NUM_THREADS` sets the number of threads.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::ErrorKind;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use sweepgate_core::{Game, Prepared, Value};
use sweepgate_models::survival::Survival;

#[derive(Deserialize)]
struct Cell {
    knobs: BTreeMap<String, Json>,
    from: u64,
    count: u64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a JSON file of cells")?;
    let cells: Vec<Cell> = serde_json::from_slice(&std::fs::read(path)?)?;
    let game = Game::new(Survival);
    let metrics = &game.info().metrics;
    let lasted = metrics.iter().position(|m| m.name == "survival_s").ok_or("no `survival_s`")?;
    let prepared: Vec<_> =
        cells.iter().map(|cell| prepare(&game, cell)).collect::<Result<_, _>>()?;
    let runs: Vec<(&Prepared, u64)> = (cells.iter().zip(&prepared))
        .flat_map(|(cell, game)| (cell.from..cell.from + cell.count).map(move |seed| (game, seed)))
        .collect();
    let play = |&(game, seed): &(&Prepared, u64)| {
        let mut seconds = None;
        game.play_each([seed], |_, metrics| {
            seconds = metrics.ok().and_then(|metrics| metrics[lasted].as_ref()?.as_number());
        });
        seconds
    };
    // Runs differ in length, and rayon's usual long stretches would leave a thread idle at the end.
    let seconds: Option<f64> = runs.par_iter().with_max_len(1).map(play).sum();
    println!("{}", json!({"runs": runs.len(), "game_seconds": seconds.ok_or("a run failed")?}));
    Ok(())
}

fn prepare(game: &Game, cell: &Cell) -> Result<Prepared, String> {
    let value = |json: &Json| match json {
        Json::Bool(flag) => Value::from(*flag),
        Json::String(label) => label.as_str().into(),
        number => number.as_f64().unwrap_or(f64::NAN).into(),
    };
    let knobs = cell.knobs.iter().map(|(name, json)| (name.clone(), value(json))).collect();
    let no_files = Arc::new(|_: &str| Err(ErrorKind::NotFound.into()));
    game.prepare(&knobs, no_files).map_err(|error| error.to_string())
}
