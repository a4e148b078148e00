//! `tune`: the least change to several knobs that makes some cells pass their gates.
//!
//! `optimizer` plays many settings on a few seeds each, outside the declared blocks. `forecast` fits a
//! `surface` to what each gate counts and turns it into a chance of passing, and `choose` weighs that
//! chance against the size of the change. `confirm` then judges a finalist on the declared blocks.
//! Only `confirm` answers for a pass: a wrong forecast costs runs, never a false claim.

mod answer;
mod choose;
mod confirm;
mod evaluator;
mod forecast;
mod optimizer;
mod power;
mod space;
mod surface;

use sweepgate_core::KnobValues;
use sweepgate_core::text::count;
use sweepgate_gates::Outcome;
use sweepgate_spec::{Plan, Tune};

use crate::{Error, Runner};
pub use answer::{
    ChanceCurve, Finalist, Judged, KnobChange, Measurement, Prospect, Prospects, TunedCell, Tuning,
    Worth,
};
use confirm::CORRECTIONS;
pub use confirm::FlagFinder;
use evaluator::SettingEvaluator;
use optimizer::{Allowance, Optimizer};
use space::Space;

/// Refuses a search that could not end in a pass, before anything is played.
pub fn check(plan: &Plan) -> Result<(), Error> {
    let section = section(plan)?;
    let cost = confirm::cost(plan, section);
    if section.budget < cost {
        return Err(Error::Usage(format!(
            "a `budget` of {} cannot pay for one confirmation, which takes {}; allow {} or more",
            section.budget,
            count(cost as usize, "run"),
            3 * cost
        )));
    }
    evaluator::check_playable(plan, section)?;
    confirm::check_size(plan, section)?;
    Space::new(plan, section).map(drop)
}

/// Searches the plan's `tune:` section. Each `search_seed` searches on seeds of its own.
pub fn tune(
    plan: &Plan,
    search_seed: u64,
    runner: &mut dyn Runner,
    find_flags: FlagFinder,
) -> Result<Tuning, Error> {
    check(plan)?;
    let section = section(plan)?;
    let (evaluator, cost) =
        (SettingEvaluator::new(plan, section, search_seed, runner), confirm::cost(plan, section));
    let mut optimizer = Optimizer::new(evaluator, Space::new(plan, section)?, search_seed);
    let mut finalists: Vec<Finalist> = Vec::new();
    for (place, candidates) in CORRECTIONS.into_iter().enumerate() {
        // An abandoned confirmation is charged in full, or its length would steer the search.
        let limit = section.budget.checked_sub(cost * (place as u64 + 1));
        let Some(limit) = limit.filter(|&limit| limit >= optimizer.evaluator.search_runs) else {
            break;
        };
        let is_last = place + 1 == CORRECTIONS.len();
        let allowance = Allowance { limit, candidates, confirmation: cost, is_last };
        let Some(point) = optimizer.next_finalist(allowance)? else { break };
        let finalist = confirm::confirm(
            &mut optimizer.evaluator,
            optimizer.space.values(&point),
            place,
            find_flags,
        )?;
        let accepted = finalist.outcome == Outcome::Accepted;
        finalists.push(finalist);
        if accepted {
            break;
        }
    }
    optimizer.evaluator.audit(None)?;
    Ok(conclude(&optimizer, finalists, search_seed))
}

/// Confirms a setting that some other search found, as `tune` would its finalist after `place` others.
/// `None` once the error that finalists may spend is used up.
pub fn confirm(
    plan: &Plan,
    knobs: KnobValues,
    place: usize,
    runner: &mut dyn Runner,
    find_flags: FlagFinder,
) -> Result<Option<Finalist>, Error> {
    let mut evaluator = SettingEvaluator::new(plan, section(plan)?, 0, runner);
    (place < CORRECTIONS.len())
        .then(|| confirm::confirm(&mut evaluator, knobs, place, find_flags))
        .transpose()
}

fn section(plan: &Plan) -> Result<&Tune, Error> {
    plan.tune.as_ref().filter(|tune| !tune.cells.is_empty()).ok_or_else(|| {
        let example = "tune: {arm: NAME, budget: 1000, knobs: {KNOB: {from: 0.1, to: 0.5}}}";
        Error::Usage(format!("the spec has no `tune` section; add one such as `{example}`"))
    })
}

fn conclude(optimizer: &Optimizer, finalists: Vec<Finalist>, search_seed: u64) -> Tuning {
    let Optimizer { evaluator, space, forecast, .. } = optimizer;
    let point = optimizer.best_try();
    let is_unreliable = forecast.as_ref().is_some_and(|forecast| {
        let reliability = forecast.gates.iter().filter(|gate| gate.gate.is_none());
        reliability.into_iter().any(|gate| forecast.stat(gate, &point) < 0.8)
    });
    let failures = evaluator.failures();
    let unconfirmed =
        if is_unreliable && failures.is_some() { Outcome::Incomplete } else { Outcome::Rejected };
    let confirmation_runs = finalists.iter().map(|finalist| finalist.runs).sum();
    let mut settings: Vec<_> = evaluator.samples.iter().map(|sample| &sample.point).collect();
    settings.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    settings.dedup();
    Tuning {
        outcome: finalists.last().map_or(unconfirmed, |finalist| finalist.outcome),
        runs: evaluator.search_runs + confirmation_runs,
        search_runs: evaluator.search_runs,
        confirmation_runs,
        search_seed,
        finalists,
        settings_tried: settings.len(),
        failures,
        ..Tuning::of(evaluator.plan, space, &point, forecast.as_ref())
    }
}
