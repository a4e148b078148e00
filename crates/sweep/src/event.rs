//! What a session tells whoever shows its progress.

use sweepgate_core::{Failure, KnobValues, RunTable};

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A round begins, with this many runs to play. Stored runs are not among them.
    Round { runs: u64 },
    /// This many more runs have ended, failed ones included. Comes several times a second.
    Played { runs: u64 },
    /// Some of those runs, as the game gave them.
    Results(&'a RunTable),
    Failed {
        /// The first cell with this setting; `None` for a setting that a search made up.
        cell: Option<&'a str>,
        setting: &'a KnobValues,
        seed: u64,
        failure: &'a Failure,
    },
    /// A sentence for the user, without a full stop.
    Notice(&'a str),
}

/// Is called on the thread that called the session.
pub type Observer<'a> = Box<dyn FnMut(Event<'_>) + 'a>;
