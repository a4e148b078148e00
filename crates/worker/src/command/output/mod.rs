//! A program's output is read by `ingest`.

pub use sweepgate_ingest::output::{Row, Syntax, clean};
