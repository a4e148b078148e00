//! Tables in and out of the real binary: `data:`, the exports, `diff`, `results:` arms and `fit`.

#[path = "../common/mod.rs"]
mod common;
mod diff;
mod earlier;
mod export;
mod fit;
mod kinds;
mod tables;
