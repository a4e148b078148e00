//! What every command is given.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sweepgate_core::Game;

use crate::exit::Exit;

pub(crate) struct Context {
    pub games: Vec<Game>,
    /// `--json`.
    pub json: bool,
    cancel: Arc<AtomicBool>,
}

impl Context {
    pub fn new(games: Vec<Game>, json: bool) -> Self {
        Self { games, json, cancel: Arc::default() }
    }

    /// From now on, Ctrl-C sets the returned flag instead of ending the process, so that the
    /// caller can stop its runs in order. A second Ctrl-C ends the process at once.
    pub fn catch_interrupts(&self) -> Arc<AtomicBool> {
        let cancel = Arc::clone(&self.cancel);
        // Fails only if a handler is installed already, by an earlier call or by the user's game.
        let _ = ctrlc::set_handler(move || {
            if cancel.swap(true, Ordering::SeqCst) {
                std::process::exit(Exit::Interrupted as i32);
            }
        });
        Arc::clone(&self.cancel)
    }
}
