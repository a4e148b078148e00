//! Internal to sweepgate: terminal, Markdown, HTML, JSON and JUnit reports, and charts.
//!
//! Nothing here computes a statistic or touches a file. [`console`], [`chart`] and [`mod@format`]
//! are the toolkits that every command's report is made with.

pub mod chart;
pub mod console;
pub mod diff;
pub mod fit;
pub mod format;
pub mod line;
mod sweep;
pub mod tune;

pub use sweep::{Context, files, terminal};

/// A file for the caller to write into a results folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Relative, with forward slashes, such as `charts/x.svg`.
    pub path: String,
    pub bytes: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("could not draw a chart: {0}")]
    Chart(String),
    #[error("could not fill in report.html: {0}")]
    Page(#[from] minijinja::Error),
}

/// A command's result as indented JSON that ends in a newline.
pub fn json(result: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec_pretty(result).expect("results have only text as keys");
    bytes.push(b'\n');
    bytes
}
