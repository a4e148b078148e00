//! `logs/`: a file for each of the first failed runs.

use sweepgate_core::text::file_stem;
use sweepgate_gates::Runs;
use sweepgate_report::{CellCommand, File};
use sweepgate_spec::Plan;

/// The store keeps every failure; a folder of thousands of like logs would help nobody.
const MOST_LOGS: usize = 200;
const MOST_IN_A_CELL: usize = 20;

pub(super) fn of_failed_runs(plan: &Plan, runs: &Runs, replay: &CellCommand) -> Vec<File> {
    let mut logs = Vec::new();
    for (cell, table) in plan.cells.iter().zip(runs).filter(|(cell, _)| plan.is_played(cell)) {
        for (seed, failure) in
            table.failures().iter().take(MOST_IN_A_CELL.min(MOST_LOGS - logs.len()))
        {
            let knobs: String =
                plan.setting(cell).iter().map(|(knob, value)| format!(" {knob}={value}")).collect();
            let (name, replay) = (&cell.name, replay.of(&cell.name));
            let text = format!(
                "cell:   {name}\nknobs: {knobs}\nseed:   {seed}\ncause:  {}\n\
                 replay: {replay} {seed}\n\n{}\n",
                failure.cause,
                failure.log.trim_end()
            );
            logs.push(File {
                path: format!("logs/{}-{seed}.log", file_stem(name)),
                bytes: text.into(),
            });
        }
    }
    logs
}
