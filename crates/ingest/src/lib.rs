//! Text and files to rows: a program's output as it arrives, and tables as people save them.
//!
//! Internal to sweepgate. Both go through one grammar for a value (`scalar`), one JSON parser
//! (`json`) and one CSV splitter (`records`). They differ in what surrounds the rows: [`output`]
//! picks them from among log lines, while [`table`] accounts for every line of a file.

mod combine;
mod json;
mod list;
pub mod output;
mod records;
pub mod runs;
mod scalar;
pub mod spelling;
pub mod table;
mod texts;

pub use combine::Combined;

/// The most bytes in a line of any text.
const LONGEST_LINE: usize = 16 << 20;
