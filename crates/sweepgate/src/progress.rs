//! Shows a session's events: a progress bar, notices and the first failed runs.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sweepgate_core::{Failure, KnobValues};
use sweepgate_report::CellCommand;
use sweepgate_report::format::harmless;
use sweepgate_spec::Plan;
use sweepgate_sweep::Event;

use crate::missing_metrics::MissingMetrics;
use crate::terminal;

/// Further failures are only counted; the report and `logs/` have them.
const FAILURES_SHOWN: usize = 5;
const LOG_LINES: usize = 12;

pub(crate) struct Progress {
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    failed: usize,
    missing_metrics: MissingMetrics,
    replay: CellCommand,
}

impl Progress {
    pub fn new(plan: &Plan, replay: String) -> Self {
        let template = "{bar:36.cyan/dim} {human_pos}/{human_len} runs, {eta} left {msg:.red}";
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(0)
            .with_style(style.progress_chars("━╸─"))
            .with_finish(ProgressFinish::AndClear);
        Self {
            bar,
            failed: 0,
            missing_metrics: MissingMetrics::of(plan),
            replay: CellCommand(replay),
        }
    }

    /// A handle by which the bar can be cleared once the runs are in.
    pub fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }

    pub fn show(&mut self, event: Event<'_>) {
        match event {
            Event::Round { runs } => self.bar.inc_length(runs),
            Event::Played { runs } => self.bar.inc(runs),
            Event::Results(runs) => {
                for warning in self.missing_metrics.overdue_after(runs) {
                    self.bar.suspend(|| terminal::warn(&warning));
                }
            }
            Event::Notice(text) => self.bar.suspend(|| terminal::note(text)),
            Event::Failed { cell, setting, seed, failure } => {
                self.failed += 1;
                self.bar.set_message(format!("{} failed", self.failed));
                if self.failed <= FAILURES_SHOWN {
                    self.bar.suspend(|| self.show_failure(cell, setting, seed, failure));
                }
            }
        }
    }

    fn show_failure(&self, cell: Option<&str>, setting: &KnobValues, seed: u64, failure: &Failure) {
        let knobs = || {
            setting
                .iter()
                .map(|(knob, value)| format!("{knob}={value}"))
                .collect::<Vec<_>>()
                .join(",")
        };
        let name = cell.map_or_else(knobs, str::to_owned);
        terminal::warn(&format!("seed {seed} of `{name}` failed: {}", failure.cause));
        let lines: Vec<&str> = failure.log.lines().filter(|line| !line.trim().is_empty()).collect();
        for line in &lines[lines.len().saturating_sub(LOG_LINES)..] {
            terminal::to_stderr(&format!("  | {:.300}", harmless(line)));
        }
        if let Some(cell) = cell {
            let replay = self.replay.of(cell);
            terminal::to_stderr(&harmless(&format!("  again: {replay} {seed}")));
        }
    }
}
