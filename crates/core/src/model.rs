//! The trait that a game implements.

use crate::{Description, Error, Knobs, Run};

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
