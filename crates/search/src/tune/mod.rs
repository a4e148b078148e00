//! `tune`: the least change to several knobs that makes some cells pass their gates.
//!
//! `optimizer` plays many settings on a few seeds each, outside the declared blocks. `forecast` fits a
//! `surface` to each target, a gate in one cell or group, and turns it into a chance of passing. `choose`
//! weighs those chances against the size of the change. `confirm` then judges a finalist on the declared blocks.
//! Only `confirm` answers for a pass: a wrong forecast costs runs, never a false claim.

mod answer;
mod choose;
mod confirm;
mod evaluator;
mod forecast;
mod names;
mod optimizer;
mod power;
mod prospects;
mod space;
mod surface;

use sweepgate_core::KnobValues;
use sweepgate_core::text::count;
use sweepgate_gates::Outcome;
use sweepgate_spec::{Plan, Tune};

use crate::{Error, Runner};
pub use answer::{Finalist, Judged, KnobChange, Measurement, Tuning};
use confirm::CORRECTIONS;
pub use confirm::FlagFinder;
use evaluator::{SettingEvaluator, confirmation_runs};
use optimizer::{Allowance, Optimizer};
use prospects::Outlook;
pub use prospects::{Obstacle, Prospect, Worth};
use space::{KnobAxis, Space};

/// Or eight confirmations, if that is more.
const DEFAULT_BUDGET: u64 = 1_000;

/// Refuses a search that could not end in a pass, before anything is played.
pub fn check(plan: &Plan) -> Result<(), Error> {
    let section = section(plan)?;
    let (budget, cost) = (budget(plan, section), confirmation_runs(plan, section));
    if budget < cost {
        return Err(Error::Usage(format!(
            "a `budget` of {budget} cannot pay for one confirmation, which takes {}; allow {} or more",
            count(cost as usize, "run"),
            5 * cost
        )));
    }
    if !plan.is_played(&plan.cells[section.cells[0]]) {
        let why = "`tune` plays new runs, so it needs a spec with `model` or `command`";
        return Err(Error::Usage(why.to_owned()));
    }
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
    let evaluator = SettingEvaluator::new(plan, section, search_seed, runner)?;
    let (budget, cost) = (budget(plan, section), evaluator.confirmation_runs());
    let mut optimizer = Optimizer::new(evaluator, Space::new(plan, section)?, search_seed);
    let mut finalists: Vec<Finalist> = Vec::new();
    for (place, candidates) in CORRECTIONS.into_iter().enumerate() {
        // An abandoned confirmation is charged in full, or its length would steer the search.
        let limit = budget.checked_sub(cost * (place as u64 + 1));
        let Some(limit) = limit.filter(|&limit| limit >= optimizer.evaluator.search_runs) else {
            break;
        };
        let is_last = place + 1 == CORRECTIONS.len();
        let allowance = Allowance { limit, candidates, is_last };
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
    let mut evaluator = SettingEvaluator::new(plan, section(plan)?, 0, runner)?;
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

fn budget(plan: &Plan, section: &Tune) -> u64 {
    section.budget.unwrap_or(DEFAULT_BUDGET.max(8 * confirmation_runs(plan, section)))
}

fn conclude(optimizer: &Optimizer, finalists: Vec<Finalist>, search_seed: u64) -> Tuning {
    let Optimizer { evaluator, space, forecast, .. } = optimizer;
    let (plan, point, failures) = (evaluator.plan, &optimizer.best_try(), evaluator.failures());
    let outlook = forecast.as_ref().map(|forecast| Outlook { plan, space, forecast, point });
    let is_unreliable = forecast.as_ref().is_some_and(|forecast| {
        let mut usable = forecast.targets.iter().filter(|it| it.requirement.gate.is_none());
        usable.any(|it| forecast.stat(it, point) < it.requirement.limits[0])
    });
    let unconfirmed =
        if is_unreliable && failures.is_some() { Outcome::Incomplete } else { Outcome::Rejected };
    let outcome = finalists.last().map_or(unconfirmed, |finalist| finalist.outcome);
    let confirmation_runs = finalists.iter().map(|finalist| finalist.runs).sum();
    let mut settings: Vec<_> = evaluator.samples.iter().map(|sample| &sample.point).collect();
    settings.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    settings.dedup();
    let change = |(knob, axis): (usize, &KnobAxis)| KnobChange {
        knob: axis.range.name.clone(),
        was: axis.was,
        now: axis.value(point[knob]),
        range: [axis.range.from, axis.range.to],
        at_bound: axis.is_at_bound(point[knob]),
        worth: outlook.as_ref().and_then(|seen| seen.worth(knob)),
    };
    Tuning {
        format: 1,
        name: plan.name.clone(),
        outcome,
        knobs: space.values(point),
        runs: evaluator.search_runs + confirmation_runs,
        search_runs: evaluator.search_runs,
        confirmation_runs,
        budget: budget(plan, space.tune),
        search_seed,
        changes: space.axes.iter().enumerate().map(change).collect(),
        finalists,
        targets: outlook.map_or(Vec::new(), |seen| seen.prospects(outcome == Outcome::Accepted)),
        settings_tried: settings.len(),
        failures,
    }
}
