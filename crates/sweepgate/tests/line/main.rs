//! Knob responses, `cliff` and `solve`, through the real binary.

#[path = "../common/mod.rs"]
mod common;

#[cfg(unix)]
mod commands;
mod experiments;
mod store;

use common::{Ran, Sandbox};

/// Runs `words`, split at spaces, and then `last`, which may hold some.
fn search(sandbox: &Sandbox, words: &str, last: &str) -> Ran {
    sandbox.run(&words.split(' ').chain([last]).collect::<Vec<_>>())
}
