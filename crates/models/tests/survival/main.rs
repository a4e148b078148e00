//! `survival` and `career`, played through the `Model` trait.

mod career;
mod findings;
mod runs;
#[expect(dead_code, reason = "shared with the small games, which use all of it")]
#[path = "../small_games/support.rs"]
mod support;
