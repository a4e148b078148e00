//! Whether an error is the game's, which fails a run, or the machine's, which stops the sweep.

use std::io::{self, ErrorKind};

#[derive(Debug)]
pub(super) enum RunError {
    Game(String),
    /// Says nothing about the game, so it is never stored as a run.
    System(String),
}

impl RunError {
    /// The game's if the error is about a file or an argument that the spec names.
    pub fn of(action: &str, error: &io::Error) -> Self {
        let is_not_a_program = if cfg!(windows) {
            // ERROR_BAD_EXE_FORMAT, ERROR_EXE_MACHINE_TYPE_MISMATCH and ERROR_CANT_ACCESS_FILE
            matches!(error.raw_os_error(), Some(193 | 216 | 1920))
        } else {
            error.raw_os_error() == Some(libc::ENOEXEC)
        };
        let is_games = matches!(
            error.kind(),
            ErrorKind::NotFound
                | ErrorKind::PermissionDenied
                | ErrorKind::IsADirectory
                | ErrorKind::NotADirectory
                | ErrorKind::InvalidFilename
                | ErrorKind::InvalidInput
                | ErrorKind::ArgumentListTooLong
        );
        match is_games || is_not_a_program {
            true => Self::Game(format!("{action}: {error}")),
            false => Self::system(action, error),
        }
    }

    pub fn not_started(name: &str, error: &io::Error) -> Self {
        match error.kind() {
            // The program itself was found a moment ago.
            ErrorKind::NotFound => Self::Game(format!(
                "cannot start `{name}`: its interpreter is missing; check its `#!` line"
            )),
            _ => Self::of(&format!("cannot start `{name}`"), error),
        }
    }

    pub fn lost(error: io::Error) -> Self {
        Self::system("lost track of the process", &error)
    }

    pub fn system(action: &str, error: &io::Error) -> Self {
        Self::System(format!("{action}: {error}"))
    }
}

impl From<String> for RunError {
    fn from(cause: String) -> Self {
        Self::Game(cause)
    }
}

impl From<&str> for RunError {
    fn from(cause: &str) -> Self {
        Self::Game(cause.to_owned())
    }
}
