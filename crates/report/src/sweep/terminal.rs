//! The report that a terminal shows.

use sweepgate_analysis::report::Report;

use super::Context;
use super::parts::{Field, Part, Sheet, SheetRow, Tone};
use super::sections::{Room, Sections};
use crate::console::{self, BAD, BOLD, DIM, GOOD, PLAIN, Page, Table, Text, UNSURE};
use crate::format;

const ROOM: Room = Room { cells: 24, rows: 12, examples: 1 };

/// The report for a terminal, with ANSI styles.
pub fn terminal(report: &Report, context: &Context) -> String {
    let sections = Sections { report, room: ROOM };
    let mut page = Page::new();
    let subject = format!("{}: {}", report.name, sections.size());
    page.banner(report.outcome.as_str(), console::outcome_style(report.outcome), &subject);
    page.paragraph(&report.reason).blank();
    write(&mut page, &Part::Bullets(report.findings.clone()));
    for mut section in [
        sections.gates(),
        sections.cells(),
        sections.baseline(),
        sections.knobs(),
        sections.flags(),
        sections.failed_runs(Some(context)),
        sections.advice(),
    ] {
        section.parts.retain(|part| !matches!(part, Part::Charts(_)));
        if !section.parts.is_empty() {
            page.heading(section.heading);
        }
        for (index, part) in section.parts.iter().enumerate() {
            if index > 0 && matches!(part, Part::Sheet(_)) {
                page.blank();
            }
            write(&mut page, part);
        }
    }
    page.finish()
}

fn write(page: &mut Page, part: &Part) {
    match part {
        Part::Note(note) => _ = page.note(note),
        Part::Bullets(sentences) => sentences.iter().for_each(|sentence| _ = page.bullet(sentence)),
        Part::Command(command) => _ = page.command(command),
        Part::Sheet(sheet) => {
            // Intervals give way from the right, where that saves the table from being split.
            let has_aside =
                |&column: &usize| sheet.column(column).any(|field| !field.aside.is_empty());
            let last_kept = (1..sheet.header.len()).rev().filter(has_aside);
            let fullest = last_kept.map(|last| table(sheet, last)).min_by_key(Table::pieces);
            page.table(&fullest.unwrap_or_else(|| table(sheet, 0)));
        }
        Part::Flag { kind, sentences } => {
            page.labelled(
                Text::styled(format!("{:15}", kind.as_str()), UNSURE),
                sentences.join(" "),
            );
        }
        Part::Charts(_) => {}
    }
}

fn table(sheet: &Sheet, last_with_aside: usize) -> Table {
    let mut table = Table::new(&sheet.header);
    for row in &sheet.rows {
        match row {
            SheetRow::Fields(fields) => table.row(
                (0..).zip(fields).map(|(column, field)| text(field, column <= last_with_aside)),
            ),
            SheetRow::Caption(caption) => table.caption(Text::styled(unquoted(caption), BOLD)),
            SheetRow::Remark(remark) => table.remark(Text::styled(remark, DIM)),
        };
    }
    table
}

fn text(field: &Field, with_aside: bool) -> Text {
    let words = if with_aside { field.with_aside() } else { field.text.clone() };
    let bar = field.bar.map(|share| console::bar(share, 12) + " ").unwrap_or_default();
    let style = match field.tone {
        Tone::Plain | Tone::Name => PLAIN,
        Tone::Quiet => DIM,
        Tone::Good => GOOD,
        Tone::Bad => BAD,
        Tone::Unsure => UNSURE,
    };
    Text::styled(bar + &words, style)
}

fn unquoted(sentence: &str) -> String {
    format::spans(sentence).into_iter().map(|span| span.0).collect()
}
