//! Why a sweep could not go on. Each kind has one exit code.

use std::io;
use std::path::Path;

use sweepgate_store as store;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The spec or the command line is wrong, or a store is foreign, damaged or too new.
    #[error("{0}")]
    BadInput(String),
    /// The folder holds no sweep to read.
    #[error("{0}")]
    NoResults(String),
    /// Another sweep holds the folder.
    #[error("{0}")]
    InUse(String),
    #[error("{0}")]
    CouldNotWrite(String),
    #[error("interrupted; finished runs are kept, and the same command resumes")]
    Interrupted,
    /// A file that the game's fingerprint covers changed while runs were being played.
    #[error("{0}")]
    GameChanged(String),
    /// Runs that are needed could not be had.
    #[error("{0}")]
    Incomplete(String),
}

impl Error {
    /// For a file that stands where one of ours belongs.
    pub fn not_ours(path: &Path) -> Self {
        Self::BadInput(format!(
            "{} was not written by sweepgate, and would be replaced; move it, or name another \
             folder with --out",
            path.display()
        ))
    }

    pub(crate) fn cannot_write(path: &Path, why: &io::Error) -> Self {
        Self::CouldNotWrite(format!("cannot write {}: {why}", path.display()))
    }
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        let message = error.to_string();
        match error {
            store::Error::Absent(_) => Self::NoResults(message),
            store::Error::InUse(_) => Self::InUse(message),
            store::Error::Write { .. } => Self::CouldNotWrite(message),
            store::Error::Foreign(_)
            | store::Error::Newer { .. }
            | store::Error::Damaged { .. }
            | store::Error::Read { .. } => Self::BadInput(message),
        }
    }
}
