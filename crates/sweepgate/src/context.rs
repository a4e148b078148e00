//! What every command is given.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use sweepgate_core::Game;

pub(crate) struct Context {
    pub games: Vec<Game>,
    /// `--json`.
    pub json: bool,
    /// Set by Ctrl-C.
    pub cancel: Arc<AtomicBool>,
}

impl Context {
    /// The flag by which a caller hears of Ctrl-C, to stop its runs in order.
    pub fn catch_interrupts(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.cancel)
    }
}
