//! The error that a game returns.

use std::fmt;

/// Why a model could not be prepared, or a run could not be played.
///
/// Any standard error converts to it with `?`. For a `String`, a `Box<dyn Error>` or an
/// `anyhow::Error`, write `.map_err(Error::new)?`.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
}

impl Error {
    /// An error that shows `message` to the user.
    pub fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}
