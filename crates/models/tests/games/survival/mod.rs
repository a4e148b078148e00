//! `survival` and `career`, played through the `Model` trait.

mod career;
mod findings;
mod runs;
