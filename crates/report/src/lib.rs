//! Internal to sweepgate: terminal, Markdown, HTML, JSON and JUnit reports, and charts.
