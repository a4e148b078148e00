//! The trait that a game implements.

use std::fmt;

use crate::{Description, Knobs, Run};

/// A game that sweepgate can play.
///
/// A run must depend on the knobs and the seed alone: draw all randomness from [`Run::rng`], and
/// keep no state between runs. Runs are played on several threads at once, in any order.
pub trait Model: Send + Sync + 'static {
    /// What all runs of one setting share, such as parsed knobs and loaded tables.
    type Setup: Send + Sync;

    /// Names the game and lists its knobs and metrics.
    fn describe(&self) -> Description;

    /// Turns one setting of the knobs into a [`Setup`](Self::Setup), before any run is played.
    ///
    /// Read files with [`Knobs::read_file`], so that stored runs are not reused once they change.
    /// An error here rejects the spec.
    fn prepare(&self, knobs: &Knobs) -> Result<Self::Setup, Error>;

    /// Plays one run and records its metrics. An error or a panic fails this run only.
    fn play(&self, setup: &Self::Setup, run: &mut Run) -> Result<(), Error>;
}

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
