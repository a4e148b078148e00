//! Plays, tunes and confirms for `benchmarks/tune`, so that every method meets the same game and
//! the same confirmation.
//!
//! Takes a spec's text, then answers one JSON request a line:
//!
//! - `{"tune": SEARCH_SEED}` with what `sweepgate tune --json` prints;
//! - `{"knobs": {..}, "place": N}` with that setting's confirmation as finalist `N`, from 0;
//! - `{"knobs": {..}, "from": SEED, "count": N}` with a list of values for each metric, and for the
//!   knobs `p1` and `p2`, cell after cell.

mod crowds;
mod functions;
#[path = "../../tests/tune/toy.rs"]
#[allow(dead_code, reason = "the tests use more of it")]
mod toy;

use std::collections::BTreeMap;
use std::error::Error;

use serde::Deserialize;
use serde_json::{Value, json, to_value};
use sweepgate_core::{Game, KnobValues};
use sweepgate_models::survival::Survival;
use sweepgate_models::towers::Towers;
use sweepgate_search::tune::{FlagFinder, confirm, tune};
use sweepgate_search::{Runner, Trial};
use sweepgate_spec::{Plan, Seeds};

#[derive(Deserialize)]
#[serde(untagged)]
enum Request {
    Tune { tune: u64 },
    Confirm { knobs: BTreeMap<String, f64>, place: usize },
    Play { knobs: BTreeMap<String, f64>, from: u64, count: u64 },
}

fn main() -> Result<(), Box<dyn Error>> {
    let spec = std::env::args().nth(1).ok_or("usage: tune_referee SPEC_TEXT")?;
    let mut games = vec![Game::new(Survival), Game::new(Towers)];
    games.extend(functions::all().into_iter().map(Game::new));
    games.extend(crowds::all().into_iter().map(Game::new));
    let plan = toy::plan(&spec, &games);
    let is_named = |game: &Game| matches!(&plan.player, sweepgate_spec::RunSource::Model(name) if *name == game.info().name);
    let game = games.into_iter().find(is_named).ok_or("the spec must name a model")?;
    for line in std::io::stdin().lines() {
        let mut table = toy::Table { game: game.clone(), trials: Vec::new() };
        println!("{}", answer(serde_json::from_str(&line?)?, &plan, &mut table)?);
    }
    Ok(())
}

fn answer(request: Request, plan: &Plan, table: &mut toy::Table) -> Result<Value, Box<dyn Error>> {
    let values = |knobs: BTreeMap<String, f64>| -> KnobValues {
        knobs.into_iter().map(|(name, value)| (name, value.into())).collect()
    };
    if !plan.fail_on.is_empty() {
        return Err("a benchmark problem cannot have `fail_on`".into());
    }
    let no_flags: FlagFinder = |_, _, _| Vec::new();
    Ok(match request {
        Request::Tune { tune: search_seed } => {
            let mut tuning = to_value(tune(plan, search_seed, table, no_flags)?)?;
            tuning["trials"] = table.trials.len().into();
            tuning
        }
        Request::Confirm { knobs, place } => {
            to_value(confirm(plan, values(knobs), place, table, no_flags)?)?
        }
        Request::Play { knobs, from, count } => {
            let (knobs, mut columns) = (values(knobs), BTreeMap::<_, Vec<Value>>::new());
            for &id in &plan.tune.as_ref().ok_or("the spec has no `tune` section")?.cells {
                let setting = plan.setting(&plan.vary(&plan.cells[id], &knobs)?);
                let trial = Trial { setting, seeds: Seeds::consecutive(from, count) };
                for side in ["p1", "p2"] {
                    if let Some(index) = trial.setting.get(side).and_then(|it| it.as_number()) {
                        let column = columns.entry(side.to_owned()).or_default();
                        column.extend(std::iter::repeat_n(index.into(), count as usize));
                    }
                }
                for column in table.play(&[trial])?[0].columns() {
                    let values = (0..column.values.len()).map(|row| json!(column.values.get(row)));
                    columns.entry(column.name.clone()).or_default().extend(values);
                }
            }
            to_value(columns)?
        }
    })
}
