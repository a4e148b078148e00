//! What every section is built from, and the short sections.

use sweepgate_analysis::frames::StatsPivot;
use sweepgate_analysis::report::{CellReport, Report};
use sweepgate_core::text::count;

use crate::document::Section;
use crate::sweep::charts::{Gallery, Topic};
use crate::{ReplayCommand, format};

pub struct Sections<'a> {
    pub report: &'a Report,
    pub stats: &'a StatsPivot<'a>,
    pub replay: &'a ReplayCommand,
    pub medium: Medium,
    pub gallery: Gallery<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Terminal,
    Markdown,
    Html,
}

impl<'a> Sections<'a> {
    /// Such as `20 cells and 1,080 runs of survival`.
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
        let mut section = Section::new("What to do next");
        section.bullets(&self.report.advice);
        section
    }

    /// Each distinct cause once, with the command that replays it.
    pub fn failed_runs(&self) -> Section {
        let (mut section, mut causes) = (Section::new("Failed runs"), Vec::new());
        for (cell, run) in
            self.ranked().flat_map(|cell| cell.failures.iter().map(move |run| (cell, run)))
        {
            if causes.len() == self.most_examples() + 2 {
                break;
            }
            if causes.contains(&&run.cause) {
                continue;
            }
            causes.push(&run.cause);
            let cause = format::shortened(&run.cause, 400).replace('`', "'");
            let ending = if run.status == "timeout" { "timed out" } else { "failed" };
            let sentence = format!("`{}` {ending} on seed {}: `{cause}`", cell.name, run.seed);
            section.bullets([sentence]);
            // report.md is committed and shared, so it must not depend on where the spec lies.
            if self.report.can_replay && self.medium != Medium::Markdown {
                section.command(format!("{} {}", self.replay.of(&cell.name), run.seed));
            }
        }
        if self.report.failed > causes.len() {
            let failed = count(self.report.failed, "run");
            section.note(format!("{failed} failed in all; runs.parquet marks each one."));
        }
        section
    }

    pub fn distributions(&self) -> Section {
        let mut section = Section::folded("Distributions");
        self.gallery.place(&mut section, [Topic::Distribution(None), Topic::Survival(None)]);
        section
    }

    /// The most rows in a table. Whatever is left out is counted.
    pub(super) fn most_rows(&self) -> usize {
        match self.medium {
            Medium::Terminal => 12,
            Medium::Markdown => 40,
            Medium::Html => 60,
        }
    }

    /// The most flags of one kind that are spelled out.
    pub(super) fn most_examples(&self) -> usize {
        match self.medium {
            Medium::Terminal => 1,
            Medium::Markdown => 3,
            Medium::Html => 4,
        }
    }

    /// The cells, those most worth showing first.
    pub(super) fn ranked(&self) -> impl Iterator<Item = &'a CellReport> + Clone + use<'a> {
        let report = self.report;
        report.ranking.iter().map(|&cell| &report.cells[cell])
    }
}

/// Says how many `noun`s a table leaves out, or nothing if it has them all.
pub(super) fn left_out(shown: usize, total: usize, noun: &str) -> String {
    match total.saturating_sub(shown) {
        0 => String::new(),
        more => format!("{} in report.json.", count(more, &format!("more {noun}"))),
    }
}
