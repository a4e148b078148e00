//! Exit codes, and the one place where errors are given theirs.

use std::fmt::Display;
use std::process::ExitCode;

use sweepgate_gates::Outcome;
use sweepgate_spec::Diagnostics;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Success = 0,
    Rejected = 1,
    /// Bad usage, spec or data file.
    BadInput = 2,
    Inconclusive = 3,
    /// Runs failed or are missing, or results could not be written.
    Incomplete = 4,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

impl From<Outcome> for Exit {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Accepted | Outcome::Ungated => Self::Success,
            Outcome::Rejected => Self::Rejected,
            Outcome::Inconclusive => Self::Inconclusive,
            Outcome::Incomplete => Self::Incomplete,
        }
    }
}

/// Why a command could not do its job.
#[derive(Debug)]
pub(crate) struct Problem {
    pub exit: Exit,
    pub message: Message,
}

#[derive(Debug)]
pub(crate) enum Message {
    Text(String),
    Spec(Diagnostics),
}

impl Problem {
    pub fn new(exit: Exit, message: impl Display) -> Self {
        Self { exit, message: Message::Text(message.to_string()) }
    }

    pub fn bad_input(message: impl Display) -> Self {
        Self::new(Exit::BadInput, message)
    }

    pub fn incomplete(message: impl Display) -> Self {
        Self::new(Exit::Incomplete, message)
    }

    pub fn is_interruption(&self) -> bool {
        self.exit == Exit::Interrupted
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.message {
            Message::Text(text) => text.fmt(f),
            Message::Spec(diagnostics) => diagnostics.fmt(f),
        }
    }
}

impl From<Diagnostics> for Problem {
    fn from(diagnostics: Diagnostics) -> Self {
        Self { exit: Exit::BadInput, message: Message::Spec(diagnostics) }
    }
}

impl From<sweepgate_report::Error> for Problem {
    fn from(error: sweepgate_report::Error) -> Self {
        Self::incomplete(error)
    }
}

impl From<sweepgate_sweep::Error> for Problem {
    fn from(error: sweepgate_sweep::Error) -> Self {
        use sweepgate_sweep::Error::*;
        let exit = match error {
            BadInput(_) => Exit::BadInput,
            Interrupted => Exit::Interrupted,
            NoResults(_) | InUse(_) | CouldNotWrite(_) | GameChanged(_) | Incomplete(_) => {
                Exit::Incomplete
            }
        };
        Self::new(exit, error)
    }
}
