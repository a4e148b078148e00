//! `tune`, on games whose truth is known.

mod finding;
mod gates;
mod honesty;
mod many;
mod toy;

use sweepgate_core::Game;
use sweepgate_gates::Outcome;
use sweepgate_search::tune::{Tuning, tune};
use sweepgate_search::{Error, Trial};
use sweepgate_spec::Plan;

use toy::{Luck, Played, Table, Toy};

const BLOCKS: &str = "seeds: {A: {from: 0, count: 30}, B: {from: 30, count: 30}}";

struct Case {
    game: Game,
    plan: Plan,
}

impl Case {
    /// `spec` lacks `model`, and gets [`BLOCKS`] unless it has seeds of its own.
    fn new(formula: fn(&[f64], &mut Luck) -> Played, spec: &str) -> Self {
        Self::of(Game::new(Toy { name: "toy", formula }), spec)
    }

    fn of(game: Game, spec: &str) -> Self {
        let blocks = if spec.contains("seeds:") { "" } else { BLOCKS };
        let lines: Vec<&str> = spec.lines().map(str::trim).collect();
        let spec = format!("model: toy\n{blocks}\n{}", lines.join("\n"));
        Self { plan: toy::plan(&spec, std::slice::from_ref(&game)), game }
    }

    /// Also checks what every search promises about its count of runs.
    fn search(&self, search_seed: u64) -> Result<(Tuning, Vec<Trial>), Error> {
        let mut table = Table { game: self.game.clone(), trials: Vec::new() };
        let tuning = tune(&self.plan, search_seed, &mut table, |_, _, _| Vec::new())?;
        assert_eq!(tuning.runs, table.trials.iter().map(|trial| trial.seeds.count).sum::<u64>());
        assert_eq!(tuning.runs, tuning.search_runs + tuning.confirmation_runs);
        assert!(tuning.runs <= tuning.budget, "{tuning:?}");
        Ok((tuning, table.trials))
    }

    fn tuning(&self) -> Tuning {
        self.search(0).unwrap().0
    }

    #[track_caller]
    fn accepted(&self) -> Tuning {
        let tuning = self.tuning();
        assert_eq!(tuning.outcome, Outcome::Accepted, "{:?}", (tuning.knobs, tuning.finalists));
        tuning
    }
}

fn score(score: f64) -> Played {
    Played { score, ..Played::default() }
}

/// The score is ten times `a`, give or take 1.
fn rising(x: &[f64], luck: &mut Luck) -> Played {
    score(10.0 * x[0] + luck.normal())
}

fn knob(tuning: &Tuning, name: &str) -> f64 {
    tuning.knobs[name].as_number().unwrap()
}

fn changed(tuning: &Tuning) -> Vec<&str> {
    let changed = tuning.changes.iter().filter(|change| change.is_change());
    changed.map(|change| change.knob.as_str()).collect()
}

/// A `tune` section that searches each named knob from 0 to 1.
fn searching(knobs: &str, more: &str) -> String {
    let ranges: Vec<String> = knobs.chars().map(|k| format!("{k}: {{from: 0, to: 1}}")).collect();
    format!("tune: {{knobs: {{{}}}, {more}}}", ranges.join(", "))
}

fn gated(check: &str, knobs: &str) -> String {
    format!("gates: [{{check: '{check}'}}]\n{}", searching(knobs, "budget: 800"))
}

#[track_caller]
fn assert_within(value: f64, low: f64, high: f64) {
    assert!((low..=high).contains(&value), "{value} is not from {low} to {high}");
}
