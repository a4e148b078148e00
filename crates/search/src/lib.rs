//! Searches for a cliff, for the value that hits a target, and for a setting that passes.
//!
//! Internal to sweepgate. A search does no I/O: it asks a [`Runner`] for runs, and its every
//! decision is a pure function of them, so it resumes from a store and ignores `--jobs`.

pub mod line;
pub mod tune;

use sweepgate_core::{KnobValues, RunTable};
use sweepgate_spec::command::Piece;
use sweepgate_spec::{CellId, Plan, Seeds};

/// One setting, from [`Plan::setting`](sweepgate_spec::Plan::setting), on some seeds.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub setting: KnobValues,
    pub seeds: Seeds,
}

/// Plays runs for a search.
pub trait Runner {
    /// Returns, for each trial, a table of exactly its seeds, failed runs included. The trials of
    /// one call are played in parallel, so ask for a whole round at once.
    fn play(&mut self, trials: &[Trial]) -> Result<Vec<RunTable>, Error>;

    /// The runs of a cell that takes them from an earlier results folder.
    fn recorded(&self, _: CellId) -> Result<RunTable, Error> {
        Err(Error::Stopped)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The question does not fit the spec.
    #[error("{0}")]
    Usage(String),
    /// Runs failed, so the search has no answer.
    #[error("{0}")]
    FailedRuns(String),
    /// The runner could not go on, and keeps the reason.
    #[error("the runs could not be played")]
    Stopped,
}

/// A knob that a command is never given would look flat.
pub fn check_reaches_the_game(plan: &Plan, knob: &str) -> Result<(), Error> {
    let sweepgate_spec::RunSource::Command(command) = &plan.player else { return Ok(()) };
    let links = plan.knobs.links.iter().filter(|link| link.name == knob);
    let names = links.flat_map(|link| &link.drives).map(|(name, _)| name.as_str()).chain([knob]);
    let is_in_file = names.clone().any(|name| command.patches.has_knob(name));
    let mut ways =
        names.map(|name| Piece::Knob(name.to_owned())).chain([Piece::Knobs, Piece::KnobsFile]);
    (command.serve || is_in_file || ways.any(|way| command.is_given(&way)))
        .then_some(())
        .ok_or_else(|| {
            let advice = r#"add "{knobs}" to the command's `run`"#;
            Error::Usage(format!("the program is never given `{knob}`; {advice}"))
        })
}
