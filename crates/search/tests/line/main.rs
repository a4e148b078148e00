//! `cliff` and `solve` on curves whose truth is known.
//!
//! `SEARCHES=500 cargo test -p sweepgate-search --test line -- --nocapture` prints the error rates
//! that docs/search.md quotes.

mod cliff;
mod questions;
mod solve;
mod world;
