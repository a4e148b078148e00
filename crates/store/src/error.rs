//! What can go wrong with a store, in words that name the file and the way out.

use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} holds no stored runs", .0.display())]
    Absent(PathBuf),
    #[error(
        "{} is in use by another sweep; wait for it, or choose another folder with --out",
        .0.display()
    )]
    InUse(PathBuf),
    #[error("{} is not a sweepgate store; move it away, or choose another folder", .0.display())]
    Foreign(PathBuf),
    #[error(
        "{} was written by a newer sweepgate (format {found}; this one reads up to {}); \
         upgrade, or choose another folder",
        .path.display(),
        crate::format::LATEST
    )]
    Newer { path: PathBuf, found: i64 },
    #[error(
        "{} is damaged ({why}); restore it, or move it away to play its runs again",
        .path.display()
    )]
    Damaged { path: PathBuf, why: String },
    #[error("cannot read {}: {why}", .path.display())]
    Read { path: PathBuf, why: String },
    #[error("cannot write {}: {why}", .path.display())]
    Write { path: PathBuf, why: String },
}

impl Error {
    pub(crate) fn write(path: &Path, why: impl ToString) -> Self {
        Self::Write { path: path.to_owned(), why: why.to_string() }
    }
}

/// An [`Error`] that does not know its file yet.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error("{0}")]
    Damaged(String),
    #[error("another program's file")]
    Foreign,
    #[error("format {0}")]
    Newer(i64),
}

impl Fault {
    pub fn while_reading(self, path: &Path) -> Error {
        let path = path.to_owned();
        let error = match self {
            Self::Sqlite(error) => error,
            Self::Damaged(why) => return Error::Damaged { path, why },
            Self::Foreign => return Error::Foreign(path),
            Self::Newer(found) => return Error::Newer { path, found },
        };
        let why = error.to_string();
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Error::Foreign(path),
            // Our statements are fixed, so a missing table or a value of the wrong type is damage.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => {
                Error::Damaged { path, why }
            }
            Some(ErrorCode::SystemIoFailure) => {
                Error::Read { path, why: format!("{why}; is the disk full?") }
            }
            Some(_) => Error::Read { path, why },
        }
    }

    pub fn while_writing(self, path: &Path) -> Error {
        match self.while_reading(path) {
            Error::Read { path, why } => Error::Write { path, why },
            other => other,
        }
    }
}
