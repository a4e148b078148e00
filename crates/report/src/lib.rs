//! Internal to sweepgate: terminal, Markdown, HTML, JSON and JUnit reports, and charts.

pub mod diff;
pub mod fit;
pub mod line;
pub mod tune;
