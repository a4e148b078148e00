//! Internal to sweepgate: terminal, Markdown, HTML, JSON and JUnit reports, and charts.
//!
//! Nothing here computes a statistic or touches a file. Each command's result becomes a
//! [`document`], with [`chart`]s, in the wording of [`mod@format`].

mod cell_command;
pub mod chart;
pub mod diff;
pub mod document;
pub mod fit;
pub mod format;
pub mod history;
pub mod line;
pub mod sweep;
pub mod tune;

pub use cell_command::CellCommand;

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
    #[error("could not write junit.xml: {0}")]
    Junit(#[from] quick_junit::SerializeError),
}

/// A command's result as indented JSON that ends in a newline.
pub fn json(result: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec_pretty(result).expect("results have only text as keys");
    bytes.push(b'\n');
    bytes
}
