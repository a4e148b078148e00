//! What every section is built from, and the short sections.

use std::cell::RefCell;
use std::collections::HashSet;

use sweepgate_analysis::frames::StatsPivot;
use sweepgate_analysis::report::{CellReport, Report};
use sweepgate_core::text::count;

use crate::document::Section;
use crate::sweep::charts::Figure;
use crate::{CellCommand, format};

pub struct Sections<'a> {
    pub report: &'a Report,
    pub stats: &'a StatsPivot<'a>,
    pub replay: &'a CellCommand,
    pub medium: Medium,
    pub figures: &'a [Figure],
    /// The stems of the charts that a section already shows.
    pub placed: RefCell<HashSet<&'a str>>,
}

/// In order of how much each has room for.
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
        self.add_charts(&mut section, &["distribution", "survival"]);
        section
    }

    /// Adds the charts of these kinds that no section shows yet.
    pub(super) fn add_charts(&self, section: &mut Section, kinds: &[&str]) {
        for kind in kinds {
            let figures = self.figures.iter().filter(|figure| figure.topic[0] == *kind);
            for figure in
                figures.filter(|figure| self.placed.borrow_mut().insert(&figure.chart.stem))
            {
                section.chart(figure.chart.clone());
            }
        }
    }

    /// Adds the chart on `topic` if one was drawn, or a link where a section shows it already.
    pub(super) fn cite_chart(&self, section: &mut Section, topic: &[&str]) {
        if let Some(Figure { chart, .. }) = self.figures.iter().find(|figure| figure.topic == topic)
        {
            let is_new = self.placed.borrow_mut().insert(&chart.stem);
            if is_new {
                section.chart(chart.clone())
            } else {
                section.chart_link(chart.clone())
            };
        }
    }

    /// The most rows in a table. Whatever is left out is counted.
    pub(super) fn most_rows(&self) -> usize {
        [12, 40, 60][self.medium as usize]
    }

    /// The most flags of one kind that are spelled out.
    pub(super) fn most_examples(&self) -> usize {
        [1, 3, 4][self.medium as usize]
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
