//! The output of a command, and its three writers: terminal, Markdown and HTML.
//!
//! A document holds only plain text, in which names stand in backticks. Control characters are
//! spelled out as text enters it, and each writer escapes its own markup, so users' text needs no
//! care.
//!
//! ```text
//! let mut document = Document::new(Text::new("cliff", Tone::Bad), "towers");
//! document.lead.paragraph("Wins collapse between 0.92 and 0.95.");
//! let mut table = Table::new(["knob", "was", "now"]).right_aligned(1..);
//! table.row(["ramp_s", "120", "600"]);
//! document.section("Changes").table(table).chart(plot.draw());
//! terminal(&document)
//! ```

mod html;
mod markdown;
mod model;
mod table;
mod terminal;
#[cfg(test)]
mod tests;
mod text;

pub use html::html;
pub use markdown::markdown;
pub use model::{Document, Section};
pub use table::Table;
pub use terminal::terminal;
pub use text::{Text, Tone};
