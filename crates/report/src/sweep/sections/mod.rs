//! What a sweep's reports say, within the room that a medium has.

mod baseline;
mod cells;
mod flags;
mod gates;
mod knobs;

pub(super) use baseline::{compared, reading};
pub(super) use cells::{role, stat_heading};
use sweepgate_analysis::report::{CellReport, Report, StatInfo};
use sweepgate_core::text::count;

use super::Context;
use super::charts::Topic;
use super::parts::{Part, Section};
use crate::format;

pub(super) struct Sections<'a> {
    pub report: &'a Report,
    pub room: Room,
}

/// How much a medium shows. Whatever is left out is counted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Room {
    /// Rows in the table of cells.
    pub cells: usize,
    /// Rows in each other table.
    pub rows: usize,
    /// Flags of one kind that are spelled out.
    pub examples: usize,
}

impl<'a> Sections<'a> {
    /// Such as `survival: 20 cells, 1,080 runs`.
    pub fn size(&self) -> String {
        let Report { game, cells, runs, failed, .. } = self.report;
        let failed = if *failed > 0 { format!(", {failed} of them failed") } else { String::new() };
        format!("{} and {} of {game}{failed}", count(cells.len(), "cell"), count(*runs, "run"))
    }

    /// Such as `Block A: 40 seeds from 5000.`, for each.
    pub fn blocks(&self) -> String {
        const MOST: usize = 4;
        let blocks = &self.report.blocks;
        let each =
            blocks.iter().take(MOST).map(|b| format!("Block {}: {}.", b.name, b.description));
        let rest = (blocks.len() > MOST).then(|| format!("And {} more.", blocks.len() - MOST));
        each.chain(rest).collect::<Vec<_>>().join(" ")
    }

    pub fn advice(&self) -> Section {
        let advice = &self.report.advice;
        let parts = (!advice.is_empty()).then(|| Part::Bullets(advice.clone()));
        Section { heading: "What to do next", parts: parts.into_iter().collect() }
    }

    /// Each distinct cause once, with the command that replays it if there is a `context`.
    pub fn failed_runs(&self, context: Option<&Context>) -> Section {
        let (mut parts, mut causes) = (Vec::new(), Vec::new());
        for (cell, run) in
            self.ranked().flat_map(|cell| cell.failures.iter().map(move |run| (cell, run)))
        {
            if causes.len() == self.room.examples + 2 {
                break;
            }
            if causes.contains(&&run.cause) {
                continue;
            }
            causes.push(&run.cause);
            let cause = format::shortened(&run.cause, 400).replace('`', "'");
            let ending = if run.status == "timeout" { "timed out" } else { "failed" };
            let sentence = format!("`{}` {ending} on seed {}: `{cause}`", cell.name, run.seed);
            parts.push(Part::Bullets(vec![sentence]));
            let context = context.filter(|_| self.report.can_replay);
            parts.extend(
                context.map(|c| Part::Command(format!("{} {}", c.replay_of(&cell.name), run.seed))),
            );
        }
        if self.report.failed > causes.len() {
            let failed = count(self.report.failed, "run");
            parts.push(Part::Note(format!("{failed} failed in all; runs.parquet marks each one.")));
        }
        Section { heading: "Failed runs", parts }
    }

    pub fn distributions(&self) -> Section {
        let parts =
            vec![Part::Charts(Topic::Distribution(None)), Part::Charts(Topic::Survival(None))];
        Section { heading: "Distributions", parts }
    }

    /// The cells, those most worth showing first.
    fn ranked(&self) -> impl Iterator<Item = &'a CellReport> + Clone + use<'a> {
        let report = self.report;
        report.ranking.iter().map(|&cell| &report.cells[cell])
    }
}

/// The `most` cells most worth showing among those `wanted`: in the spec's order if that is all
/// of them, since it is how the designer knows them.
pub(super) fn leading(
    report: &Report,
    most: usize,
    wanted: impl Fn(&CellReport) -> bool,
) -> Vec<&CellReport> {
    let mut cells: Vec<usize> = report
        .ranking
        .iter()
        .copied()
        .filter(|&cell| wanted(&report.cells[cell]))
        .take(most + 1)
        .collect();
    if cells.len() <= most {
        cells.sort_unstable();
    }
    cells.iter().take(most).map(|&cell| &report.cells[cell]).collect()
}

pub(super) fn stat<'a>(report: &'a Report, text: &str) -> Option<&'a StatInfo> {
    report.stats.iter().find(|stat| stat.text == text)
}

/// Says how many `noun`s a table leaves out, if it leaves out any.
fn left_out(shown: usize, total: usize, noun: &str) -> Option<Part> {
    let more = || count(total - shown, &format!("more {noun}"));
    (total > shown).then(|| Part::Note(format!("{} in report.json.", more())))
}
