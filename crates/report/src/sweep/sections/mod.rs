//! What a sweep's reports say, at the length that suits each medium.

mod baseline;
mod builder;
mod cells;
mod curves;
mod flags;
mod gates;
mod groups;
mod items;
mod knobs;
mod opening;

pub(super) use builder::{Medium, Sections};
