//! What `cliff` and `solve` found: the answer first, then the values played, and a chart.

pub mod cliff;
pub mod each;
pub mod solve;
mod trace;
