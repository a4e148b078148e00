//! What a sweep's reports say, at the length that suits each medium.

mod baseline;
mod builder;
mod cells;
mod flags;
mod gates;
mod knobs;

pub(super) use builder::{Medium, Sections};
