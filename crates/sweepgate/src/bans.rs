//! Gets the runs that test suspect items by banning them.

use sweepgate_analysis::{BanTrial, ban_trials};
use sweepgate_core::RunTable;
use sweepgate_gates::{Runs, Schedule};
use sweepgate_spec::Plan;
use sweepgate_sweep::{Results, Session};

use crate::exit::Problem;

/// Where a ban's runs come from.
pub(crate) enum BanRuns<'a, 's> {
    Play(&'a mut Session<'s>),
    /// Those that an earlier `run` has stored, if any.
    Stored(Option<&'a Results>),
}

/// Refuses a `ban` that the game would never hear of.
pub(crate) fn check(plan: &Plan) -> Result<(), Problem> {
    let mut knobs = plan.items.iter().filter_map(|list| list.ban.as_deref());
    knobs
        .try_for_each(|knob| sweepgate_search::check_reaches_the_game(plan, knob))
        .map_err(Problem::bad_input)
}

pub(crate) fn trials(plan: &Plan, runs: &Runs, source: BanRuns) -> Result<Vec<BanTrial>, Problem> {
    if plan.items.is_empty() {
        return Ok(Vec::new());
    }
    let mut trials =
        ban_trials(plan, runs, &Schedule::counted(plan, runs)).map_err(Problem::bad_input)?;
    let sides = trials.iter().flat_map(|trial| trial.cells.iter().map(|cell| (cell, trial.seeds)));
    let tables: Vec<Option<RunTable>> = match source {
        BanRuns::Play(session) if !trials.is_empty() => {
            let wanted: Vec<_> = sides.map(|(cell, seeds)| (plan.setting(cell), seeds)).collect();
            session.play(&wanted)?.into_iter().map(Some).collect()
        }
        BanRuns::Stored(Some(results)) => sides
            .map(|(cell, seeds)| results.runs_on(plan, cell, seeds))
            .collect::<Result<_, _>>()?,
        _ => Vec::new(),
    };
    let mut tables = tables.into_iter();
    for trial in &mut trials {
        trial.runs = tables.next().flatten().zip(tables.next().flatten()).map(Into::into);
    }
    Ok(trials)
}
